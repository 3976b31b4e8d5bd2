"""Products in the NTT domain (FIPS 203, algorithms 11 and 12) for ARMv6-M.

Karatsuba's three products need no copies of their operands, where the plain four need two. ADD
reaches the high registers, so the sums wait there.
"""

from kemgen.asm.armv6m import HIGH, LOW, Function, at, group

from .armv6m_field import join, split, times
from .field import POLYNOMIAL_BYTES, Q_INVERSE, N, Q

OUT, A, B_MINUS_A, CONSTANT, SQUARE, CROSS, B0, B1 = LOW
TERM = (CONSTANT, SQUARE, CROSS)
SUMS, (STRIDE, INVERSE, GAMMAS) = HIGH[:3], HIGH[3:]
MODULUS, GAMMAS_END = SUMS[:2]  # where there is one term, and so no sums


def _term(code: Function, *, last: bool) -> None:
    """a0 b0, a1 b1 and (a0 + a1) (b0 + b1)."""
    code.op("ldr", B1, f"[{A}, {B_MINUS_A}]", note="b")
    if last:
        code.op("ldm", f"{A}!", group([SQUARE]), note="a")
    else:
        code.op("ldr", SQUARE, at(A), note="a")
        code.op("add", A, STRIDE)
    split(code, SQUARE, CONSTANT)
    split(code, B1, B0)
    code.op("adds", CROSS, CONSTANT, SQUARE)
    code.op("muls", CONSTANT, B0, CONSTANT)
    code.op("muls", SQUARE, B1, SQUARE)
    code.op("adds", B0, B0, B1)
    code.op("muls", CROSS, B0, CROSS)


def _sum_terms(code: Function, k: int) -> None:
    for j in range(k):
        _term(code, last=j == k - 1)
        for total, term in zip(SUMS, TERM, strict=True):
            if j < k - 1:
                code.op("add" if j else "mov", total, term)
            elif j:
                code.op("add", term, total)
    if k > 1:
        code.constant(B0, (k - 1) * POLYNOMIAL_BYTES)
        code.op("subs", A, A, B0)


def _loop(code: Function, k: int, end: str | None, *, accumulate: bool = False) -> None:
    """`end` is the address past the last gamma, unless a register holds that."""
    code.op("subs", B_MINUS_A, B_MINUS_A, A)
    for high, value in [
        (INVERSE, Q_INVERSE),
        (STRIDE, POLYNOMIAL_BYTES) if k > 1 else (MODULUS, Q),
    ]:
        code.constant(B0, value)
        code.op("mov", high, B0)
    with code.until_equal():
        _sum_terms(code, k)
        code.op("subs", CROSS, CROSS, CONSTANT)
        code.op("subs", CROSS, CROSS, SQUARE, note="a0 b1 + a1 b0")
        if k > 1:
            code.constant(B1, Q, "q")
        else:
            code.op("mov", B1, MODULUS)
        code.op("mov", B0, INVERSE)
        times(code, CROSS, B0, B1)
        times(code, SQUARE, B0, B1)
        code.op("mov", B0, GAMMAS)
        code.op("ldrh", B0, at(B0), note="gamma")
        code.op("muls", SQUARE, B0, SQUARE)
        code.op("adds", CONSTANT, CONSTANT, SQUARE)
        code.op("mov", B0, INVERSE)
        times(code, CONSTANT, B0, B1)
        join(code, CONSTANT, CONSTANT, CROSS)
        if accumulate:
            code.op("ldr", B0, at(OUT))
            code.op("adds", CONSTANT, CONSTANT, B0)
        code.op("stm", f"{OUT}!", group([CONSTANT]))
        code.op("movs", B0, 2)
        code.op("add", GAMMAS, B0)
        if end:
            code.constant(B0, end)
        code.op("cmp", GAMMAS, B0 if end else GAMMAS_END)


def dot() -> list[str]:
    """out = (a[0] b[0] + ... + a[k-1] b[k-1]) / R, in [0, q).

    With a < 2^12 and b < 2^15 a product is under 2^27. What is reduced sums at most eight, so it
    is under 2^30.
    """
    lines: list[str] = []
    for k in range(1, 5):
        code = Function(f"kemgen_mlkem_dot{k}", saved_high=4 if k > 1 else 1)
        code.constant(B0, "kemgen_mlkem_gammas")
        code.op("mov", GAMMAS, B0)
        _loop(code, k, f"kemgen_mlkem_gammas + {N}")
        lines += ["", *code.finish()]
    return lines[1:]


def multiply_add_pairs() -> list[str]:
    """sum += a b / R, for `pairs` >= 1 pairs of coefficients.

    With a < 2^12 and b < 2^15, what is reduced is under 2^28. Each half of the sum gains less
    than q, for which the caller leaves room.
    """
    code = Function("kemgen_mlkem_multiply_add_pairs", saved_high=2)
    code.op("mov", GAMMAS, "r3")
    code.op("ldr", B0, at("sp", code.frame_bytes), note="pairs")
    code.op("lsls", B0, B0, 1)
    code.op("add", B0, GAMMAS)
    code.op("mov", GAMMAS_END, B0)
    _loop(code, 1, None, accumulate=True)
    return code.finish()
