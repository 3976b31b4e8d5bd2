"""Arithmetic modulo 2^255 - 19, on the ten signed limbs of kemgen_f25519.h."""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import NamedTuple

from kemgen.asm.code import Value
from kemgen.asm.routine import WORD, Routine

LIMBS, HALF_LIMBS = 10, 5
WIDTHS = (26, 25) * HALF_LIMBS
WRAP = 19  # 2^255
A24 = 121665
UNIT_BITS = 28  # of an estimate

# With more, a half product keeps its operands both as they are and shifted.
_FEW_REGISTERS = 16

_Product = Callable[[Value, Value], Value]
_Half = Callable[[Sequence[int], int], list["_Sum"]]


class _Sum(NamedTuple):
    """A sum of products, of up to 60 bits."""

    low: Value  # exact, modulo 2^32
    estimate: Value  # of its high bits, each product having been rounded down


def multiply(code: Routine) -> None:
    """A product of field elements, with no carry flag and no comparison.

    Each column is summed twice: its low word exactly, and its bits from 28 up from high multiplies
    that each round down. While that estimate is off by under 16, the low word tells by how much.
    So a product of limbs costs two multiplies and two adds.

    The even limbs and the odd ones are polynomials in 2^51, whose fifth power is 19. Karatsuba
    takes three products of those: P of the even, Q of the odd, and M of their sums.

    Bounds, for loose operands. No factor passes 19 * 1.6 * 2^26 < 2^31, and no column passes
    127.1 * 2^52, so its estimate fits a signed word. An even column, P + 2 Q, is 0 to 11 above its
    estimate, the carry included. An odd one, M - P - Q, is -8 to 6 above: Q is estimated to one
    more bit, as its limbs are shorter.
    """
    out, a, b = code.arguments("out", "a", "b")
    code.allow_spills(out, a, b)

    def half(parities: Sequence[int], unit_bits: int) -> list[_Sum]:
        left, right = _limbs(code, a, "a", parities), _limbs(code, b, "b", parities)
        return _convolution(code, left, right, unit_bits)

    _karatsuba(code, out, half)


def square(code: Routine) -> None:
    """A square of a field element, in 45 products. f25519_multiply.S has the method and bounds."""
    out, a = code.arguments("out", "a")
    code.allow_spills(out, a)

    def half(parities: Sequence[int], unit_bits: int) -> list[_Sum]:
        return _self_convolution(code, _limbs(code, a, "a", parities), unit_bits)

    _karatsuba(code, out, half)


def _limbs(code: Routine, base: Value, name: str, parities: Sequence[int]) -> list[Value]:
    """The even limbs, the odd ones, or their sums."""
    return [
        reduce(
            code.add, (code.load(base, WORD * (i + n), WORD, f"{name}{i + n}") for n in parities)
        )
        for i in range(0, LIMBS, 2)
    ]


def _dot(code: Routine, product: _Product, pairs: Sequence[tuple[Value, Value]]) -> Value:
    return reduce(code.add, (product(*pair) for pair in pairs))


def _wrapping(code: Routine, limbs: Sequence[Value], wrap: Value) -> Callable[[int], Value]:
    """Map indices to limbs. A negative index has wrapped round, and so has a factor of 19."""
    return cache(lambda j: limbs[j] if j >= 0 else code.multiply(limbs[j], wrap))


def _high(code: Routine) -> _Product:
    return lambda left, right: code.multiply_high(left, right, signed=True)


def _convolution(code: Routine, a: list[Value], b: list[Value], unit_bits: int) -> list[_Sum]:
    """Columns come last to first, so that each 19 b[j] can take the register of b[j]."""
    wrap = code.constant(WRAP)
    right, columns = _wrapping(code, b, wrap), range(HALF_LIMBS)[::-1]

    def low(k: int) -> Value:
        if len(code.machine.registers) > _FEW_REGISTERS or k == HALF_LIMBS - 1:
            return _dot(code, code.multiply, [(x, right(k - i)) for i, x in enumerate(a)])
        pairs = [(x, b[k - i]) for i, x in enumerate(a)]
        total = code.multiply(_dot(code, code.multiply, pairs[k + 1 :]), wrap)
        return reduce(code.add, (code.multiply(*pair) for pair in pairs[: k + 1]), total)

    lows = [low(k) for k in columns]
    shifted = [code.shift_left(x, 32 - unit_bits) for x in a]
    estimates = [
        _dot(code, _high(code), [(x, right(k - i)) for i, x in enumerate(shifted)]) for k in columns
    ]
    return list(map(_Sum, lows, estimates))[::-1]


def _self_convolution(code: Routine, a: list[Value], unit_bits: int) -> list[_Sum]:
    """Each column is a square, and twice two other products."""
    right = _wrapping(code, a, code.constant(WRAP))

    def column(k: int, product: _Product, left: Callable[[int], Value]) -> Value:
        partners = {i: (k - i) % HALF_LIMBS for i in range(HALF_LIMBS)}
        crossed = [(left(i), right(k - i)) for i, j in partners.items() if i < j]
        [alone] = [i for i, j in partners.items() if i == j]
        twice = _dot(code, product, crossed)
        return code.shift_add(twice, 1, product(left(alone), right(k - alone)))

    shifted = cache(lambda i: code.shift_left(a[i], 32 - unit_bits))
    lows = [column(k, code.multiply, a.__getitem__) for k in range(HALF_LIMBS)]
    return [_Sum(low, column(k, _high(code), shifted)) for k, low in enumerate(lows)]


