"""Finds a target's compiler, and builds programs for the host or for the simulator."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Protocol

from kemgen.errors import ToolError
from kemgen.extras import SOLVER_USE, has_solver, install_command
from kemgen.targets import avr, lx106, node, stand_ins, wasm, zig
from kemgen.targets.compiler import Compiler, Program
from kemgen.targets.description import Target, load_target, target_names

__all__ = ["Finding", "Program", "Toolchain", "find_toolchain", "host_compiler", "survey"]

_MAP_OPTION = ("-Xlinker", "-Map")

# What ESP-IDF passes to GCC alone, as far as it changes the code.
_ESP_IDF_GCC_FLAGS = ("-fno-tree-switch-conversion", "-fstrict-volatile-bitfields")

_GCC_COMMANDS = {
    "rv32": {"Espressif's GCC": "riscv32-esp-elf-gcc", "GCC": "riscv64-unknown-elf-gcc"},
    "armv6m": {"GCC": "arm-none-eabi-gcc"},
}


class Toolchain(Protocol):
    @property
    def description(self) -> str:
        """The compiler's name and version, with no path."""

    def build(self, program: Program) -> Path:
        """The linked executable, in the cache."""


@dataclass(frozen=True)
class HostToolchain:
    target: Target
    compiler: Compiler

    @property
    def description(self) -> str:
        return self.compiler.description

    def build(self, program: Program) -> Path:
        twins = tuple(source for source in program.sources if source.suffix != ".S")
        flags = ("-std=c11", "-pthread", *stand_ins.SECTIONS, *self.target.flags)
        objects = self.compiler.compile(replace(program, sources=twins), flags)
        gnu_linker = sys.platform == "linux" and not zig.drives(self.compiler)
        options = ["-pthread", *program.flags, *(["-Wl,--gc-sections"] if gnu_linker else [])]
        options += _wrapping(program)
        name = "firmware.exe" if sys.platform == "win32" else "firmware"
        return self.compiler.link(
            objects,
            [*options, *_libraries(program)],
            name,
            map_option=_MAP_OPTION if gnu_linker else (),
        )


@dataclass(frozen=True)
class GccToolchain:
    """A cross GCC that builds for the simulator."""

    target: Target
    compiler: Compiler
    compile_options: tuple[str | Path, ...]
    link_options: tuple[str, ...]
    finish: Callable[[Path], None] | None = None

    @property
    def description(self) -> str:
        return self.compiler.description

    def build(self, program: Program, *, library: bool = False) -> Path:
        """A `library` needs no app_main, and keeps all its symbols."""
        try:
            return self._build(program, library)
        except ToolError as error:
            if "call0: call target out of range" not in str(error):
                raise
        far = replace(self, compile_options=(*self.compile_options, lx106.LONG_CALLS))
        return far._build(program, library)

    def _build(self, program: Program, library: bool) -> Path:
        runtime = Program(
            sources=stand_ins.sources(self.target),
            flags=("-O2", "-fno-tree-loop-distribute-patterns"),  # or memset would call itself
        )
        objects = [*self.compile(runtime), *self.compile(program)]
        roots = [] if library else ["-Wl,--gc-sections,--require-defined=app_main"]
        options: list[str | Path] = [
            "-nostdlib",
            "-T",
            stand_ins.linker_script(self.target),
            *roots,
        ]
        return self.compiler.link(
            objects,
            [*options, *_wrapping(program), *program.libraries, *self.link_options],
            "firmware.elf",
            map_option=_MAP_OPTION,
            finish=self.finish,
        )

    def compile(self, program: Program) -> list[Path]:
        sdk_flags = _ESP_IDF_GCC_FLAGS if self.target.sdk == "esp-idf" else ()
        flags = (*self.compile_options, *sdk_flags, *stand_ins.flags(self.target))
        return self.compiler.compile(stand_ins.against_sdk(program, self.target), flags)


def _wrapping(program: Program) -> list[str]:
    return [f"-Wl,--wrap={name}" for name in program.wrapped]


def _libraries(program: Program) -> list[str | Path]:
    """A shared library is looked for at run time where it was when linked."""
    files = (one for one in program.libraries if isinstance(one, Path))
    folders = dict.fromkeys(str(one.parent) for one in files if {".so", ".dylib"} & {*one.suffixes})
    paths = (word for folder in folders for word in ("-Xlinker", "-rpath", "-Xlinker", folder))
    return [*program.libraries, *paths]


def find_toolchain(target: Target) -> Toolchain:
    if target.isa == "host":
        return HostToolchain(target, host_compiler())
    if target.isa == "avr":
        return avr.toolchain(target)
    return wasm.toolchain(target) if target.isa == "wasm" else cross_toolchain(target)


def cross_toolchain(target: Target) -> GccToolchain | zig.ZigToolchain:
    return xtensa_toolchain(target) if target.isa == "xtensa" else zig.toolchain(target)


