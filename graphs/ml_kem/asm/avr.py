"""ML-KEM's transforms, products and encodings on AVR.

q is 13 * 256 + 1, so subtracting q times a number's low byte clears that byte, in one MUL.
"""

from collections.abc import Callable, Sequence
from functools import partial
from math import gcd

from kemgen.asm import avr
from kemgen.asm.avr import FIRST, SECOND, THIRD, Function, X, Y, Z, registers

from .field import NTT_BIAS, POLYNOMIAL_BYTES, N, Q, R
from .ntt import ZETA

_ZERO, _HIGH_OF_Q = 14, 15
_ZETAS = [pow(ZETA, int(f"{i:07b}"[::-1], 2), Q) for i in range(N // 2)]
_LENGTHS = [128, 64, 32, 16, 8, 4, 2]
_ALMOST_INVERSE = 2**16 // Q

_A, _B, _PRODUCT = registers(16, 2), registers(18, 2), registers(20, 4)
_FACTOR, _START, _SCALE, _INVERSE, _SAVED = registers(2, 2), 4, registers(6, 2), 8, 10


def _constant(f: Function, register: int, value: int) -> None:
    f("ldi", Z, str(value))
    f("mov", register, Z)


def _begin(f: Function) -> None:
    f("clr", _ZERO)
    _constant(f, _HIGH_OF_Q, Q >> 8)


def _multiply(
    f: Function, to: Sequence[int], a: Sequence[int], b: Sequence[int], adding: bool = False
) -> None:
    """Multiply two 16-bit numbers into four bytes."""
    for i, j in ((0, 0), (1, 1), (0, 1), (1, 0)):
        f("mul", a[i], b[j])
        if i == j and not adding:
            f("movw", to[2 * i], 0)
        else:
            f.add(to[i + j :], [0, 1, _ZERO, _ZERO][: 4 - i - j])


def _divide(f: Function, x: Sequence[int]) -> Sequence[int]:
    """Clears all but the last two bytes, by subtracting a multiple of q. Returns those two."""
    for index in range(len(x) - 2):
        above = x[index + 1 :]
        f("mul", x[index], _HIGH_OF_Q)
        f.subtract(above, [0, 1, *[_ZERO] * (len(above) - 2)])
    return x[-2:]


def _times(f: Function, value: Sequence[int], factor: Sequence[int]) -> Sequence[int]:
    """value * factor / 2^16 modulo q, in (-q, q)."""
    _multiply(f, _PRODUCT, value, factor)
    return _divide(f, _PRODUCT)


def _shrink(f: Function) -> None:
    """Reduce a from under 16 q to [0, 2 q), with an estimated quotient that is never too large."""
    quotient = _B[0]
    f("mul", _A[1], _INVERSE)
    f("mov", quotient, 1)
    f.subtract(_A, [quotient, _ZERO])
    f("mul", quotient, _HIGH_OF_Q)
    f("sub", _A[1], 0)


def _factors(name: str, values: Sequence[int]) -> list[str]:
    return avr.table(name, b"".join((value * 2**16 % Q).to_bytes(2, "little") for value in values))


def _transform(name: str, table: str) -> Function:
    f = Function(name)
    _begin(f)
    _constant(f, _INVERSE, _ALMOST_INVERSE)
    f("movw", _START, FIRST)
    f.point_at_table(X, table)
    return f


def _layer(f: Function, length: int, butterfly: Callable[[], None]) -> None:
    """Y is at a butterfly's a, Z at its b, and X at the next factor."""
    f.note(f"len = {length}")
    f("movw", Z, _START)
    with f.times(25, N // 2 // length):
        f("movw", Y, Z)
        f("movw", Z, X)
        f.read_flash(_FACTOR)
        f("movw", X, Z)
        f("movw", Z, Y)
        f.advance(Z, 2 * length)
        with f.times(24, length):
            f.load(_A, Y, 0)
            f.load(_B, Z, 0)
            butterfly()


def forward() -> list[str]:
    """The NTT (FIPS 203, algorithm 9).

    A layer moves a value by less than q. The first raises all to [8 q - 3, 9 q], so they stay
    within 16 bits, and the last brings them back under 4 q.
    """
    f = _transform("kemgen_mlkem_ntt", "mlkem_forward_factors")

    def butterfly(length: int) -> None:
        t = _times(f, _B, _FACTOR)
        if length == _LENGTHS[0]:
            f.advance(_A[0], 4 * Q)
        if length == _LENGTHS[-1]:
            _shrink(f)
            f.advance(_A[0], Q)
        f("movw", _B[0], _A[0])
        f.add(_A, t)
        f.subtract(_B, t)
        f.store(_A, Y)
        f.store(_B, Z)

    for length in _LENGTHS:
        _layer(f, length, partial(butterfly, length))
    return [*_factors("mlkem_forward_factors", _ZETAS[1:]), *f.definition()]


def inverse() -> list[str]:
    """The inverse NTT (FIPS 203, algorithm 10), times R.

    Products are brought to (0, 2 q). Sums double in each layer, and shrink when they reach 16 q.
    """
    f = _transform("kemgen_mlkem_inverse_ntt", "mlkem_inverse_factors")
    scale = R * pow(N // 2, -1, Q)
    f.set(Z, scale * 2**16 % Q)
    f("movw", _SCALE[0], Z)

    def store_product(value: Sequence[int], factor: Sequence[int], pointer: int) -> None:
        t = _times(f, value, factor)
        f.advance(t[0], Q)
        f.store(t, pointer)

    def butterfly(length: int, bound: int) -> None:
        f("movw", _SAVED, _A[0])
        f.add(_A, _B)
        f.advance(_B[0], bound * Q)
        f.subtract(_B, registers(_SAVED, 2))
        store_product(_B, _FACTOR, Z)
        if length == _LENGTHS[0]:
            store_product(_A, _SCALE, Y)
            return
        if 2 * bound == 16:
            _shrink(f)
        f.store(_A, Y)

    for length, bound in zip(reversed(_LENGTHS), (4, 8, 2, 4, 8, 2, 4), strict=True):
        _layer(f, length, partial(butterfly, length, bound))
    factors = [*reversed(_ZETAS[2:]), _ZETAS[1] * scale]
    return [*_factors("mlkem_inverse_factors", factors), *f.definition()]


def _products(f: Function, terms: int, adding: bool) -> None:
    """X is at a, Y at b and Z at the gammas. r22 is at the output, and r24 counts the pairs."""
    constant, linear, square = registers(2, 4), registers(6, 4), registers(10, 4)
    a0, a1, b = registers(16, 2), registers(18, 2), registers(20, 2)

    def minus_reduced(x: list[int]) -> Sequence[int]:
        """-x / R, in (-q, 0], as kemgen_mlkem_field.h has it."""
        f.chain("mov", "mov", a0, [_ZERO, _ZERO])
        return _divide(f, [*x, *a0])

    def subtract_into_b(x: list[int], from_zero: bool) -> None:
        if from_zero:
            f.chain("mov", "mov", b, [_ZERO, _ZERO])
        else:
            f.load(b, Z, 0)
        f.subtract(b, minus_reduced(x))

    with f.repeat():
        for term in range(terms):
            f.load([*a0, *a1], X)
            f.load(b, Y)
            _multiply(f, constant, a0, b, adding=term > 0)
            _multiply(f, linear, a1, b, adding=term > 0)
            f.load(b, Y)
            _multiply(f, linear, a0, b, adding=True)
            _multiply(f, square, a1, b, adding=term > 0)
            step = POLYNOMIAL_BYTES - 4 if term < terms - 1 else -term * POLYNOMIAL_BYTES
            f.advance(X, step)
            f.advance(Y, step)
        subtract_into_b(square, from_zero=True)
        f.read_flash(a1)
        _multiply(f, constant, b, a1, adding=True)
        f("movw", a1[0], Z)
        f("movw", Z, 22)
        for total in (constant, linear):
            subtract_into_b(total, from_zero=not adding)
            f.store(b, Z)
        f("movw", 22, Z)
        f("movw", Z, a1[0])
        f("dec", 24)


def _take_operands(f: Function) -> None:
    _begin(f)
    f("movw", X, SECOND)
    f("movw", Y, THIRD)
    f("movw", 22, FIRST)


def dot() -> list[str]:
    """Inner products in the NTT domain (FIPS 203, algorithms 11 and 12).

    A term is under 2^27 and a sum has at most eight, so each is reduced once.
    """
    lines = []
    for terms in range(1, 5):
        f = Function(f"kemgen_mlkem_dot{terms}")
        _take_operands(f)
        f.point_at_table(Z, "kemgen_mlkem_gammas")
        f("ldi", 24, str(N // 2))
        _products(f, terms, adding=False)
        lines += ["", *f.definition()]
    return [*avr.FLASH_MACROS, *lines[1:]]


def multiply_add_pairs() -> list[str]:
    """Products in the NTT domain (FIPS 203, algorithm 12), added to a sum. Gammas are in flash."""
    f = Function("kemgen_mlkem_multiply_add_pairs")
    gammas, pairs, spare = 16, 14, 19  # a pointer to flash has 3 bytes, and takes 4 registers
    f("mov", spare, pairs)
    _take_operands(f)
    f("movw", Z, gammas)
    f.set_rampz(gammas + 2)
    f("mov", 24, spare)
    _products(f, 1, adding=True)
    return [*avr.FLASH_MACROS, *f.definition()]


def _pack(f: Function, d: int, value: Callable[[], Sequence[int]]) -> None:
    """Writes to X a polynomial of `value`s, each d clean bits, which it reads through Y."""
    pending, group = 9, 8 // gcd(d, 8)
    f("movw", X, FIRST)
    f("movw", Y, SECOND)
    with f.times(24, N // group):
        for index in range(group):
            shift, (low, high) = index * d % 8, value()
            window = [low, high]
            if shift:
                window = [pending, *_B]
                f("ldi", 25, str(1 << shift))
                f("mul", low, 25)
                f("or", pending, 0)
                f("mov", _B[0], 1)
                if d > 8:
                    f("mul", high, 25)
                    f("or", _B[0], 0)
                    f("mov", _B[1], 1)
            whole, rest = divmod(shift + d, 8)
            f.store(window[:whole], X)
            if rest and window[whole] != pending:
                f("mov", pending, window[whole])


def _set_factor(f: Function, value: int) -> None:
    f.set(Z, value * 2**16 % Q)
    f("movw", _FACTOR[0], Z)


def _raise_if_negative(f: Function, t: Sequence[int]) -> None:
    f("mov", _B[0], t[1])
    f("lsl", _B[0])
    f("sbc", _B[0], _B[0])
    f("mov", _B[1], _B[0])
    f.chain("andi", "andi", _B, [str(Q & 0xFF), str(Q >> 8)])
    f.add(t, _B)


def _remainder(f: Function) -> Sequence[int]:
    """The next coefficient times the factor, in [0, q)."""
    f.load(_A, Y)
    t = _times(f, _A, _FACTOR)
    _raise_if_negative(f, t)
    return t


def encode12() -> list[str]:
    """ByteEncode_12 (FIPS 203, algorithm 5) of any coefficients, reduced modulo q."""
    f = Function("kemgen_mlkem_encode12")
    _begin(f)
    _set_factor(f, 1)
    _pack(f, 12, partial(_remainder, f))
    return f.definition()


def compress() -> list[str]:
    """ByteEncode_d(Compress_d(f)) (FIPS 203, section 4.2.1), for any coefficients.

    With r the remainder of 2^d x + (q - 1) / 2 by q, the rounded quotient is exactly
    (2^d x + (q - 1) / 2 - r) / q. Modulo 2^d, that is a product and no division.
    """
    lines = []
    for d in (1, 4, 5, 10, 11):
        f = Function(f"kemgen_mlkem_compress{d}")
        _begin(f)
        _set_factor(f, 2**d)
        _pack(f, d, partial(_compressed, f, d))
        lines += ["", *f.definition()]
    return lines[1:]


def _compressed(f: Function, d: int) -> Sequence[int]:
    r = _remainder(f)
    f.advance(r[0], Q // 2 - Q)
    _raise_if_negative(f, r)
    f.set(_A[0], Q // 2)
    f.subtract(_A, r)
    if d > 8:  # 1 / q is 1 - 13 * 256 modulo 2^16
        f("mul", _A[0], _HIGH_OF_Q)
        f("sub", _A[1], 0)
    f("andi", _A[d // 8], str((1 << d % 8) - 1))
    return _A


def decompress() -> list[str]:
    """Decompress_d(ByteDecode_d(in)) + 4 q (FIPS 203, section 4.2.1).

    With a value at the top of 16 bits, that is the rounded upper half of its product by q.
    """
    lines = []
    for d in (4, 5, 10, 11):
        f, group = Function(f"kemgen_mlkem_decompress{d}"), 8 // gcd(d, 8)
        f("clr", _ZERO)
        f.set(Z, Q)
        f("movw", _FACTOR[0], Z)
        f("movw", X, FIRST)
        f("movw", Z, SECOND)
        with f.times(24, N // group):
            for index in range(group):
                _field_at_top(f, index * d, d)
                _multiply(f, _PRODUCT, _A, _FACTOR)
                f("lsl", _PRODUCT[1])
                f.chain("adc", "adc", _PRODUCT[2:], [_ZERO, _ZERO])
                f.advance(_PRODUCT[2], NTT_BIAS)
                f.store(_PRODUCT[2:], X)
            f.advance(Z, group * d // 8)
        lines += ["", *f.definition()]
    return lines[1:]


def _field_at_top(f: Function, start: int, bits: int) -> None:
    """Load one d-bit value from the bytes at Z into the top bits of a."""
    first, last = start // 8, (start + bits - 1) // 8
    window = [_B[0], *_A][first - last - 1 :]
    f.load(window, Z, first)
    for _ in range(-(start + bits) % 8):
        f.add(window, window)
    f.chain("andi", "andi", _A, map(str, (2**16 - 2 ** (16 - bits)).to_bytes(2, "little")))