def _karatsuba(code: Routine, out: Value, half: _Half) -> None:
    """Every limb stored depends on every limb loaded, so `out` may be an operand."""
    code.section = "P, of the even limbs"
    p = half([0], UNIT_BITS)
    code.section = "Q, of the odd limbs"
    q = half([1], UNIT_BITS - 1)
    code.section = "M, of their sums"
    m = half([0, 1], UNIT_BITS)

    def column(number: int) -> _Sum:
        k = number // 2
        if number % 2 == 0:
            before = q[k - 1] if k else _wrapped(code, q[-1])
            low = code.shift_add(before.low, 1, p[k].low)
            return _Sum(low, code.add(p[k].estimate, before.estimate))
        low = code.subtract(code.subtract(m[k].low, p[k].low), q[k].low)
        estimate = code.subtract(m[k].estimate, p[k].estimate)
        return _Sum(low, code.subtract(estimate, code.shift_right_signed(q[k].estimate, 1)))

    code.section = "columns and carries"
    limbs, carry = [], None
    for number, width in enumerate(WIDTHS):
        low, estimate = column(number)
        if carry:
            low, estimate = code.add(low, carry.low), code.add(estimate, carry.estimate)
        limbs.append(_centred(code, low, width, f"out{number}"))
        if number >= 2:
            code.store(limbs[-1], out, WORD * number, WORD)
        error = code.subtract(code.subtract(low, code.shift_left(estimate, UNIT_BITS)), limbs[-1])
        rest = code.shift_right_signed(error, width) if number % 2 else code.field(error, width)
        low = code.shift_add(estimate, UNIT_BITS - width, rest)
        if number < LIMBS - 1:
            carry = _Sum(low, code.shift_right_signed(estimate, width))

    code.section = "the last carry, which is under 2^30, wraps round"
    wrap, width = code.constant(WRAP), WIDTHS[0]
    above = code.multiply(code.shift_right_signed(low, width), wrap)
    below = code.subtract(code.multiply(low, wrap), code.shift_left(above, width))
    total = code.add(limbs[0], below)
    first = _centred(code, total, width, "out0")
    above = code.add(above, code.shift_right_signed(code.subtract(total, first), width))
    code.store(first, out, 0, WORD)
    code.store(code.add(limbs[1], above, "out1"), out, WORD, WORD)


def _wrapped(code: Routine, column: _Sum) -> _Sum:
    """19 times a column of Q. Its error is scaled apart, or the estimate would be too far off."""
    unit_bits, wrap = UNIT_BITS - 1, code.constant(WRAP)
    error = code.subtract(column.low, code.shift_left(column.estimate, unit_bits))
    correction = code.multiply_high(error, code.constant(WRAP << 32 - unit_bits))
    estimate = code.add(code.multiply(column.estimate, wrap), correction)
    return _Sum(code.multiply(column.low, wrap), estimate)


def _centred(code: Routine, value: Value, width: int, name: str) -> Value:
    return code.shift_right_signed(code.shift_left(value, 32 - width), 32 - width, name)


def scale_add(code: Routine) -> None:
    """121665 a + b. The factor is shifted, so that the high word of each product is its carry and
    the low word its centred rest. No carry passes 2^17, so none is carried again."""
    out, a, b = code.arguments("out", "a", "b")
    factors = {width: code.constant(A24 << 32 - width) for width in WIDTHS[:2]}

    def parts(i: int) -> tuple[Value, Value]:
        limb, factor = code.load(a, WORD * i, WORD, f"a{i}"), factors[WIDTHS[i]]
        low, high = code.multiply(limb, factor), code.multiply_high(limb, factor, signed=True)
        rest = code.shift_right_signed(low, 32 - WIDTHS[i])
        total = code.add(rest, code.load(b, WORD * i, WORD, f"b{i}"))
        return total, code.subtract(high, code.shift_right_signed(low, 31))

    last = parts(LIMBS - 1)
    carry = code.multiply(last[1], code.constant(WRAP))
    for i in range(LIMBS):
        total, above = parts(i) if i < LIMBS - 1 else last
        code.store(code.add(total, carry, f"out{i}"), out, WORD * i, WORD)
        carry = above


def _limbwise(
    code: Routine, outs: Sequence[Value], a: Value, b: Value, make: Callable[..., Sequence[Value]]
) -> None:
    for i in range(LIMBS):
        limbs = code.load(a, WORD * i, WORD, f"a{i}"), code.load(b, WORD * i, WORD, f"b{i}")
        for out, result in zip(outs, make(*limbs), strict=True):
            code.store(result, out, WORD * i, WORD)


def subtract(code: Routine) -> None:
    """a - b, limb by limb."""
    out, a, b = code.arguments("out", "a", "b")
    _limbwise(code, [out], a, b, lambda x, y: [code.subtract(x, y)])


def sum_difference(code: Routine) -> None:
    """a + b and a - b, limb by limb."""
    *outs, a, b = code.arguments("sum", "difference", "a", "b")
    _limbwise(code, outs, a, b, lambda x, y: [code.add(x, y), code.subtract(x, y)])


def swap(code: Routine) -> None:
    """Exchanges two field elements under a mask."""
    a, b, mask = code.arguments("a", "b", "mask")

    def exchanged(*limbs: Value) -> list[Value]:
        change = code.bitwise("and", code.bitwise("xor", *limbs), mask)
        return [code.bitwise("xor", limb, change) for limb in limbs]

    _limbwise(code, [a, b], a, b, exchanged)
