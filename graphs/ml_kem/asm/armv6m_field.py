"""Products modulo q without a high multiply, as kemgen_mlkem_field.h explains.

The high word of m q survives rounding m up to a multiple of 2^16. A shift rounds down, so adding 1
follows it. A centred product saves that: it rounds -m down, and multiplies by -q.
"""

from kemgen.asm.armv6m import Function

from .field import Q

MINUS_Q = -Q % 2**32


def negated(factor: int) -> int:
    return -factor % 2**32


def times(code: Function, x: str, factor: str, q: str) -> None:
    """Multiply a register by a constant modulo q, in place, leaving it in [0, q)."""
    code.op("muls", x, factor, x)
    code.op("lsrs", x, x, 16)
    code.op("adds", x, 1)
    code.op("muls", x, q, x)
    code.op("lsrs", x, x, 16)


def times_centred(code: Function, x: str, negated_factor: str, minus_q: str) -> None:
    """Multiply a value under 2^19 by a constant modulo q, in place, into [-1664, 1664]."""
    for multiplier in (negated_factor, minus_q):
        code.op("muls", x, multiplier, x)
        code.op("asrs", x, x, 16)


def split(code: Function, pair: str, low: str) -> None:
    """Split a word into its two coefficients. The high one stays in the register `pair`."""
    code.op("uxth", low, pair)
    code.op("lsrs", pair, pair, 16)


def join(code: Function, pair: str, low: str, high: str) -> None:
    """low + 2^16 high. Sums of pairs are exact if each half ends in [0, 2^16)."""
    code.op("lsls", high, high, 16)
    code.op("adds", pair, low, high)
