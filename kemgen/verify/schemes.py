"""The schemes that verification knows. Suites and readers know none by name."""

from collections.abc import Mapping

from kemgen.verify.diffie_hellman import X25519
from kemgen.verify.fourq import FourQ
from kemgen.verify.hybrids import X25519MlKem768, XWing
from kemgen.verify.kyber import Kyber, Kyber90s, MlKem, MlKemDraft
from kemgen.verify.reference import Scheme, flip_bit
from kemgen.verify.saber import Saber
from kemgen.verify.sntrup import Sntrup761

__all__ = ["DRAFTS", "SCHEMES", "Scheme", "flip_bit"]

_RANKS = (2, 3, 4)
_ALL: tuple[Scheme, ...] = (
    *(family(k) for family in (MlKem, Kyber, Kyber90s) for k in _RANKS),
    Saber("lightsaber", rank=2, mu=10, t_bits=3),
    Saber("saber", rank=3, mu=8, t_bits=4),
    Saber("firesaber", rank=4, mu=6, t_bits=6),
    Sntrup761(),
    X25519(),
    X25519MlKem768(),
    XWing(),
    FourQ(),
)

SCHEMES: Mapping[str, Scheme] = {scheme.name: scheme for scheme in _ALL}

# By the name of the final scheme, under which their vectors were published.
DRAFTS: Mapping[str, Scheme] = {MlKem(k).name: MlKemDraft(k) for k in _RANKS}
