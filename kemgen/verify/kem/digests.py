"""Digests of long runs, which stand in for vector files. Each family's suites.py has its own."""

from collections.abc import Mapping

from kemgen.families import ByScheme

ACCUMULATED_CASES = 100

# By N: the SHA-256 of the first N cases of the scheme's NIST KAT file.
NIST: Mapping[str, Mapping[int, str]] = ByScheme("suites", "NIST")

# By the number of rounds: the digest of the accumulated test of Go's crypto/mlkem.
ACCUMULATED: Mapping[str, Mapping[int, str]] = ByScheme("suites", "ACCUMULATED")