def host_compiler() -> Compiler:
    """$CC, or else cc, or else zig."""
    if not os.environ.get("CC") and not shutil.which("cc") and (fallback := zig.host_compiler()):
        return fallback
    try:
        command = shlex.split(os.environ.get("CC", ""), posix=os.name == "posix") or ["cc"]
    except ValueError as error:
        raise ToolError(f"CC is not a command: {error}.") from error
    if not shutil.which(command[0]):
        raise ToolError(
            f"the C compiler {command[0]!r} was not found. "
            f"Set CC to one, or install one: {_install_host()}"
        )
    return Compiler.probe(*command)


def xtensa_toolchain(target: Target) -> GccToolchain:
    """Espressif's compiler if it is installed, or else Debian's."""
    if found := espressif_toolchain(target) or debian_toolchain(target):
        return found
    raise ToolError(
        f"no compiler for the {target.chip} was found: neither {_espressif_name(target)} nor "
        f"{lx106.COMPILER}. Install one: {_install_xtensa(target)}"
    )


def espressif_toolchain(target: Target) -> GccToolchain | None:
    name = _espressif_name(target)
    if path := shutil.which(name) or _installed_by_esp_idf(name):
        return GccToolchain(target, Compiler.probe(path), ("-mlongcalls",), ("-lgcc",))
    return None


def debian_toolchain(target: Target) -> GccToolchain | None:
    if path := shutil.which(lx106.COMPILER):
        options = lx106.COMPILE_OPTIONS, lx106.LINK_OPTIONS
        return GccToolchain(target, Compiler.probe(path), *options, lx106.make_windowed)
    return None


def gcc_toolchains(target: Target) -> dict[str, GccToolchain | None]:
    """Each GCC that users build this chip's firmware with, by its name; None if it is absent."""
    if target.isa == "xtensa":
        return {
            "Espressif's GCC": espressif_toolchain(target),
            "Debian's GCC": debian_toolchain(target),
        }
    commands = _GCC_COMMANDS[target.isa]
    return {name: _bare_gcc(target, command) for name, command in commands.items()}


def _bare_gcc(target: Target, command: str) -> GccToolchain | None:
    if not (path := shutil.which(command) or _installed_by_esp_idf(command)):
        return None
    machine = stand_ins.machine(target)
    # Its libgcc supplies what firmware_host/sim does not, such as Thumb's helpers for a switch.
    link_options = (*machine, "-Wl,--entry=app_main", "-lgcc")
    options = (*machine, *stand_ins.ONLY_GCC_HEADERS)
    return GccToolchain(target, Compiler.probe(path), options, link_options)


def _espressif_name(target: Target) -> str:
    return f"xtensa-{target.name}-elf-gcc"


def _installed_by_esp_idf(name: str) -> str | None:
    """The newest one that ESP-IDF's installer left, even if its export script has not been run."""
    for root in filter(None, [os.environ.get("IDF_TOOLS_PATH"), Path.home() / ".espressif"]):
        folders = Path(root).glob("tools/*-elf/*/*/bin")
        for folder in sorted(folders, key=_release, reverse=True):
            if found := shutil.which(name, path=folder):
                return found
    return None


def _release(folder: Path) -> list[int]:
    """GCC's version in a release such as esp-13.2.0_20230928 or esp-2021r2-patch5-8.4.0."""
    version = re.search(r"(\d+)\.(\d+)\.(\d+)(?:_(\d+))?", folder.parents[1].name)
    return [int(number) for number in version.groups("0")] if version else []


def _install_host() -> str:
    if sys.platform == "darwin":
        return "xcode-select --install"
    return "sudo apt-get install gcc libc6-dev" if sys.platform == "linux" else zig.INSTALL


def _install_xtensa(target: Target) -> str:
    if sys.platform == "linux":
        return "sudo apt-get install gcc-xtensa-lx106"
    return f"./install.sh {target.name} (in a checkout of ESP-IDF)"


@dataclass(frozen=True)
class Finding:
    name: str
    found: str | None
    needed_for: str
    install: str


def survey() -> list[Finding]:
    """Each target's compiler, the host's first, and then the other tools, found or not."""
    host = load_target("host")
    chips = [load_target(name) for name in target_names() if name != host.name]
    host_uses = "verifying on the host, and building the Xtensa simulator"
    return [
        Finding("host C compiler", _described(host), host_uses, _install_host()),
        *(
            Finding(
                f"{chip.chip} compiler",
                _described(chip),
                "building the npm package"
                if chip.sdk == "npm"
                else f"profiling, verifying and timing on the simulated {chip.chip}",
                {"xtensa": _install_xtensa(chip), "avr": avr.INSTALL}.get(chip.isa, zig.INSTALL),
            )
            for chip in chips
        ),
        Finding("simavr", _simavr(), "simulating an AVR", avr.INSTALL_SIMULATOR),
        Finding("Node", _node(), "profiling, verifying and timing WebAssembly", node.INSTALL),
        Finding("OR-Tools", _solver(), SOLVER_USE, install_command("solver")),
    ]


def _simavr() -> str | None:
    from kemgen.targets.simulator.simavr import library

    try:
        library()
    except ToolError:
        return None
    return "libsimavr"


def _solver() -> str | None:
    return f"ortools {version('ortools')}" if has_solver() else None


def _node() -> str | None:
    try:
        return node.version()
    except ToolError:
        return None


def _described(target: Target) -> str | None:
    try:
        return find_toolchain(target).description
    except ToolError:
        return None
