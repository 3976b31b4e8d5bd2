"""The compilers for Xtensa: Espressif's GCC, or else Debian's."""

import shutil
import sys

from kemgen.errors import ToolError
from kemgen.targets.description import Target
from kemgen.targets.toolchain import lx106
from kemgen.targets.toolchain.compiler import Compiler
from kemgen.targets.toolchain.gcc import GccToolchain, installed_by_esp_idf


def xtensa_toolchain(target: Target) -> GccToolchain:
    """Espressif's compiler if it is installed, or else Debian's."""
    if found := espressif_toolchain(target) or debian_toolchain(target):
        return found
    raise ToolError(
        f"no compiler for the {target.chip} was found: neither {_espressif_name(target)} nor "
        f"{lx106.COMPILER}. Install one: {install_xtensa(target)}"
    )


def espressif_toolchain(target: Target) -> GccToolchain | None:
    name = _espressif_name(target)
    if path := shutil.which(name) or installed_by_esp_idf(name):
        return GccToolchain(target, Compiler.probe(path), ("-mlongcalls",), ("-lgcc",))
    return None


def debian_toolchain(target: Target) -> GccToolchain | None:
    if path := shutil.which(lx106.COMPILER):
        options = lx106.COMPILE_OPTIONS, lx106.LINK_OPTIONS
        return GccToolchain(target, Compiler.probe(path), *options, lx106.make_windowed)
    return None


def _espressif_name(target: Target) -> str:
    return f"xtensa-{target.name}-elf-gcc"


def install_xtensa(target: Target) -> str:
    if sys.platform == "linux":
        return "sudo apt-get install gcc-xtensa-lx106"
    return f"./install.sh {target.name} (in a checkout of ESP-IDF)"
