"""Private keys as faulty storage or a careless import leaves them.

Most of them fail just one of the emitted checks, so that a missing check is noticed. A
family's suites.py adds those that depend on the layout of its keys.
"""

from collections.abc import Callable, Iterator, Mapping
from enum import Enum

from kemgen.families import ByScheme
from kemgen.kinds.kem.reference import KEY_END_BYTES, Scheme
from kemgen.kinds.record import flip_bit

_BLANKS = {"erased": b"\xff", "zeroed": b"\0"}


class Refuser(Enum):
    """The first function that must refuse a key. check_dk refuses all that decaps does."""

    DECAPS = "decaps"
    CHECK_DK = "check_dk"
    NONE = "none"


Altered = Iterator[tuple[str, bytes, Refuser]]

_OF_SCHEME: Mapping[str, Callable[[Scheme, bytes], Altered]] = ByScheme("suites", "ALTERED_DKS")


def altered_dks(scheme: Scheme, dk: bytes) -> Altered:
    """Yield damaged and odd forms of a dk that `scheme` made, and who must refuse each."""
    for how, byte in _BLANKS.items():
        yield how, byte * len(dk), Refuser.DECAPS
    cut = dk[:-KEY_END_BYTES] + b"\xff" * KEY_END_BYTES
    yield f"erased in its last {KEY_END_BYTES} bytes", cut, Refuser.DECAPS
    yield from _OF_SCHEME.get(scheme.name, _of_unstructured)(scheme, dk)


def _of_unstructured(_scheme: Scheme, dk: bytes) -> Altered:
    """A scalar or a seed has no structure, so anything that is not blank must work."""
    yield "of one set bit", flip_bit(bytes(len(dk)), 8 * len(dk) - 3), Refuser.NONE
    yield "of 9, as in RFC 7748", b"\x09".ljust(len(dk), b"\0"), Refuser.NONE
    yield "of one clear bit", flip_bit(b"\xff" * len(dk), 8 * (len(dk) - 8)), Refuser.NONE


def blanked(dk: bytes, parts: dict[str, slice]) -> Altered:
    for name, part in parts.items():
        for how, byte in _BLANKS.items():
            key = bytearray(dk)
            key[part] = byte * len(dk[part])
            yield f"with its {name} {how}", bytes(key), Refuser.DECAPS
