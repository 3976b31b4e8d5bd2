"""The product of two real numbers of FourQ's field, for a core with no high multiply."""

from kemgen.asm.armv6m import HIGH, LOW, Function, at, group

from .field import LIMBS, WIDTHS, column_terms

_HALF_BITS = 13
_FACTORS, _OTHERS = LOW[3:], HIGH[:LIMBS]
_EXCESS = "lr"

# The frame: the three arguments, and the columns of the low and of the high halves.
_T, _A, _B, _LOWS, _HIGHS = 0, 4, 8, 12, 12 + 4 * LIMBS


def _load(code: Function, low: bool, high: bool) -> None:
    """Load the sum of the chosen halves of each limb: a's into high registers, b's into low."""
    for pointer in (_A, _B):
        code.op("ldr", "r0", at("sp", pointer))
        code.op("ldm", "r0!", group(_FACTORS))
        if low and pointer == _A:
            code.constant("r2", 2**_HALF_BITS - 1)
        for limb, other in zip(_FACTORS, _OTHERS, strict=True):
            if high:
                code.op("lsrs", "r1" if low else limb, limb, _HALF_BITS)
            if low:
                code.op("ands", limb, "r2")
            if low and high:
                code.op("adds", limb, limb, "r1")
            if pointer == _A:
                code.op("mov", other, limb)


def _column(code: Function, column: int) -> None:
    """Sum one column of the product into r0. The terms that count twice come first."""
    terms = sorted(column_terms(square=False)[column], reverse=True)
    for number, (shift, i, j) in enumerate(terms):
        if number and shift < terms[number - 1][0]:
            code.op("adds", "r0", "r0", "r0")
        term = "r1" if number else "r0"
        code.op("mov", term, _OTHERS[i])
        code.op("muls", term, _FACTORS[j], term)
        if number:
            code.op("adds", "r0", "r0", "r1")


def product() -> list[str]:
    """Karatsuba's method on halves of 13 bits, as the twin in fourq_field.c, which has the bounds.

    All ten factors of a set of columns stay in registers, so a term is a move, a product and a sum.
    """
    code = Function("kemgen_fourq_product", saved_high=4, local_bytes=_HIGHS + 4 * LIMBS)
    for register, offset in zip(LOW, (_T, _A, _B), strict=False):
        code.op("str", register, at("sp", offset))
    for title, offset in (("low", _LOWS), ("high", _HIGHS)):
        code.section(f"The {title} halves")
        _load(code, low=offset == _LOWS, high=offset == _HIGHS)
        for column in range(LIMBS):
            _column(code, column)
            code.op("str", "r0", at("sp", offset + 4 * column))

    code.section("Their sums")
    _load(code, low=True, high=True)
    for column, width in enumerate(WIDTHS):
        _column(code, column)
        for register, offset in (("r1", _HIGHS), ("r2", _LOWS)):
            code.op("ldr", register, at("sp", offset + 4 * column))
            code.op("subs", "r0", "r0", register)
        if column:
            code.op("add", "r2", _EXCESS)
        code.op("mov", _EXCESS, "r1")
        code.op("lsrs", "r1", "r0", _HALF_BITS)
        code.op("add", _EXCESS, "r1")
        if width < 2 * _HALF_BITS:
            code.op("add", _EXCESS, _EXCESS)
        code.op("lsls", "r0", "r0", 32 - _HALF_BITS)
        code.op("lsrs", "r0", "r0", 32 - 2 * _HALF_BITS)
        code.op("adds", "r0", "r0", "r2")
        code.op("ldr", "r1", at("sp", _T))
        code.op("str", "r0", at("r1", 4 * column))

    code.op("ldr", "r0", at("r1"), note="the last excess goes round")
    code.op("add", "r0", _EXCESS)
    code.op("str", "r0", at("r1"))
    return code.finish()
