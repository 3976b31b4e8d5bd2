"""The NTT and its inverse for ARMv6-M, by the method of ntt.py.

Four words of two coefficients each, a twiddle, -q, a pointer and a scratch word fill the low
registers. So at most two layers are merged, and a pair is split only while it is multiplied.
"""

from collections.abc import Sequence

from kemgen.asm.armv6m import HIGH, LOW, Cursor, Function, at, group

from .armv6m_field import MINUS_Q, join, negated, split, times_centred
from .field import POLYNOMIAL_BYTES, Q, R, factor, twice
from .ntt import ZETA, forward_row, inverse_row

X = LOW[:4]
SCRATCH, TWIDDLE, MODULUS, POINTER = LOW[4:]
TWIDDLES, (TABLE_END, END, TABLE) = HIGH[:3], HIGH[3:]
WORD = 4


def _begin(symbol: str) -> Function:
    code = Function(symbol, saved_high=4)
    code.op("mov", POINTER, "r0")
    code.constant(MODULUS, MINUS_Q, "-q")
    return code


def _set(code: Function, high: str, value: int | str, note: str = "") -> None:
    code.constant(SCRATCH, value, note)
    code.op("mov", high, SCRATCH)


def _end_after(code: Function, distance: int) -> None:
    code.constant(SCRATCH, distance)
    code.op("add", SCRATCH, POINTER)
    code.op("mov", END, SCRATCH)


def _table(code: Function, name: str, rows: Sequence[Sequence[int]]) -> str:
    return code.table(name, [[negated(twiddle) for twiddle in row] for row in rows])


def _product(code: Function, result: str, pair: str) -> None:
    split(code, pair, SCRATCH)
    for half in (SCRATCH, pair):
        times_centred(code, half, TWIDDLE, MODULUS)
    join(code, result, SCRATCH, pair)


def _butterfly(code: Function, a: str, b: str) -> None:
    _product(code, SCRATCH, b)
    code.op("subs", b, a, SCRATCH)
    code.op("adds", a, a, SCRATCH)


def _four_words(code: Function, stride: int, step: int, *, nearest_first: bool) -> None:
    """Two layers on words `stride` bytes apart. The pointer then moves on by `step`."""
    cursor = Cursor(code, POINTER)
    if stride == WORD:
        cursor.transfer("ldm", X, 0)
    else:
        for n in range(4):
            code.op("ldr", X[n], cursor.address(n * stride))
    a, b, c, d = (X[0], X[2], X[1], X[3]) if nearest_first else X
    for twiddle, pairs in zip(TWIDDLES, ([(a, c), (b, d)], [(a, b)], [(c, d)]), strict=True):
        code.op("mov", TWIDDLE, twiddle)
        for pair in pairs:
            _butterfly(code, *pair)
    if stride == WORD:
        cursor.transfer("stm", X, 0)
    else:
        for n in sorted(range(4), key=lambda n: not cursor.reaches(n * stride)):
            code.op("str", X[n], cursor.address(n * stride))
    cursor.move_to(step)


def _two_layers(code: Function, words_apart: int, *, inverse: bool = False) -> None:
    """Emit a pass of two layers.

    In the forward NTT, the words of a block share their twiddles. In the inverse, the words at one
    position of every block do.
    """
    stride, blocks = WORD * words_apart, 32 // words_apart
    if inverse:
        rows = [inverse_row(position, words_apart, 2) for position in range(words_apart)]
        count, step, row_step = blocks, 4 * stride, WORD
    else:
        rows = [forward_row(block, 2) for block in range(blocks, 2 * blocks)]
        count, step, row_step = words_apart, WORD if words_apart > 1 else 4 * WORD, 4 * stride

    code.section(f"len = {2 * words_apart} and {4 * words_apart}")
    table = _table(code, f"len{2 * words_apart}", rows)
    _set(code, TABLE, table)
    _set(code, TABLE_END, f"{table} + {3 * WORD * len(rows)}")
    with code.until_equal():
        code.op("mov", SCRATCH, TABLE)
        code.op("ldm", f"{SCRATCH}!", group(X[:3]), note="twiddles")
        code.op("mov", TABLE, SCRATCH)
        for high, low in zip(TWIDDLES, X, strict=False):
            code.op("mov", high, low)
        if count == 1:
            _four_words(code, stride, step, nearest_first=inverse)
        else:
            _end_after(code, count * step)
            with code.until_equal():
                _four_words(code, stride, step, nearest_first=inverse)
                code.op("cmp", POINTER, END)
        code.advance(POINTER, row_step - count * step)
        code.op("cmp", TABLE, TABLE_END)
    code.advance(POINTER, -row_step * len(rows))


