"""Saber, from its round-3 specification. It shares nothing with the graphs or the kernels.

A polynomial is a list of 256 integers, reduced only when it is packed.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha3_256, sha3_512, shake_128
from struct import Struct

from kemgen.kinds.kem.reference import (
    is_blank,
    lightest_bits,
    refuse_blank_ending,
    refuse_if,
    require_length,
)

_N = 256
_Q_BITS, _P_BITS = 13, 10
_H_1 = 1 << _Q_BITS - _P_BITS - 1

# 64 bits hold any sum of products of 13-bit coefficients, so one integer product gives them all.
_FACTOR, _PRODUCT = Struct(f"<{_N}Q"), Struct(f"<{2 * _N}Q")

_Polynomial = list[int]


@dataclass(frozen=True)
class Saber:
    """Any ek of the right length is valid, and any dk that is not erased or zeroed."""

    name: str
    rank: int  # the specification's l
    mu: int
    t_bits: int

    checks_keys = False
    rare_path = ""

    @property
    def sizes(self) -> Mapping[str, int]:
        ek = self._b_bytes + 32
        dk = self._s_bytes + ek + 64
        ct = self._b_bytes + 32 * self.t_bits
        return {"seed": 96, "ek": ek, "dk": dk, "m": 32, "ct": ct, "ss": 32}

    def keygen(self, seed: bytes) -> tuple[bytes, bytes]:
        seed_a, s, z = self.matrix_seed(seed), self._secret(seed[32:64]), seed[64:]
        ek = _rounded_product(zip(*self._matrix(seed_a), strict=True), s) + seed_a
        return ek, _pack(s, _Q_BITS) + ek + self.hash_ek(ek) + z

    def encaps(self, ek: bytes, m: bytes) -> tuple[bytes, bytes]:
        require_length(ek, self.sizes["ek"])
        ct, key = self._encrypt(ek, self.hash_ek(ek), sha3_256(m).digest())
        return ct, _shared_secret(key, ct)

    def decaps(self, dk: bytes, ct: bytes) -> bytes:
        require_length(ct, self.sizes["ct"])
        refuse_if(is_blank(dk[:64]))
        refuse_blank_ending(dk)
        s, ek, h, z = dk[: self._s_bytes], dk[self._s_bytes : -64], dk[-64:-32], dk[-32:]
        again, key = self._encrypt(ek, h, self._decrypt(s, ct))
        return _shared_secret(key if again == ct else z, ct)

    def check_ek(self, ek: bytes) -> bool:
        return len(ek) == self.sizes["ek"]

    def check_dk(self, dk: bytes) -> bool:
        return len(dk) == self.sizes["dk"]

    def draw_inputs(self, draw: Callable[[int], bytes]) -> tuple[bytes, bytes]:
        return draw(32) + draw(32) + draw(32), draw(32)

    def matrix_seed(self, seed: bytes) -> bytes:
        return shake_128(seed[:32]).digest(32)

    def hash_ek(self, ek: bytes) -> bytes:
        return sha3_256(ek).digest()

    def altered_eks(self, ek: bytes) -> Iterator[tuple[str, bytes, bool]]:
        """The extremes of b, whether a multiplier takes its coefficients as signed or not."""
        for value in (0, 511, 512, 1023):
            b = _pack([[value] * _N] * self.rank, _P_BITS)
            yield f"every coefficient = {value}", b + ek[-32:], True

    def rare_seeds(self) -> Iterator[tuple[str, bytes]]:
        return iter(())

    def invalid_eks(self, ek: bytes) -> Iterator[tuple[str, bytes]]:
        return iter(())

    def invalid_dks(self, dk: bytes) -> Iterator[tuple[str, bytes]]:
        return iter(())

    def slight_changes(self) -> list[int]:
        return lightest_bits(_N * self.rank, _P_BITS) + lightest_bits(_N, self.t_bits)

    def rejection_key(self, dk: bytes, ct: bytes) -> bytes:
        return _shared_secret(dk[-32:], ct)

    @property
    def _b_bytes(self) -> int:
        return 32 * _P_BITS * self.rank

    @property
    def _s_bytes(self) -> int:
        return 32 * _Q_BITS * self.rank

    def _matrix(self, seed: bytes) -> list[list[_Polynomial]]:
        entries = _unpack(shake_128(seed).digest(self.rank * self._s_bytes), _Q_BITS)
        return [entries[at : at + self.rank] for at in range(0, len(entries), self.rank)]

    def _secret(self, seed: bytes) -> list[_Polynomial]:
        half = self.mu // 2
        return [
            [(bits % (1 << half)).bit_count() - (bits >> half).bit_count() for bits in samples]
            for samples in _unpack(shake_128(seed).digest(32 * self.mu * self.rank), self.mu)
        ]

    def _encrypt(self, ek: bytes, h: bytes, m: bytes) -> tuple[bytes, bytes]:
        """The ciphertext, and the key that G derives beside its coins."""
        key_and_coins = sha3_512(m + h).digest()
        s = self._secret(key_and_coins[32:])
        v = _inner_product(_unpack(ek[:-32], _P_BITS), s)
        c_m = [
            (v_i + _H_1 - (m_i << _P_BITS - 1)) >> _P_BITS - self.t_bits
            for v_i, m_i in zip(v, _unpack(m, 1)[0], strict=True)
        ]
        ct = _rounded_product(self._matrix(ek[-32:]), s) + _pack([c_m], self.t_bits)
        return ct, key_and_coins[:32]

    def _decrypt(self, s: bytes, ct: bytes) -> bytes:
        shift = _P_BITS - self.t_bits
        h_2 = (1 << _P_BITS - 2) - (1 << shift - 1) + _H_1
        v = _inner_product(_unpack(ct[: self._b_bytes], _P_BITS), _unpack(s, _Q_BITS))
        [c_m] = _unpack(ct[self._b_bytes :], self.t_bits)
        m = [(v_i + h_2 - (c_i << shift)) >> _P_BITS - 1 for v_i, c_i in zip(v, c_m, strict=True)]
        return _pack([m], 1)


def _shared_secret(key: bytes, ct: bytes) -> bytes:
    return sha3_256(key + sha3_256(ct).digest()).digest()


def _rounded_product(rows: Iterable[Sequence[_Polynomial]], s: Sequence[_Polynomial]) -> bytes:
    b = [[(x + _H_1) >> _Q_BITS - _P_BITS for x in _inner_product(row, s)] for row in rows]
    return _pack(b, _P_BITS)


def _inner_product(a: Sequence[_Polynomial], b: Sequence[_Polynomial]) -> _Polynomial:
    """Multiply modulo x^256 + 1 and q. The result also holds modulo p, which divides q."""

    def integer(f: _Polynomial) -> int:
        return int.from_bytes(_FACTOR.pack(*(x % (1 << _Q_BITS) for x in f)), "little")

    total = sum(integer(f) * integer(g) for f, g in zip(a, b, strict=True))
    product = _PRODUCT.unpack(total.to_bytes(_PRODUCT.size, "little"))
    return [product[i] - product[_N + i] for i in range(_N)]


def _pack(vector: Sequence[_Polynomial], bits: int) -> bytes:
    packed = (sum(x % (1 << bits) << bits * i for i, x in enumerate(f)) for f in vector)
    return b"".join(number.to_bytes(32 * bits, "little") for number in packed)


def _unpack(data: bytes, bits: int) -> list[_Polynomial]:
    size, mask = 32 * bits, (1 << bits) - 1
    numbers = (int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size))
    return [[number >> bits * i & mask for i in range(_N)] for number in numbers]


KEMS = {
    one.name: one
    for one in (
        Saber("lightsaber", rank=2, mu=10, t_bits=3),
        Saber("saber", rank=3, mu=8, t_bits=4),
        Saber("firesaber", rank=4, mu=6, t_bits=6),
    )
}
