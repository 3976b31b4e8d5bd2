"""Calls single functions on a simulated AVR, as `harness` does on the 32-bit cores."""

from collections.abc import Sequence

from kemgen.errors import CheckError, InputError
from kemgen.targets.description import Target
from kemgen.targets.harness import Call
from kemgen.targets.simulator.simavr import ARGUMENT_REGISTERS, STACK_POINTER, Chip
from kemgen.targets.toolchain import Program, avr
from kemgen.targets.toolchain.image import read_image

_RETURN_ADDRESS_BYTES = 3
_CALL_CYCLES = 5
_CALL_SAVED = (*range(2, 18), 28, 29)


class AvrHarness:
    """The simulated chip has RAM at all 64 KB of its addresses.

    When the heap is full, allocation wraps round to its start, so only recent data stays valid.
    """

    _HEAP = range(0x4000, 0xE000)
    _RAM_END = 0xFEFF

    def __init__(self, target: Target, program: Program, limit_cycles: int = 10**9) -> None:
        path = avr.toolchain(target).build(program, library=True)
        self.image, self._limit_cycles = read_image(path), limit_cycles
        self._chip = Chip(target, path, self._RAM_END)
        self.read, self.write = self._chip.read, self._chip.write
        self._chip.run(limit_cycles)  # the start-up code, until it calls main at address 0
        self._chip.state.stack_limit = self._HEAP.stop
        self._free = self._HEAP.start

    def allocate(self, data: bytes, misalign: int = 0) -> int:
        if len(data) > len(self._HEAP) // 2:
            raise InputError(f"the harness has only {len(self._HEAP):,} bytes to allocate.")
        address = self._free + -self._free % 16 + misalign
        if address + len(data) > self._HEAP.stop:
            address = self._HEAP.start + misalign
        self.write(address, data)
        self._free = address + len(data)
        return address

    def call(
        self, symbol: str, *arguments: int, widths: Sequence[int] = (), returns: int = 2
    ) -> Call:
        """Arguments and the result have 2 bytes each, unless `widths` and `returns` differ."""
        self.write(0, bytes([0xA5, 0, *range(2, 32)]))
        register = ARGUMENT_REGISTERS.stop
        for value, width in zip(arguments, widths or [2] * len(arguments), strict=True):
            register -= width
            if register not in ARGUMENT_REGISTERS:
                raise InputError(f"{symbol} has more arguments than there are registers.")
            self.write(register, (value % 256**width).to_bytes(width, "little"))
        state, top = self._chip.state, self._RAM_END - _RETURN_ADDRESS_BYTES
        self.write(top + 1, bytes(_RETURN_ADDRESS_BYTES))
        self.write(STACK_POINTER, top.to_bytes(2, "little"))
        state.pc, state.lowest_sp = self.image.address(symbol), top
        cycles, instructions, before = state.cycles, state.instructions, self.read(0, 32)
        self._chip.run(self._limit_cycles)
        after = self.read(0, 32)
        if changed := [f"r{n}" for n in (1, *_CALL_SAVED) if before[n] != after[n]]:
            raise CheckError(f"{symbol} does not restore {', '.join(changed)}.")
        return Call(
            result=int.from_bytes(after[: ARGUMENT_REGISTERS.stop][-returns:], "little"),
            cycles=state.cycles - cycles + _CALL_CYCLES,
            instructions=state.instructions - instructions + 1,
            stack_bytes=self._RAM_END - state.lowest_sp,
        )
