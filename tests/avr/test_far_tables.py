"""The application's own data may push our tables and code anywhere in the 256 KB of flash."""

import re
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from tests.avr.test_schemes import emitted, planned, simulated, tool

MAIN = Path(__file__).with_name("far_tables.c")
PAGE_BYTES = 0x1_0000  # what a pointer of 16 bits reaches
BEYOND_128_KB = 0x2_1000  # where a function's pointer needs a stub


class Program:
    """Links after a given number of bytes of the application's data."""

    def __init__(self, component, scheme, *flags):
        self.folder = component.folder
        self.flags = ["-mmcu=atmega2560", "-Os", "-ffunction-sections", "-fdata-sections", *flags]
        self.flags += [f"-DSYMBOL={scheme.symbol}", f"-DMACRO={scheme.symbol.upper()}"]
        self.flags += ["-std=gnu11", "-Iinclude", "-Isrc"]
        if (self.folder / "Makefile").exists():
            tool("make", f"DEFINES={' '.join(flags)}", cwd=self.folder)
            self.library = ["build/libkemgen.a"]
        else:
            sources = sorted((self.folder / "src").rglob("*.[cS]"))
            self.library = [f"{number}.o" for number in range(len(sources))]
            for source, made in zip(sources, self.library, strict=True):
                tool("avr-gcc", *self.flags, "-c", source, "-o", made, cwd=self.folder)

    def link(self, data_bytes):
        data = f'.section .progmem.data, "a"\n.global data\ndata: .fill {data_bytes}, 1, 0xA5\n'
        (self.folder / "data.S").write_text(data)
        inputs = ("data.S", MAIN, *self.library, "-Wl,--gc-sections,--undefined=data")
        tool("avr-gcc", *self.flags, *inputs, "-o", "main.elf", cwd=self.folder)
        return self.folder / "main.elf"

    def run(self, data_bytes):
        return re.search(r"status \S+ checksum \w+", simulated(self.link(data_bytes)))[0]

    def tables(self):
        """The addresses of each table when the application has no data, the largest first."""
        with self.link(0).open("rb") as file:
            symbols = ELFFile(file).get_section_by_name(".symtab").iter_symbols()
            starts = {symbol.name: symbol["st_value"] for symbol in symbols}
        first, end = starts["data"], starts["__ctors_start"]
        edges = sorted({start for start in starts.values() if first <= start <= end})
        return sorted(map(range, edges, edges[1:]), key=len, reverse=True)


def cutting(table):
    """The size of data that puts the end of the first 64 KB inside the table, within a word."""
    return PAGE_BYTES - (table.start + len(table) // 2 | 1)


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "flags", "tables_cut"),
    [
        ("ml-kem-512", ("-flto", "-DWHOLE_EXCHANGE"), 6),
        ("ml-kem-512", ("-DWHOLE_EXCHANGE",), 1),
        ("x25519", ("-flto",), 1),
        ("fourq", (), 1),
    ],
)
def test_tables_are_read_rightly_wherever_they_are_linked(mega, name, flags, tables_cut):
    plan = planned(name, mega)
    with emitted(
        plan, mega, format_name="arduino" if "-flto" in flags else "component"
    ) as component:
        program = Program(component, plan.scheme, *flags)
        expected = program.run(0)
        assert expected.startswith("status 0 ")
        for data_bytes in (BEYOND_128_KB, *map(cutting, program.tables()[:tables_cut])):
            assert program.run(data_bytes) == expected, f"after {data_bytes} bytes"
