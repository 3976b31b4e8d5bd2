"""Products modulo 2^255 - 19 on AVR.

Limbs of 26 bits would waste a third of each MUL. So operands are packed into 32 bytes, multiplied,
and unpacked again.
"""

from collections.abc import Sequence
from itertools import accumulate

from kemgen.asm.avr import FIRST, SECOND, THIRD, Function, X, Y, Z, registers

from .field import A24, LIMBS, WIDTHS

_BYTES, _STRIP_BYTES = 32, 8
_POSITIONS = list(accumulate(WIDTHS, initial=0))

# The frame, from Y.
_PRODUCT = 1
_LEFT = _PRODUCT + 2 * _BYTES
_RIGHT = _LEFT + _BYTES
_FRAME_BYTES = 4 * _BYTES

_ZERO, _SPARE, _COUNTER = 21, 22, 23
_FIRST_OPERAND, _SECOND_OPERAND = 2, 4


def _begin(name: str) -> Function:
    f = Function(name, _FRAME_BYTES)
    f("movw", _FIRST_OPERAND, SECOND)
    f("movw", _SECOND_OPERAND, THIRD)
    f("clr", _ZERO)
    return f


def _point(f: Function, pointer: int, offset: int) -> None:
    f("movw", pointer, Y)
    f.advance(pointer, offset)


def _pack(f: Function, operand: int, to: int) -> None:
    """Adding 2 p makes every loose limb positive. With the last one's excess moved to the first,
    their sum is under 2^256."""
    window, pending = registers(16, 5), registers(10, 2)

    def load(limb: int) -> None:
        twice_p = 2 * (2 ** WIDTHS[limb] - (19 if limb == 0 else 1))
        f.load(window[:4], Z, 4 * limb)
        f.chain("subi", "sbci", window[:4], map(str, (-twice_p).to_bytes(4, "little", signed=True)))

    f.note("pack an operand")
    f("movw", Z, operand)
    _point(f, X, to)
    load(LIMBS - 1)
    f("lsr", window[3])
    f("ldi", _SPARE, "19")
    f("mul", window[3], _SPARE)
    f("movw", pending[0], 0)
    for limb in range(LIMBS):
        load(limb)
        if limb == LIMBS - 1:
            f("andi", window[3], "1")
        f("clr", window[4])
        for _ in range(_POSITIONS[limb] % 8):
            f.add(window, window)
        f.add(window, [*pending, _ZERO, _ZERO, _ZERO])
        whole = (_POSITIONS[limb + 1] + (limb == LIMBS - 1)) // 8 - _POSITIONS[limb] // 8
        f.store(window[:whole], X)
        f.chain("mov", "mov", pending, [*window[whole:], _ZERO][:2])


def _add_strip(f: Function, strip: Sequence[int]) -> None:
    """Adds the strip times the bytes at Z to the 32 at Y, a column at a time."""
    recent, total = registers(10, _STRIP_BYTES), registers(18, 3)
    for register in total:
        f("clr", register)
    for column in range(_BYTES + len(strip)):
        if column < _BYTES:
            f.load([recent[column % _STRIP_BYTES]], Z, column)
            f.load([0], Y, _PRODUCT + column)
            f.add(total[:2], [0, _ZERO])  # what a column leaves is under 2^12
        for index, register in enumerate(strip):
            if 0 <= column - index < _BYTES:
                f("mul", register, recent[(column - index) % _STRIP_BYTES])
                f.add(total, [0, 1, _ZERO])
        f.store(total[:1], Y, _PRODUCT + column)
        f("clr", total[0])
        total = [*total[1:], total[0]]


def _clear(f: Function, offset: int) -> None:
    f.store([_ZERO] * _BYTES, Y, offset)


def _multiply(f: Function, right: int) -> None:
    strip = registers(2, _STRIP_BYTES)
    f.note("the product, eight bytes of one operand at a time")
    _clear(f, _PRODUCT)
    _point(f, X, _LEFT)
    _point(f, Z, right)
    with f.times(_COUNTER, _BYTES // _STRIP_BYTES):
        f.load(strip, X)
        _add_strip(f, strip)
        f.advance(Y, _STRIP_BYTES)
    f.advance(Y, -_BYTES)


def _reduce(f: Function, high_bytes: int) -> None:
    """Leaves tight limbs at the first argument: each field, signed, plus the sign of the last."""
    carry, byte, limb, sign = 10, 11, registers(16, 4), 20
    f.note("2^256 is 38")
    _point(f, X, _PRODUCT + _BYTES)
    f("ldi", _SPARE, "38")
    f("clr", carry)
    for index in range(_BYTES):
        if index < high_bytes:
            f.load([byte], X)
        f("mul", byte if index < high_bytes else _ZERO, _SPARE)
        f.load([byte], Y, _PRODUCT + index)
        f.add([0, 1], [byte, _ZERO])
        f.add([0, 1], [carry, _ZERO])
        f.store([0], Y, _PRODUCT + index)
        f("mov", carry, 1)

    f.note("unpack; bit 255 and up, and the last limb's sign, count 19 times")
    f("movw", X, FIRST)
    for add_top_bit in (carry, _ZERO):
        f("lsl", 0)
        f("adc", carry, add_top_bit)
    f("ldi", _SPARE, "19")
    f("mul", carry, _SPARE)
    for number in range(LIMBS):
        start, shift = divmod(_POSITIONS[number], 8)
        top = 1 << (WIDTHS[number] - 25)
        f.load(limb, Y, _PRODUCT + start)
        for _ in range(shift):
            f("lsr", limb[3])
            for register in limb[2::-1]:
                f("ror", register)
        f("andi", limb[3], str(2 * top - 1))
        f("mov", _SPARE, limb[3])
        f("andi", _SPARE, str(top))
        f("sub", limb[3], _SPARE)
        f("sub", limb[3], _SPARE)
        f.add(limb, [sign, _ZERO, _ZERO, _ZERO] if number else [0, 1, _ZERO, _ZERO])
        f.store(limb, X)
        f("mov", sign, _SPARE)
        if top == 2:
            f("lsr", sign)


def multiply() -> list[str]:
    """A product modulo 2^255 - 19, by bytes. No carry is a branch."""
    f = _begin("kemgen_f25519_multiply")
    _pack(f, _FIRST_OPERAND, _LEFT)
    _pack(f, _SECOND_OPERAND, _RIGHT)
    _multiply(f, _RIGHT)
    _reduce(f, _BYTES)
    return f.definition()


def square() -> list[str]:
    """A square modulo 2^255 - 19, by bytes. No carry is a branch."""
    f = _begin("kemgen_f25519_square")
    _pack(f, _FIRST_OPERAND, _LEFT)
    _multiply(f, _LEFT)
    _reduce(f, _BYTES)
    return f.definition()


def scale_add() -> list[str]:
    """121665 a + b modulo 2^255 - 19, by bytes. No carry is a branch."""
    f = _begin("kemgen_f25519_scale_add")
    strip = registers(2, 3)
    _pack(f, _FIRST_OPERAND, _LEFT)
    _pack(f, _SECOND_OPERAND, _PRODUCT)
    for register, byte in zip(strip, A24.to_bytes(len(strip), "little"), strict=True):
        f("ldi", _SPARE, str(byte))
        f("mov", register, _SPARE)
    _point(f, Z, _LEFT)
    _add_strip(f, strip)
    _reduce(f, len(strip))
    return f.definition()
