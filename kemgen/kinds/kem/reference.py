"""What verification asks of a scheme: an independent implementation, and facts about it."""

from collections.abc import Callable, Iterator
from typing import Protocol, runtime_checkable

from kemgen.kinds.kem.calls import Kem, Rejected

ERR_KEY = -4  # KEMGEN_ERR_KEY
KEY_END_BYTES = 8  # the shortest erased end of a private key that must be noticed


class Scheme(Kem, Protocol):
    """Its `sizes` also give those of `seed` and `m`."""

    @property
    def checks_keys(self) -> bool:
        """If not, the scheme has no check_ek or check_dk, and takes any ek of its length."""

    @property
    def rare_path(self) -> str:
        """What `rare_seeds` reach, if the scheme samples by rejection."""

    def rare_seeds(self) -> Iterator[tuple[str, bytes]]:
        """Each with a label."""

    def draw_inputs(self, draw: Callable[[int], bytes]) -> tuple[bytes, bytes]:
        """(seed, m), by the very calls that NIST's KAT generator makes."""

    def matrix_seed(self, seed: bytes) -> bytes:
        """The last 32 bytes of the ek that keygen would make."""

    def hash_ek(self, ek: bytes) -> bytes:
        """As dk holds it: before its last 32 bytes, where the scheme has look-alikes."""

    def altered_eks(self, ek: bytes) -> Iterator[tuple[str, bytes, bool]]:
        """Keys at the edge of validity: what changed, the key, and whether it is valid."""

    def invalid_eks(self, ek: bytes) -> Iterator[tuple[str, bytes]]:
        """Every way to spoil one coefficient that is worth trying."""

    def invalid_dks(self, dk: bytes) -> Iterator[tuple[str, bytes]]: ...

    def slight_changes(self) -> list[int]:
        """For each byte of a ciphertext that decaps compares, the bit whose change disturbs
        decryption least. Only a point of a curve may follow those bytes."""

    def rejection_key(self, dk: bytes, ct: bytes) -> bytes:
        """What decaps gives for a ct that it rejects, without the cost of decrypting."""


@runtime_checkable
class HasPoints(Protocol):
    """A scheme whose ek and ct hold a point of a curve, and whose dk need not end as Kyber's."""

    def altered_cts(self, ct: bytes) -> Iterator[tuple[str, bytes, bool]]:
        """As `altered_eks`."""


def require_length(value: bytes, length: int) -> None:
    if len(value) != length:
        raise Rejected(-1)


def is_blank(part: bytes) -> bool:
    """Whether it is as wiped memory or erased flash would be."""
    return set(part) in ({0x00}, {0xFF})


def ends_erased(key: bytes) -> bool:
    return key.endswith(b"\xff" * KEY_END_BYTES)


def refuse_if(*faults: bool) -> None:
    if any(faults):
        raise Rejected(ERR_KEY)


def refuse_blank_key(key: bytes) -> None:
    """All that can be checked in a scalar or a seed."""
    refuse_if(is_blank(key), ends_erased(key))


def refuse_blank_ending(dk: bytes) -> None:
    """For a dk that ends in H(ek) and z. Published keys have z = 0, but no hash ends blank."""
    refuse_if(is_blank(dk[:-32][-KEY_END_BYTES:]), ends_erased(dk))


def lightest_bits(coefficients: int, width: int) -> list[int]:
    """For each byte of so many packed coefficients of `width` bits, its bit of least weight."""
    return [
        min(range(8), key=lambda bit: (8 * byte + bit) % width)
        for byte in range(coefficients * width // 8)
    ]
