"""Finds the compiler for a target."""

from kemgen.targets.description import Target
from kemgen.targets.toolchain import Toolchain, avr, wasm, zig
from kemgen.targets.toolchain.gcc import GccToolchain, bare_gcc
from kemgen.targets.toolchain.host import HostToolchain, host_compiler
from kemgen.targets.toolchain.xtensa import debian_toolchain, espressif_toolchain, xtensa_toolchain

_GCC_COMMANDS = {
    "rv32": {"Espressif's GCC": "riscv32-esp-elf-gcc", "GCC": "riscv64-unknown-elf-gcc"},
    "armv6m": {"GCC": "arm-none-eabi-gcc"},
}


def find_toolchain(target: Target) -> Toolchain:
    if target.isa == "host":
        return HostToolchain(target, host_compiler())
    if target.isa == "avr":
        return avr.toolchain(target)
    return wasm.toolchain(target) if target.isa == "wasm" else cross_toolchain(target)


def cross_toolchain(target: Target) -> GccToolchain | zig.ZigToolchain:
    return xtensa_toolchain(target) if target.isa == "xtensa" else zig.toolchain(target)


def gcc_toolchains(target: Target) -> dict[str, GccToolchain | None]:
    """Each GCC that users build this chip's firmware with, by its name; None if it is absent."""
    if target.isa == "xtensa":
        return {
            "Espressif's GCC": espressif_toolchain(target),
            "Debian's GCC": debian_toolchain(target),
        }
    commands = _GCC_COMMANDS[target.isa]
    return {name: bare_gcc(target, command) for name, command in commands.items()}