def _point_at_upper_half(code: Function, register: str) -> None:
    code.op("mov", register, POINTER)
    code.advance(register, POLYNOMIAL_BYTES // 2)
    code.op("mov", END, register)


def forward() -> list[str]:
    """f = NTT(f), with the layers merged as 1 + 2 + 2 + 2.

    Seven layers move [4 q - 3, 5 q] to at most [1665, 28293], so no value is ever negative, no
    half of a pair overflows, and nothing needs reducing.
    """
    code = _begin("kemgen_mlkem_ntt")
    code.section("len = 128")
    a, b, upper = X[:3]
    _point_at_upper_half(code, upper)
    code.constant(TWIDDLE, negated(forward_row(1, 1)[0]), "twiddle")
    with code.until_equal():
        for _ in range(2):
            code.op("ldr", a, at(POINTER))
            code.op("ldr", b, at(upper))
            _butterfly(code, a, b)
            code.op("stm", f"{POINTER}!", group([a]))
            code.op("stm", f"{upper}!", group([b]))
        code.op("cmp", POINTER, END)
    code.advance(POINTER, -POLYNOMIAL_BYTES // 2)
    for words_apart in (16, 4, 1):
        _two_layers(code, words_apart)
    return code.finish()


def _first_inverse_layers(code: Function) -> None:
    """Three of the four twiddles are 1. The offsets keep differences from being negative."""
    code.section("len = 2 and 4")
    two_q, four_q, ten_q = TWIDDLES
    _set(code, two_q, twice(2 * Q), "2 q")
    _set(code, four_q, twice(4 * Q), "4 q")
    _set(code, ten_q, twice(10 * Q), "10 q")
    code.constant(TWIDDLE, negated(inverse_row(0, 1, 2)[2]), "twiddle")
    _end_after(code, POLYNOMIAL_BYTES)
    with code.until_equal():
        cursor = Cursor(code, POINTER)
        cursor.transfer("ldm", X, 0)
        code.op("adds", SCRATCH, X[0], X[1])
        code.op("subs", X[1], X[0], X[1])
        code.op("adds", X[0], X[2], X[3])
        code.op("subs", X[3], X[2], X[3])
        code.op("subs", X[2], SCRATCH, X[0])
        code.op("adds", X[0], SCRATCH, X[0], note="[0, 16 q)")
        code.op("add", X[0], two_q, note="[2 q, 18 q)")
        code.op("add", X[2], ten_q, note="(2 q, 18 q)")
        code.op("add", X[1], ten_q, note="(6 q, 14 q)")
        code.op("add", X[3], four_q, note="(0, 8 q)")
        _butterfly(code, X[1], X[3])
        cursor.transfer("stm", X, 0)
        code.op("cmp", POINTER, END)
    code.advance(POINTER, -POLYNOMIAL_BYTES)

    code.section("Reduce the words that more than three further layers would only add to")
    code.constant(TWIDDLE, negated(factor(1)), "1")
    with code.until_equal():
        for offset in (0, 2 * WORD):
            code.op("ldr", X[0], at(POINTER, offset))
            _product(code, X[0], X[0])
            code.op("add", X[0], four_q)
            code.op("str", X[0], at(POINTER, offset))
        code.advance(POINTER, POLYNOMIAL_BYTES // 2)
        code.op("cmp", POINTER, END)
    code.advance(POINTER, -POLYNOMIAL_BYTES)


def _last_inverse_layer(code: Function) -> None:
    code.section("len = 128, and the scaling")
    a, b, upper, table = X
    scales = [factor(R * pow(128 * ZETA**j, -1, Q)) for j in range(128)]
    rows = [[*inverse_row(j, 64, 1), scales[j], scales[j + 64]] for j in range(64)]
    code.constant(table, _table(code, "len128", rows))
    _set(code, TWIDDLES[0], twice(Q), "q")
    _point_at_upper_half(code, upper)
    with code.until_equal():
        code.op("ldr", a, at(POINTER))
        code.op("ldr", b, at(upper))
        code.op("ldm", f"{table}!", group([TWIDDLE]), note="twiddle")
        _butterfly(code, a, b)
        for pair, pointer in ((a, POINTER), (b, upper)):
            code.op("ldm", f"{table}!", group([TWIDDLE]), note="scale")
            _product(code, pair, pair)
            code.op("add", pair, TWIDDLES[0])
            code.op("stm", f"{pointer}!", group([pair]))
        code.op("cmp", POINTER, END)


def inverse() -> list[str]:
    """f = R NTT^-1(f): a cyclic transform in 2 + 2 + 2 + 1 layers, then pair j by R zeta^-j / 128.

    The first pass takes [0, 4 q) to [2 q, 18 q], and its odd words to [5 q, 15 q]. A layer moves
    a value by at most 1664, so three more leave [1666, 64914], which fits a half, and the odd
    words have room for all five. Of the even words, only 0, 2, 64 and 66 go through more than
    three before they are multiplied; those are reduced to 4 q +- 1664 first. The result is in
    (0, 2 q).
    """
    code = _begin("kemgen_mlkem_inverse_ntt")
    _first_inverse_layers(code)
    for words_apart in (4, 16):
        _two_layers(code, words_apart, inverse=True)
    _last_inverse_layer(code)
    return code.finish()
