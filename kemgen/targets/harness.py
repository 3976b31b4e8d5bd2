"""Calls single functions on one simulated core, to test and time kernels without firmware."""

from dataclasses import dataclass

from kemgen.errors import CheckError, InputError
from kemgen.targets.description import Target
from kemgen.targets.simulator.memory import Memory
from kemgen.targets.simulator.parts import processor_for
from kemgen.targets.simulator.processor import Stop
from kemgen.targets.toolchain import Program
from kemgen.targets.toolchain.find import cross_toolchain
from kemgen.targets.toolchain.image import read_image

_STACK = range(0x3B00_0000, 0x3B04_0000)
_HEAP = range(0x3C00_0000, 0x3D00_0000)
_ALIGNMENT = 16


@dataclass(frozen=True)
class Call:
    result: int  # the low 32 bits, unsigned
    cycles: int  # the call and the return included
    instructions: int
    stack_bytes: int  # how far the stack pointer went down


class Harness:
    def __init__(self, target: Target, program: Program, limit_cycles: int = 10**9) -> None:
        if not target.isa.processor:
            raise InputError(f"the target {target.name} has no simulator that a Harness can use.")
        self.image = read_image(cross_toolchain(target).build(program, library=True))
        self._memory = Memory(self.image, extra_ram=(_STACK, _HEAP))
        self._processor = processor_for(target, self.image, self._memory)
        self._limit_cycles = limit_cycles
        self._free = _HEAP.start

    def allocate(self, data: bytes, misalign: int = 0) -> int:
        """Copy `data` to the chip, `misalign` bytes past a multiple of 16. Return its address."""
        address = self._free + -self._free % _ALIGNMENT + misalign
        if address + len(data) > _HEAP.stop:
            raise InputError(f"the harness has only {len(_HEAP):,} bytes to allocate.")
        self.write(address, data)
        self._free = address + len(data)
        return address

    def read(self, address: int, size: int) -> bytes:
        return self._memory.read(address, size)

    def write(self, address: int, data: bytes) -> None:
        self._memory.write(address, data)

    def call(self, symbol: str, *arguments: int) -> Call:
        thread = self._processor.start(self.image.address(symbol), arguments, _STACK, core=0)
        cycles = instructions = 0
        while cycles < self._limit_cycles:
            stretch = thread.run(self._limit_cycles - cycles)
            cycles += stretch.cycles
            instructions += stretch.instructions
            if stretch.stop is Stop.RETURN:
                return Call(thread.result(), cycles, instructions, thread.stack_bytes())
            if stretch.stop is Stop.CLOCK:
                thread.answer(cycles)
            elif stretch.stop is Stop.SERVICE:
                raise CheckError(f"{symbol} calls {thread.service()}, but a harness has no RTOS.")
        raise CheckError(
            f"{symbol} has not returned after {self._limit_cycles:,} cycles; "
            f"it is at {thread.place()}."
        )
