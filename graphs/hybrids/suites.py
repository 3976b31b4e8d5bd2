"""What `kemgen verify` needs beside the reference: digests of long runs, and damaged keys."""

from kemgen.verify.kem.altered_keys import Altered, Refuser, altered_dks

from ..ml_kem.reference import MlKem
from .reference import X25519MlKem768

# No digests are published, so these and the next were computed with reference.py.
NIST = {
    "x25519-ml-kem-768": {
        1: "b47e16a0a0ce0ee1ecb4ac0e3457a5f98324117635aa308e5dbf717a2db56a67",
        100: "5f65c2a1ed088224b1665ef39dc63063b197ccafa77de14beca9f903d2077a96",
    },
    "x-wing": {
        1: "b3bc423e2aea12aca26395428d99a6449a6104fa4f0213f36130163a076e398e",
        100: "3c683ad5ee76c03913cf07f6e13de1adc7c9d13cc8d16e9490b0ce262d032dca",
    },
}

ACCUMULATED = {
    "x25519-ml-kem-768": {
        100: "fb903167abb982020d534ea709933fdf9737b1c191403acb7bc2f86a9316a3fa",
        300: "c9c2b5842e76a030591f1fed655d011d0e0cac47b5bd7e66ff8b9e26ea646dea",
    },
    "x-wing": {
        100: "b037b78614e95b89f6f2f494fe716c838b216615afb5b83ee924285e0b8b70e0",
        300: "0e08c37e25f3cafd491e168834e3eb9fe6b7c39446890dc8e523e9b2bf4892f5",
    },
}


def _of_hybrid(_scheme: X25519MlKem768, dk: bytes) -> Altered:
    lattice, scalar = dk[:-32], dk[-32:]
    yield "with a zeroed scalar", lattice + bytes(32), Refuser.DECAPS
    for label, key, refuser in altered_dks(MlKem(3), lattice):
        yield f"{label}, but for its scalar", key + scalar, refuser


ALTERED_DKS = {"x25519-ml-kem-768": _of_hybrid}
