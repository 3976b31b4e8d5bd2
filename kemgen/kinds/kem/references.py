"""The references of the built-in schemes. Each is imported when it is first asked for."""

from collections.abc import Mapping

from kemgen.families import ByScheme
from kemgen.kinds.kem.reference import Scheme

SCHEMES: Mapping[str, Scheme] = ByScheme("reference", "KEMS")

# Earlier versions, which are only recognised in vector files. The key is the final scheme's name.
DRAFTS: Mapping[str, Scheme] = ByScheme("reference", "DRAFTS")
