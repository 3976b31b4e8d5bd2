"""What some of a program's sources add to its image, read from the linker's map."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from kemgen.errors import ToolError
from kemgen.targets.toolchain.compiler import object_name

# An input section. GNU ld gives its name, address, size and object, and breaks the line after a
# long name. LLD gives two addresses, its size, alignment, object and name.
_PLACED_BY_GNU_LD = re.compile(
    r"^ \.?(?P<kind>[a-zA-Z]+)\S*\s+0x[0-9a-f]+ +0x(?P<size>[0-9a-f]+) (?P<path>.+)$", re.MULTILINE
)
_PLACED_BY_LLD = re.compile(
    r"^ *\w+ +\w+ +(?P<size>[0-9a-f]+) +\d+ +(?P<path>.+):\(\.?(?P<kind>[a-zA-Z]+)", re.MULTILINE
)
# wasm-ld gives an address, an offset, the size, the object, and a section's or function's name.
_PLACED_BY_WASM_LD = re.compile(
    r"^ *\S+ +\w+ +(?P<size>[0-9a-f]+) +(?P<path>.+):\((?:\.(?P<kind>[a-z]+))?", re.MULTILINE
)
_IN_FLASH = {"text", "literal", "iram", "rodata", "srodata", "data", "sdata", "dram"}
_IN_FLASH |= {"progmem", "progmemx"}  # an AVR's tables
_IN_RAM = {"data", "sdata", "dram", "bss", "sbss", "COMMON"}


@dataclass(frozen=True)
class Footprint:
    flash_bytes: int  # code, literals, constants and the first values of data
    static_ram_bytes: int


def footprint(image: Path, sources: Iterable[Path]) -> Footprint:
    """Unused sections and padding are left out. The sources must still exist, unchanged."""
    try:
        text = image.with_suffix(".map").read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        raise ToolError(
            f"cannot measure {image}: its link map is absent. Build it here."
        ) from error
    objects = {name for s in sources for name in (object_name(s), f"libkemgen.a({s.name}.obj)")}
    _, by_gnu_ld, kept = text.partition("Linker script and memory map")
    by_llvm = _PLACED_BY_WASM_LD if image.suffix == ".wasm" else _PLACED_BY_LLD
    placed = _PLACED_BY_GNU_LD.finditer(kept) if by_gnu_ld else by_llvm.finditer(text)
    sizes = [
        (p["kind"] or "text", int(p["size"], 16)) for p in placed if Path(p["path"]).name in objects
    ]
    # An AVR copies its constants to RAM.
    in_ram = _IN_RAM | {"rodata"} if "elf32-avr" in kept else _IN_RAM
    return Footprint(
        flash_bytes=sum(size for kind, size in sizes if kind in _IN_FLASH),
        static_ram_bytes=sum(size for kind, size in sizes if kind in in_ram),
    )
