"""sntrup761's inversion on AVR."""

from kemgen.asm.avr import FIFTH, FIRST, FOURTH, SECOND, THIRD, Function, X, Y, Z, registers

from .loops import BLOCK, Q

_ROUNDING = 8


def eliminate() -> list[str]:
    """The inner loop of the inversion in R/q: see kemgen_sntrup.h.

    Only the top half of the sum of fractions is made, and the six products below it each lose
    under one unit. Adding 8 leaves it too large by 2 to 9 units, and 14 would change the result.
    """
    a, b, total = registers(2, 4), registers(6, 4), registers(10, 4)
    zero, swap, count = 14, 15, 24
    x, y, top, q = (registers(first, 2) for first in (16, 18, 20, 22))
    f = Function("kemgen_sntrup_eliminate")
    f("movw", Z, FIFTH)
    f.load([*a, *b, swap], Z)
    f("movw", Y, FIRST)
    f("movw", Z, SECOND)
    f("movw", X, THIRD)
    f("ldi", count, str(BLOCK))
    f("mul", count, FOURTH)
    f("movw", count, 0)
    f.set(q[0], Q)
    for register in (*total, zero):
        f("clr", register)
    with f.repeat():
        f.load(x, Z, 0)
        f.load(y, Y, 2)
        f.set(top[0], _ROUNDING)
        for fraction, value in ((a, x), (b, y)):
            for j, byte in enumerate(value):
                f("mul", fraction[1 - j], byte)
                f.add(top, [1, zero])
                f("mul", fraction[2 - j], byte)
                f.add(top, [0, 1])
                f("mul", fraction[3 - j], byte)
                f("add", top[1], 0)

        f.note("v")
        f.chain("eor", "eor", x, y)
        f.chain("and", "and", x, [swap, swap])
        f.chain("eor", "eor", x, y)
        f.store(x, Y)

        f.note("r, the top half of a product by q")
        f("mul", top[0], q[0])
        f("mov", y[0], 1)
        f("mul", top[1], q[1])
        f("movw", x[0], 0)
        for j in range(2):
            f("mul", top[j], q[1 - j])
            f.add([y[0], *x], [0, 1, zero])
        f.store(x, Z)

        f.note("the sum")
        f.load(y[:1], X)
        for j, byte in enumerate(x):
            f("mul", byte, y[0])
            f.add(total[j:], [0, 1, zero, zero][: 4 - j])
        f("sbiw", count, "1")
    f("movw", 22, total[0])
    f("movw", 24, total[2])
    return f.definition()
