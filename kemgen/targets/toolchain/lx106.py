"""Builds ESP32 code with Debian's Xtensa tools, which were configured for the smaller lx106 core.

Their GCC can emit the windowed ABI, and firmware_host/sim/lx106.inc teaches their assembler the
missing instructions. Windowed calls and returns are assembled and linked in their unwindowed
forms, so that the tools resolve and align them as usual. A symbol marks each, and the two bits
that differ are set here, in the linked image.
"""

from pathlib import Path

from kemgen.locations import FIRMWARE
from kemgen.targets.toolchain.stand_ins import ONLY_GCC_HEADERS

COMPILER = "xtensa-lx106-elf-gcc"

COMPILE_OPTIONS: tuple[str | Path, ...] = (
    "-mabi=windowed",
    *("-Xassembler", FIRMWARE / "sim" / "lx106.inc"),
    *ONLY_GCC_HEADERS,
)

# A direct call reaches 512 KB. Espressif's linker lengthens single calls; this lengthens them all.
LONG_CALLS = "-Wa,--defsym,long_calls=1"

# The linker cannot relax code that it cannot decode. Debian's libgcc has the wrong ABI.
LINK_OPTIONS = ("-mabi=windowed", "-Wl,--no-relax")

_MARK = "windowed."  # then the bits' value, a dot and a serial number


def make_windowed(path: Path) -> None:
    from kemgen.targets.toolchain.image import read_image  # planning need not load pyelftools

    image = read_image(path)
    content = bytearray(path.read_bytes())
    for symbol in image.symbols:
        if symbol.name.startswith(_MARK):
            content[image.file_offset(symbol.address)] |= int(symbol.name.split(".")[1]) << 4
    path.write_bytes(content)
