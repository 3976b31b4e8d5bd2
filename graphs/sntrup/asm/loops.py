"""The inner loops of sntrup761, for Xtensa, whose conditional move, minimum and maximum they need.

Each computes the very values that its C twin does.
"""

from kemgen.asm.routine import BYTE, HALF, WORD
from kemgen.asm.xtensa.routine import XtensaRoutine

Q = 4591
BLOCK = 6  # the coefficients in one turn, which is as many as Xtensa's LOOP can span


def eliminate(code: XtensaRoutine) -> None:
    """One division step on the cofactors, and the next step's term. See kemgen_sntrup.h.

    a and b are fractions of 2^32, so their multiples wrap around as residues do. They err upwards,
    by far less than 1 / q in all, so the high word of the product by q is the residue itself.
    """
    v, r, series, blocks, step = code.arguments("v", "r", "series", "blocks", "step")
    a, b, swap = (
        code.load(step, WORD * n, WORD, name) for n, name in enumerate(("a", "b", "swap"))
    )
    q, total = code.constant(Q, "q"), code.constant(0, "sum")
    with code.loop(blocks):
        for i in range(BLOCK):
            x = code.load(r, HALF * i, HALF, f"r[{i}]")
            y = code.load(v, HALF * (i + 1), HALF, f"v[{i + 1}]")
            result = code.multiply_high(code.add(code.multiply(x, a), code.multiply(y, b)), q)
            code.replace_if(swap, y, x)
            code.store(y, v, HALF * i, HALF)
            code.store(result, r, HALF * i, HALF)
            code.accumulate(total, code.multiply(result, code.load(series, i, BYTE)))
        for pointer, size in ((v, HALF), (r, HALF), (series, BYTE)):
            code.advance(pointer, size * BLOCK)
    code.give(total)


def exchange(code: XtensaRoutine) -> None:
    """Puts the lesser of low[i] and low[i + distance] first, for `count` i, `stride` apart."""
    low, distance, stride, count = code.arguments("low", "distance", "stride", "count")
    high = code.shift_add(distance, 2, low, "high")
    step = code.shift_add(stride, 2, code.constant(0), "step")
    with code.loop(count):
        x, y = code.load(low, 0, WORD, "x"), code.load(high, 0, WORD, "y")
        for value, pointer in zip(code.in_order(x, y), (low, high), strict=True):
            code.store(value, pointer, 0, WORD)
            code.accumulate(pointer, step)
