"""An AVR on simavr, and a transport for the firmware that runs on it."""

import ctypes
import re
import struct
import threading
import weakref
from collections.abc import Callable
from ctypes import POINTER, c_char, c_char_p, c_uint8, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from functools import cache
from pathlib import Path

from kemgen.errors import CheckError, StackOverflow, ToolError
from kemgen.targets.description import Target
from kemgen.targets.simulator.guard import Guard
from kemgen.targets.simulator.native import native_library
from kemgen.targets.toolchain import avr
from kemgen.targets.toolchain.image import read_image

INSTALL = "sudo apt-get install simavr libsimavr-dev"

_SLICE_CYCLES = 10**7  # C code runs this long at a time, so that Ctrl-C is noticed
_PATIENCE_CYCLES = 2**32  # beyond this, the firmware's cycle counter would wrap
STACK_POINTER = 0x5D
ARGUMENT_REGISTERS = range(8, 26)

# simavr keeps state of its own while it makes or frees a chip.
_MAKING = threading.Lock()


class _Stop(IntEnum):
    RUNNING, WANTS_INPUT, WROTE_LINE, AT_BREAKPOINT, AT_RESET, STACK_OVERFLOW, FAULT = range(7)


class _Shared(ctypes.Structure):
    _fields_ = (
        ("cycles", c_uint64),
        ("instructions", c_uint64),
        ("data", c_void_p),
        ("input", c_char_p),
        ("guard", c_void_p),
        ("input_length", c_uint32),
        ("output_length", c_uint32),
        ("pc", c_uint32),
        ("breakpoint", c_uint32),
        ("stack_limit", c_uint32),
        ("lowest_sp", c_uint32),
        ("output", c_uint8 * 4096),
        ("fault", c_char * 160),
    )


@cache
def library() -> ctypes.CDLL:
    try:
        loaded = native_library("simavr", "simavr.c", ("-lsimavr",))
    except ToolError as error:
        if not re.search(r"simavr/sim_avr\.h|-lsimavr", str(error)):
            raise
        raise ToolError(f"simavr's library was not found. Install it: {INSTALL}") from error
    loaded.chip_open.restype = POINTER(_Shared)
    return loaded


class Chip:
    def __init__(self, target: Target, image: Path, ram_end: int) -> None:
        self._target, self._image = target, image
        memories, name = avr.read_memories(image), target.name.encode()
        with _MAKING:
            self._handle = library().chip_open(
                name, target.clock_hz, memories.flash, len(memories.flash), ram_end
            )
        if not self._handle:
            raise ToolError(f"simavr cannot make an {target.chip} with this program.")
        self.close = weakref.finalize(self, library().chip_close, self._handle)
        self.state: _Shared = self._handle.contents
        self.state.stack_limit, self.state.lowest_sp = memories.data_end, ram_end
        self.write(STACK_POINTER, ram_end.to_bytes(2, "little"))

    def read(self, address: int, size: int) -> bytes:
        return ctypes.string_at(self.state.data + address, size)

    def write(self, address: int, data: bytes) -> None:
        ctypes.memmove(self.state.data + address, data, len(data))

    def run(self, limit_cycles: int) -> _Stop:
        """Run until the chip stops, and return the reason. A fault raises a CheckError."""
        end, stop = self.state.cycles + limit_cycles, _Stop.RUNNING
        while stop is _Stop.RUNNING and self.state.cycles < end:
            stop = _Stop(library().chip_run(self._handle, min(_SLICE_CYCLES, limit_cycles)))
        if stop is _Stop.RUNNING:
            raise self.failure(f"gave no answer in {limit_cycles:,} cycles")
        if stop is _Stop.STACK_OVERFLOW:
            excess = self.state.stack_limit - self.state.lowest_sp - 1
            raise self.failure(
                f"had a stack overflow, {excess:,} bytes into its data", StackOverflow
            )
        if stop is _Stop.FAULT:
            said = re.sub(r"\x1b\[\d+m", "", self.state.fault.decode(errors="replace"))
            raise self.failure(f"crashed (simavr: {said.strip()})")
        return stop

    def failure(self, what: str, kind: type[CheckError] = CheckError) -> CheckError:
        place = read_image(self._image).describe(self.state.pc)
        return kind(f"the simulated {self._target.chip} {what}, at {place}.")


class SimavrBoard:
    """A transport whose firmware runs only during `receive`."""

    def __init__(self, target: Target, image: Path) -> None:
        self._chip = Chip(target, image, avr.RAM_START + target.ram_bytes - 1)
        self._unsent = b""
        self.read = self._chip.read
        self.ram = range(avr.RAM_START, avr.RAM_START + target.ram_bytes)
        self.stack = range(self._chip.state.stack_limit, self.ram.stop)
        self._guard: Guard | None = None
        self._on_call: Callable[[int, int], None] | None = None

    def watch(self, function: int, on_call: Callable[[int, int], None]) -> None:
        """`on_call` is given the first two arguments, of 16 bits each, of every call."""
        self._chip.state.breakpoint, self._on_call = function, on_call

    @property
    def guard(self) -> Guard | None:
        return self._guard

    @guard.setter
    def guard(self, guard: Guard | None) -> None:
        self._guard, self._chip.state.guard = guard, guard and ctypes.addressof(guard)

    def send(self, line: str) -> None:
        self._unsent += f"{line}\n".encode()

    def receive(self) -> str:
        state, line = self._chip.state, b""
        while not line.endswith(b"\n"):
            state.input, state.input_length = self._unsent, len(self._unsent)
            stop = self._chip.run(_PATIENCE_CYCLES)
            if stop is _Stop.WANTS_INPUT:
                raise self._chip.failure("waits for input, and has no answer")
            if stop is _Stop.AT_RESET:
                raise self._chip.failure("jumped to address 0")
            if stop is _Stop.AT_BREAKPOINT and self._on_call:
                second, first = struct.unpack("<2H", self.read(ARGUMENT_REGISTERS.stop - 4, 4))
                self._on_call(first, second)
            self._unsent = self._unsent[len(self._unsent) - state.input_length :]
            line += bytes(state.output)[: state.output_length]
            state.output_length = 0
        return line.decode(errors="replace").rstrip("\r\n")

    def close(self) -> None:
        self._chip.close()
