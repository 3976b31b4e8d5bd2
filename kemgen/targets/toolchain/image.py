"""A linked 32-bit ELF file, as segments to load and symbols to name addresses by."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from kemgen.errors import InputError

_SYMBOL = struct.Struct("<IIIBxH")  # Elf32_Sym; pyelftools' own parser is a hundred times slower
_UNDEFINED, _ABSOLUTE = 0, 0xFFF1
_FUNCTION = 2


@dataclass(frozen=True)
class Segment:
    address: int
    content: bytes  # zeroed data included
    file_offset: int
    writable: bool
    executable: bool


@dataclass(frozen=True)
class Symbol:
    name: str
    address: int
    size: int


@dataclass(frozen=True)
class Image:
    segments: tuple[Segment, ...]
    symbols: tuple[Symbol, ...]  # local ones first

    def address(self, name: str) -> int:
        for symbol in reversed(self.symbols):
            if symbol.name == name:
                return symbol.address
        raise InputError(f"the firmware has no symbol {name!r}.")

    def symbol_at(self, address: int) -> Symbol | None:
        """The function or object that holds `address`, or else a label without a size before it."""
        before = [s for s in self.symbols if s.address <= address]
        holders = [s for s in before if address < s.address + s.size]
        if not holders and (segment := self._segment_at(address)):
            holders = [
                s
                for s in before
                if s.address >= segment.address and not s.size and s.name.isidentifier()
            ]
        return max(holders, key=lambda symbol: symbol.address, default=None)

    def describe(self, address: int) -> str:
        """As in 0x40080412 (ntt+0x12)."""
        if symbol := self.symbol_at(address):
            return f"{address:#010x} ({symbol.name}+{address - symbol.address:#x})"
        return f"{address:#010x}"

    def file_offset(self, address: int) -> int:
        segment = self._segment_at(address)
        assert segment is not None
        return segment.file_offset + address - segment.address

    def _segment_at(self, address: int) -> Segment | None:
        return next((s for s in self.segments if 0 <= address - s.address < len(s.content)), None)


def read_image(path: Path) -> Image:
    try:
        with path.open("rb") as file:
            elf = ELFFile(file)
            if elf.elfclass != 32:
                raise InputError(f"{path} was not built for a 32-bit chip.")
            return Image(tuple(_segments(elf)), tuple(_symbols(elf)))
    except (OSError, ELFError) as error:
        raise InputError(f"cannot read the firmware {path}: {error}.") from error


def _segments(elf: ELFFile) -> Iterator[Segment]:
    for segment in elf.iter_segments("PT_LOAD"):
        if size := segment["p_memsz"]:
            yield Segment(
                address=segment["p_vaddr"],
                content=segment.data().ljust(size + -size % 4, b"\0"),
                file_offset=segment["p_offset"],
                writable=bool(segment["p_flags"] & P_FLAGS.PF_W),
                executable=bool(segment["p_flags"] & P_FLAGS.PF_X),
            )


def _symbols(elf: ELFFile) -> Iterator[Symbol]:
    thumb = elf["e_machine"] == "EM_ARM"
    for table in elf.iter_sections("SHT_SYMTAB"):
        names = elf.get_section(table["sh_link"]).data()
        for name, address, size, kind, section in _SYMBOL.iter_unpack(table.data()):
            if name and section not in (_UNDEFINED, _ABSOLUTE):
                text = names[name : names.index(0, name)].decode(errors="replace")
                mode_bit = thumb and kind & 0xF == _FUNCTION
                yield Symbol(text, address & ~1 if mode_bit else address, size)
