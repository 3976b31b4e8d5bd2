"""The compiler for AVR: avr-gcc, with avr-libc's start-up code and linker script."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile

from kemgen.errors import DoesNotFit, ToolError
from kemgen.targets.description import Target
from kemgen.targets.toolchain import Program, stand_ins
from kemgen.targets.toolchain.compiler import Compiler

INSTALL = "sudo apt-get install gcc-avr avr-libc"

DATA_SPACE = 0x80_0000  # where an ELF file has address 0 of the RAM
RAM_START = 0x200  # after the registers

# Let the linker accept any amount of data, so that `build` can refuse too much more clearly.
_ALL_OF_THE_DATA_SPACE = "-Wl,--defsym=__DATA_REGION_LENGTH__=0xFE00"


@dataclass(frozen=True)
class Memories:
    flash: bytes
    data_end: int  # the first address after static data, and so the stack's lowest


@dataclass(frozen=True)
class AvrToolchain:
    target: Target
    compiler: Compiler

    @property
    def description(self) -> str:
        return self.compiler.description

    def build(self, program: Program, *, library: bool = False) -> Path:
        """A `library` needs no main, keeps all its symbols, and need not fit the RAM."""
        machine = f"-mmcu={self.target.name}"
        flags = (machine, *self.target.sdk.flags, *stand_ins.SECTIONS, *self.target.flags)
        roots = "-Wl,--defsym=main=0" if library else "-Wl,--gc-sections"
        wrapping = (f"-Wl,--wrap={name}" for name in program.wrapped)
        image = self.compiler.link(
            self.compiler.compile(program, flags),
            [machine, roots, _ALL_OF_THE_DATA_SPACE, *wrapping, *program.libraries],
            "firmware.elf",
            map_option=("-Xlinker", "-Map"),
        )
        used = read_memories(image).data_end - RAM_START
        if used >= self.target.ram_bytes and not library:
            raise DoesNotFit(
                f"the context, keys and other data take {used:,} bytes, and the "
                f"{self.target.chip} has {self.target.ram_bytes:,} for them and the stack. "
                f"`kemgen schedule --target {self.target.name}` makes a component that fits."
            )
        return image


def read_memories(image: Path) -> Memories:
    flash, data_end = bytearray(), RAM_START
    with image.open("rb") as file:
        for segment in ELFFile(file).iter_segments("PT_LOAD"):
            if segment["p_filesz"] and segment["p_paddr"] < DATA_SPACE:
                flash = flash.ljust(segment["p_paddr"], b"\xff") + segment.data()
            if 0 < (address := segment["p_vaddr"] - DATA_SPACE) < 0x1_0000:
                data_end = max(data_end, address + segment["p_memsz"])
    return Memories(bytes(flash), data_end)


def toolchain(target: Target) -> AvrToolchain:
    if path := shutil.which("avr-gcc"):
        return AvrToolchain(target, Compiler.probe(path))
    raise ToolError(
        f"the compiler for the {target.chip}, avr-gcc, was not found. Install it: {INSTALL}"
    )


def how_to_install(target: Target) -> str:
    return INSTALL
