"""Private keys as faulty storage or a careless import leaves them, for each family of schemes.

Most of them fail just one of the emitted checks, so that a missing check is noticed.
"""

from collections.abc import Iterator
from enum import Enum
from functools import singledispatch

from kemgen.verify.hybrids import X25519MlKem768, XWing
from kemgen.verify.kyber import Kyber, MlKem, Q, coefficients, with_coefficient
from kemgen.verify.reference import KEY_END_BYTES, flip_bit
from kemgen.verify.saber import Saber
from kemgen.verify.sntrup import Sntrup761

_ROW_BYTES = 384
_BLANKS = {"erased": b"\xff", "zeroed": b"\0"}


class Refuser(Enum):
    """The first function that must refuse a key. check_dk refuses all that decaps does."""

    DECAPS = "decaps"
    CHECK_DK = "check_dk"
    NONE = "none"


Altered = Iterator[tuple[str, bytes, Refuser]]


def altered_dks(scheme: object, dk: bytes) -> Altered:
    """`scheme` is the reference that made `dk`."""
    for how, byte in _BLANKS.items():
        yield how, byte * len(dk), Refuser.DECAPS
    cut = dk[:-KEY_END_BYTES] + b"\xff" * KEY_END_BYTES
    yield f"erased in its last {KEY_END_BYTES} bytes", cut, Refuser.DECAPS
    yield from _of_family(scheme, dk)


@singledispatch
def _of_family(_scheme: object, dk: bytes) -> Altered:
    """A scalar or a seed has no structure, so anything that is not blank must work."""
    yield "of one set bit", flip_bit(bytes(len(dk)), 8 * len(dk) - 3), Refuser.NONE
    yield "of 9, as in RFC 7748", b"\x09".ljust(len(dk), b"\0"), Refuser.NONE
    yield "of one clear bit", flip_bit(b"\xff" * len(dk), 8 * (len(dk) - 8)), Refuser.NONE


_of_family.register(XWing, _of_family.dispatch(object))


@_of_family.register
def _of_hybrid(_scheme: X25519MlKem768, dk: bytes) -> Altered:
    lattice, scalar = dk[:-32], dk[-32:]
    yield "with a zeroed scalar", lattice + bytes(32), Refuser.DECAPS
    for label, key, refuser in altered_dks(MlKem(3), lattice):
        yield f"{label}, but for its scalar", key + scalar, refuser


@_of_family.register
def _of_saber(scheme: Saber, dk: bytes) -> Altered:
    s_bytes = len(dk) - scheme.sizes["ek"] - 64
    yield from _blanked(dk, {"s": slice(0, s_bytes), "H(ek)": slice(-64, -32)})
    yield "with z = 0", dk[:-32] + bytes(32), Refuser.NONE


@_of_family.register
def _of_sntrup(_scheme: Sntrup761, dk: bytes) -> Altered:
    yield from _blanked(dk, {"f": slice(0, 191), "hash": slice(-32, None)})


@_of_family.register
def _of_kyber(scheme: Kyber, dk: bytes) -> Altered:
    s_bytes = _ROW_BYTES * scheme.k
    rows = {f"s[{i}]": slice(_ROW_BYTES * i, _ROW_BYTES * (i + 1)) for i in range(scheme.k)}
    parts = {"s": slice(0, s_bytes), **rows, "H(ek)": slice(-64, -32)}
    yield from _blanked(dk, {**parts, "first half": slice(0, len(dk) // 2)})
    yield "with z = 0", dk[:-32] + bytes(32), Refuser.NONE
    zeroed = dk[2 * s_bytes :].rjust(len(dk), b"\0")
    yield "with its s and t zeroed", zeroed, Refuser.DECAPS
    refuser = Refuser.NONE if scheme.allows_zero_secret else Refuser.DECAPS
    yield "with s = 0, t = 0 and the right hash", _hashed_again(scheme, zeroed), refuser

    for form, prefix in _pkcs8_prefixes(scheme).items():
        yield f"in a PKCS#8 file of {form}", (prefix + dk)[: len(dk)], Refuser.DECAPS
    for shift in (3, _ROW_BYTES):
        yield f"read {shift} bytes early", (bytes(shift) + dk)[: len(dk)], Refuser.DECAPS
        yield f"read {shift} bytes late", dk[shift:] + dk[:shift], Refuser.DECAPS

    # Each place in a group of eight coefficients, and each polynomial of s and of t.
    in_s = (256 * (place % scheme.k) + 33 * place for place in range(8))
    for index in (*in_s, *range(256 * scheme.k + 255, 512 * scheme.k, 256)):
        key = _hashed_again(scheme, _with_sums_kept(dk, index, Q))
        yield f"with coefficient {index} = q", key, Refuser.DECAPS
    for row in range(scheme.k):
        for index in (256 * row, 256 * row + 255):
            key = with_coefficient(dk, index, (coefficients(dk, row)[index % 256] + 1) % Q)
            yield f"with coefficient {index} increased", key, Refuser.DECAPS
        key = _with_sums_kept(dk, 256 * row, (coefficients(dk, row)[0] + 1) % Q)
        yield f"with two coefficients of s[{row}] changed", key, Refuser.CHECK_DK
    for bit in range(12):
        place = 12 * (256 * (bit % scheme.k) + 21 * bit) + bit
        yield f"with bit {place} flipped", flip_bit(dk, place), Refuser.CHECK_DK


def _blanked(dk: bytes, parts: dict[str, slice]) -> Altered:
    for name, part in parts.items():
        for how, byte in _BLANKS.items():
            key = bytearray(dk)
            key[part] = byte * len(dk[part])
            yield f"with its {name} {how}", bytes(key), Refuser.DECAPS


def _hashed_again(scheme: Kyber, dk: bytes) -> bytes:
    return dk[:-64] + scheme.hash_ek(dk[_ROW_BYTES * scheme.k : -64]) + dk[-32:]


def _with_sums_kept(dk: bytes, index: int, value: int) -> bytes:
    """Set a coefficient, and make up for it in another, so that both of its row's sums stay."""
    row, other = coefficients(dk, index // 256), index ^ 2
    balance = (row[other % 256] + row[index % 256] - value) % Q
    return with_coefficient(with_coefficient(dk, index, value), other, balance)


def _pkcs8_prefixes(scheme: Kyber) -> dict[str, bytes]:
    """What comes before the expanded key in the two forms of file that hold one."""

    def opening(tag: int, size: int) -> bytes:
        return bytes([tag, 0x82]) + size.to_bytes(2, "big")

    def file(inner: bytes) -> bytes:
        version_and_oid = bytes.fromhex("020100 300b 0609 6086480165030404") + bytes([scheme.k - 1])
        body = version_and_oid + opening(0x04, len(inner) + size) + inner
        return opening(0x30, len(body) + size) + body

    size = scheme.sizes["dk"]
    expanded, seed = opening(0x04, size), b"\x04\x40" + bytes(range(64))
    both = opening(0x30, len(seed + expanded) + size) + seed + expanded
    return {"the expanded key": file(expanded), "both seed and key": file(both)}
