"""What `kemgen verify` needs beside the reference: digests of long runs, and damaged keys."""

from kemgen.verify.kem.altered_keys import Altered, blanked

from .reference import Sntrup761

# N = 1 is PQClean's nistkat-sha256, and N = 100 is of a run of NIST's KAT generator.
NIST = {
    "sntrup761": {
        1: "afc42c3a5b10f4ef69654250097ebda9b9564570f4086744b24a6daf2bd1f89a",
        100: "36e1e53d4e6e295e8fb804449958ad9a3719aa350e91933c65791b9117382d57",
    },
}

# We know of no published digest, so this was computed with reference.py.
ACCUMULATED = {
    "sntrup761": {
        100: "8d463ec4adb40913ef99637d65fb76d6cacfb63e5b6a35bd234e5972cee0cd65",
    },
}


def _of_sntrup(_scheme: Sntrup761, dk: bytes) -> Altered:
    yield from blanked(dk, {"f": slice(0, 191), "hash": slice(-32, None)})


ALTERED_DKS = {"sntrup761": _of_sntrup}
