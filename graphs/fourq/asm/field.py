"""FourQ's field, for cores with a high multiply and no carry flag. See kemgen_fourq_field.h."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import combinations_with_replacement, pairwise, product

from kemgen.asm.code import Value
from kemgen.asm.routine import WORD, Routine

STARTS = (0, 26, 51, 77, 102, 127)
WIDTHS = tuple(stop - start for start, stop in pairwise(STARTS))
LIMBS = len(WIDTHS)
ENTRIES = 8

_SCALE = 3  # of both factors, so that the high word of their product counts units of 2^26
_UNIT = 32 - 2 * _SCALE
_BIAS = 40

Limbs = list[Value]


def _load(code: Routine, element: Value, part: int) -> Limbs:
    return [code.load(element, WORD * (LIMBS * part + k), WORD) for k in range(LIMBS)]


def _each(operation: Callable[[Value, Value], Value], a: Limbs, b: Limbs) -> Limbs:
    return [operation(x, y) for x, y in zip(a, b, strict=True)]


def _plus_p(code: Routine, a: Limbs, times: int) -> Limbs:
    multiples = {width: code.constant(times * (2**width - 1)) for width in sorted(set(WIDTHS))}
    return [code.add(limb, multiples[width]) for limb, width in zip(a, WIDTHS, strict=True)]


def column_terms(*, square: bool) -> list[list[tuple[int, int, int]]]:
    """Each term's shift, and its two limbs. A square takes each pair of limbs once."""
    limbs = range(LIMBS)
    terms: list[list[tuple[int, int, int]]] = [[] for _ in limbs]
    for i, j in combinations_with_replacement(limbs, 2) if square else product(limbs, limbs):
        column = (i + j) % LIMBS
        shift = (STARTS[i] + STARTS[j] - STARTS[column]) % STARTS[-1] + (square and i != j)
        terms[column].append((shift, i, j))
    return terms


def _columns(code: Routine, times: Callable[[Value, Value], Value], a: Limbs, b: Limbs) -> Limbs:
    def total(column: list[tuple[int, int, int]]) -> Value:
        (least, i, j), *rest = sorted(column)
        value = times(a[i], b[j])
        for shift, i, j in rest:
            value = code.shift_add(times(a[i], b[j]), shift - least, value)
        return code.shift_left(value, least) if least else value

    return [total(column) for column in column_terms(square=a is b)]


def _product(code: Routine, a: Limbs, b: Limbs) -> Limbs:
    """Return the columns of a product, whose carries have not been propagated yet."""
    low = _columns(code, code.multiply, a, b)
    scaled = [code.shift_left(limb, _SCALE) for limb in a]
    other = scaled if a is b else [code.shift_left(limb, _SCALE) for limb in b]
    return [*low, *_columns(code, code.multiply_high, scaled, other)]


def _folded(code: Routine, columns: Limbs) -> Limbs:
    """Moves each column's units to the limb above."""
    low, high = columns[:LIMBS], columns[LIMBS:]
    rests = (code.subtract(low[k], code.shift_left(high[k], _UNIT)) for k in range(LIMBS))
    return [code.shift_add(high[k - 1], _UNIT - WIDTHS[k - 1], v) for k, v in enumerate(rests)]


def _carry(code: Routine, out: Value, part: int, t: Limbs, after: Sequence[Value] = ()) -> None:
    masks = {width: code.constant(2**width - 1) for width in sorted(set(WIDTHS))}
    for k, width in enumerate(WIDTHS):
        limb = code.add(
            code.bitwise("and", t[k], masks[width]), code.field(t[k - 1], WIDTHS[k - 1])
        )
        code.store(limb, out, WORD * (LIMBS * part + k), WORD, after)


def _sum(code: Routine, subtract: bool) -> None:
    out, a, b = code.arguments("out", "a", "b")
    for part in range(2):
        operation = code.subtract if subtract else code.add
        offsets = (WORD * (LIMBS * part + k) for k in range(LIMBS))
        t = [operation(code.load(a, at, WORD), code.load(b, at, WORD)) for at in offsets]
        _carry(code, out, part, _plus_p(code, t, 2) if subtract else t)


def _multiply(code: Routine) -> None:
    out, a, b = code.arguments("out", "a", "b")
    code.allow_spills(out, a, b)
    loaded: Limbs = []

    def both_parts(element: Value) -> Limbs:
        sums = []
        for k in range(LIMBS):
            loaded.extend(code.load(element, WORD * (LIMBS * part + k), WORD) for part in range(2))
            sums.append(code.add(loaded[-2], loaded[-1]))
        return sums

    mixed = _product(code, both_parts(a), both_parts(b))
    real, imaginary = (_product(code, _load(code, a, n), _load(code, b, n)) for n in range(2))
    mixed = _each(code.subtract, mixed, _each(code.add, real, imaginary))
    for part, columns in enumerate((_each(code.subtract, real, imaginary), mixed)):
        _carry(code, out, part, _plus_p(code, _folded(code, columns), _BIAS), loaded)


def _square(code: Routine) -> None:
    out, a = code.arguments("out", "a")
    code.allow_spills(out, a)
    first, second = _load(code, a, 0), _load(code, a, 1)
    mixed = _folded(code, _product(code, _each(code.add, first, first), second))
    x, y = _load(code, a, 0), _load(code, a, 1)
    _carry(code, out, 1, mixed, y)
    sums, differences = zip(
        *((code.add(p, q), code.subtract(p, q)) for p, q in zip(x, y, strict=True)), strict=True
    )
    real = _product(code, list(sums), _plus_p(code, list(differences), 2))
    _carry(code, out, 0, _folded(code, real), first)


def _real(code: Routine, names: Sequence[str]) -> None:
    out, *factors = code.arguments("out", *names)
    limbs = [_load(code, factor, 0) for factor in factors]
    _carry(code, out, 0, _folded(code, _product(code, limbs[0], limbs[-1])))


def _gather(code: Routine) -> None:
    out, table, at, words = code.arguments("out", "table", "masks", "words")
    masks = [code.load(at, WORD * entry, WORD) for entry in range(ENTRIES)]
    with code.loop(words):
        chosen = (
            code.bitwise("and", code.load(table, WORD * entry, WORD), mask)
            for entry, mask in enumerate(masks)
        )
        code.store(reduce(partial(code.bitwise, "or"), chosen), out, 0, WORD)
        code.advance(table, WORD * ENTRIES)
        code.advance(out, WORD)


_FUNCTIONS: dict[str, Callable[[Routine], None]] = {
    "add": partial(_sum, subtract=False),
    "subtract": partial(_sum, subtract=True),
    "multiply": _multiply,
    "square": _square,
    "real_multiply": partial(_real, names=("a", "b")),
    "real_square": partial(_real, names=("a",)),
    "gather": _gather,
}
VARIANTS = {f"_{name}": (number,) for number, name in enumerate(_FUNCTIONS)}


def field(code: Routine, function: int) -> None:
    """Arithmetic in GF((2^127 - 1)^2), with no carry between the words of a product.

    A column S is summed twice. Low products give L = S mod 2^32. High products of the limbs times
    8 give H, which is S / 2^26 less under 1 for each of at most 9 terms. So S - 2^26 H fits a word,
    and is L - 2^26 H there. It stays in its limb, and H goes to the next.

    In units of 2^26, H adds up to 6 s to that limb, where the factors are together s times as
    large as carried numbers. In a square s is 6. A product takes Karatsuba's differences of L and
    of H, which leaves limbs within 22 of zero, and narrow ones above -15, so it adds 40 p.
    """
    list(_FUNCTIONS.values())[function](code)
