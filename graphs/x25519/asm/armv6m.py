"""The inner loops of X25519's products on ARMv6-M. f25519.c has the rest, and the bounds."""

from kemgen.asm.armv6m import Function, at, group

from .field import LIMBS


def _columns(symbol: str, *, squaring: bool) -> list[str]:
    code = Function(symbol)
    out, a, b = "r0", "r1", "r1" if squaring else "r2"
    left, right, even, odd = "r3", "r4", "r5", "r6"

    def wanted(i: int, j: int) -> bool:
        return (i if squaring else -1) < j < LIMBS

    def add_to_even(product: str, i: int) -> None:
        for _ in range(1 + i % 2):
            code.op("adds", even, even, product)

    for k in range(0, 2 * LIMBS, 2):
        code.section(f"columns {k} and {k + 1}")
        code.op("movs", even, 0)
        code.op("movs", odd, 0)
        for i in range(LIMBS):
            j = k - i
            if wanted(i, j) or wanted(i, j + 1):
                code.op("ldr", left, at(a, 4 * i))
            if wanted(i, j + 1):
                if i == 0:  # otherwise the row before has left it
                    code.op("ldr", right, at(b, 4 * (j + 1)))
                code.op("muls", right, left, right)
                code.op("adds", odd, odd, right)
            if wanted(i, j):
                code.op("ldr", right, at(b, 4 * j))
                code.op("muls", left, right, left)
                add_to_even(left, i)
        if squaring:
            code.op("adds", even, even, even)
            code.op("adds", odd, odd, odd)
            code.op("ldr", left, at(a, 2 * k))
            code.op("muls", left, left, left)
            add_to_even(left, k // 2)
        code.op("stmia", f"{out}!", group([even, odd]))
    return code.finish()


def columns() -> list[str]:
    """The columns of a product of half limbs, and of a square.

    Two are summed at a time. MULS overwrites an operand, and each operand loaded is used exactly
    twice, so a product takes one load and no move.
    """
    return [
        *_columns("kemgen_f25519_columns", squaring=False),
        "",
        *_columns("kemgen_f25519_columns_of_square", squaring=True),
    ]
