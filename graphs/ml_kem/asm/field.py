"""Arithmetic modulo q in two multiplications, as kemgen_mlkem_field.h explains.

For 0 <= x < 2^32 and m = x / q modulo 2^32, the high word of m q is x / R modulo q, in [0, q).
With m read as signed and x < 2^31, it is in [-1664, 1664]. A negative x would be off by one, so
every kernel shows that what it multiplies is not negative.
"""

from kemgen.asm.code import Value
from kemgen.asm.routine import Routine

N, Q = 256, 3329
Q_INVERSE = pow(Q, -1, 2**32)
R = -(2**32) % Q
NTT_BIAS = 4 * Q
POLYNOMIAL_BYTES = 2 * N


def factor(w: int) -> int:
    """Return the constant that `times` takes in order to multiply by w modulo q."""
    return w * R % Q * Q_INVERSE % 2**32


def twice(half: int) -> int:
    """The word that adds `half` to both coefficients of a pair."""
    return half * 0x10001


class Field:
    """Emits arithmetic modulo q, and keeps q in a register for it."""

    def __init__(self, code: Routine) -> None:
        self.code = code
        self.q = code.constant(Q, "q")

    def times(self, a: Value, factor: Value, *, centred: bool = False) -> Value:
        return self.code.multiply_high(self.code.multiply(a, factor), self.q, signed=centred)

    def pair(self, low: Value, high: Value) -> Value:
        """low + 2^16 high. Sums of pairs are exact if each half ends in [0, 2^16)."""
        return self.code.shift_add(high, 16, low)
