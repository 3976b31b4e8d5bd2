"""The AVR back end. Kernels name their own registers, and no order of instructions is faster."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from kemgen.asm.code import Machine
from kemgen.asm.listing import exported

# Nothing is ordered or allocated, so the catalog needs to know nothing of the core.
MACHINE = Machine((), (), "", "", "", "", stall_cycles={})

X, Y, Z = 26, 28, 30
POINTERS = {X: "X", Y: "Y", Z: "Z"}
FIRST, SECOND, THIRD, FOURTH, FIFTH = range(24, 14, -2)  # where 16-bit arguments arrive
MAX_DISPLACEMENT = 63
FLASH_MACROS = ('#include "kemgen_avr_flash.h"', "")  # opens a file that reads a table

_CALL_SAVED = (*range(2, 18), Y, Y + 1)
_BRANCH_REACH_WORDS = 63
_SPL, _SPH, _SREG = "0x3d", "0x3e", "0x3f"

Operand = int | str  # a register by its number, or any other operand as text


def registers(first: int, count: int) -> list[int]:
    return list(range(first, first + count))


class Function:
    """Saves the registers that its body names, and gives it `frame_bytes` from Y + 1 on."""

    def __init__(self, name: str, frame_bytes: int = 0) -> None:
        self._name, self._frame_bytes = name, frame_bytes
        self._body: list[str] = []
        self._named = {Y, Y + 1} if frame_bytes else set()
        self._words = self._labels = 0

    def __call__(self, opcode: str, *operands: Operand) -> None:
        numbers = [operand for operand in operands if isinstance(operand, int)]
        self._named |= {*numbers, *(n + 1 for n in numbers if opcode == "movw")}
        self._body.append(_line(opcode, *operands))
        self._words += 1

    def note(self, text: str) -> None:
        self._body += ["", f"    /* {text} */"]

    def label(self) -> str:
        self._labels += 1
        name = f".L{self._name}_{self._labels}"
        self._body.append(f"{name}:")
        return name

    @contextmanager
    def repeat(self) -> Iterator[None]:
        """The body runs again until its last instruction sets the zero flag."""
        start, words = self.label(), self._words
        yield
        if self._words - words < _BRANCH_REACH_WORDS:
            self("brne", start)
        else:
            self("breq", ".+2")
            self("rjmp", start)

    @contextmanager
    def times(self, counter: int, count: int) -> Iterator[None]:
        self("ldi", counter, str(count % 256))
        with self.repeat():
            yield
            self("dec", counter)

    def chain(self, first: str, rest: str, to: Sequence[int], by: Iterable[Operand]) -> None:
        """An operation on a number of several bytes, with its carry."""
        for index, pair in enumerate(zip(to, by, strict=True)):
            self(rest if index else first, *pair)

    def add(self, to: Sequence[int], by: Iterable[int]) -> None:
        self.chain("add", "adc", to, by)

    def subtract(self, to: Sequence[int], by: Iterable[int]) -> None:
        self.chain("sub", "sbc", to, by)

    def advance(self, pair: int, amount: int) -> None:
        """Add a constant to a pair of registers, which must be r16 or above."""
        if amount:
            self.chain("subi", "sbci", registers(pair, 2), _halves(-amount))

    def set(self, pair: int, value: int | str) -> None:
        halves = _halves(value) if isinstance(value, int) else (f"lo8({value})", f"hi8({value})")
        self.chain("ldi", "ldi", registers(pair, 2), halves)

    def set_rampz(self, register: int) -> None:
        """Sets the top byte of the flash address that `read_flash` reads from."""
        self._body.append(f"    SET_RAMPZ(r{register})")
        self._words += 1

    def read_flash(self, to: Iterable[int]) -> None:
        """Reads from RAMPZ and Z, and moves both past what was read."""
        for register in to:
            self._named.add(register)
            self._body.append(f"    READ_FLASH(r{register})")
            self._words += 1

    def point_at_table(self, pair: int, name: str) -> None:
        """Puts a table's address in RAMPZ and in a pair from r16 up."""
        self("ldi", pair, f"hh8({name})")
        self.set_rampz(pair)
        self.set(pair, name)

    def load(self, to: Iterable[int], pointer: int, offset: int | None = None) -> None:
        """Load bytes at a displacement from a pointer, or if none is given, advance the pointer."""
        for index, register in enumerate(to):
            self("ld" if offset is None else "ldd", register, _address(pointer, offset, index))

    def store(self, source: Iterable[int], pointer: int, offset: int | None = None) -> None:
        for index, register in enumerate(source):
            self("st" if offset is None else "std", _address(pointer, offset, index), register)

    def definition(self) -> list[str]:
        saved = [register for register in _CALL_SAVED if register in self._named]
        lines = [
            *(_line("push", register) for register in saved),
            *self._move_stack(-self._frame_bytes),
            *self._body,
            "",
            *self._move_stack(self._frame_bytes),
            *(_line("pop", register) for register in reversed(saved)),
            _line("clr", 1),
            _line("ret"),
        ]
        return [
            f'    .section .text.{self._name}, "ax", @progbits',
            *exported(self._name, lines),
        ]

    @staticmethod
    def _move_stack(amount: int) -> list[str]:
        """Set the stack pointer, with interrupts off between the writes of its two bytes.

        SREG takes effect one instruction late, so it is restored before the second write.
        """
        low, high = _halves(-amount)
        steps: list[tuple[str, *tuple[Operand, ...]]] = [
            ("in", Y, _SPL),
            ("in", Y + 1, _SPH),
            ("subi", Y, low),
            ("sbci", Y + 1, high),
            ("in", 0, _SREG),
            ("cli",),
            ("out", _SPH, Y + 1),
            ("out", _SREG, 0),
            ("out", _SPL, Y),
        ]
        return [_line(*step) for step in steps] if amount else []


def table(name: str, content: bytes) -> list[str]:
    """Bytes in flash, at any address."""
    rows = (content[start : start + 12] for start in range(0, len(content), 12))
    return [
        *FLASH_MACROS,
        f'    .section .progmem.data.{name}, "a", @progbits',
        f"{name}:",
        *(f"    .byte   {', '.join(f'{byte:#04x}' for byte in row)}" for row in rows),
        "",
    ]


def _halves(value: int) -> tuple[str, str]:
    return str(value & 0xFF), str(value >> 8 & 0xFF)


def _address(pointer: int, offset: int | None, index: int) -> str:
    if offset is None:
        return f"{POINTERS[pointer]}+"
    assert pointer != X and 0 <= offset + index <= MAX_DISPLACEMENT
    return f"{POINTERS[pointer]}+{offset + index}"


def _line(opcode: str, *operands: Operand) -> str:
    shown = (f"r{operand}" if isinstance(operand, int) else operand for operand in operands)
    return f"    {opcode:<7} {', '.join(shown)}".rstrip()
