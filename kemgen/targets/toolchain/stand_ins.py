"""What takes the place of a chip's SDK and C library in a simulated build."""

from dataclasses import replace
from pathlib import Path

from kemgen.locations import FIRMWARE
from kemgen.targets.description import Target
from kemgen.targets.toolchain import Program

FOLDER = FIRMWARE / "sim"
SECTIONS = ("-ffunction-sections", "-fdata-sections")

# Leave GCC only its own headers, so that an installed C library changes nothing.
ONLY_GCC_HEADERS = (
    *("-ffreestanding", "-fbuiltin", "-nostdinc"),
    *("-iwithprefix", "include", "-iwithprefix", "include-fixed"),
)

# What each SDK passes to all code, as far as it changes the code.
_SDK_FLAGS = {
    "esp-idf": (
        "-std=gnu17",
        "-fno-builtin-memcpy",
        "-fno-builtin-memset",
        "-fno-builtin-bzero",
        "-fno-jump-tables",
    ),
    "pico": ("-std=gnu11",),
}


def sources(target: Target) -> tuple[Path, ...]:
    return tuple(sorted([*FOLDER.glob("*.[cS]"), *FOLDER.glob(f"{target.isa}/*.S")]))


def linker_script(target: Target) -> Path:
    own = FOLDER / target.isa / "memory.ld"
    return own if own.is_file() else FOLDER / "memory.ld"


def machine(target: Target) -> tuple[str, ...]:
    """The options that choose an RV32 or Arm core, in GCC and in clang."""
    if target.isa == "armv6m":
        return ("-mcpu=cortex-m0plus", "-mthumb")
    return (f"-march=rv32i{''.join(target.extensions)}", "-mabi=ilp32")


def flags(target: Target) -> tuple[str, ...]:
    return (*SECTIONS, *_SDK_FLAGS[target.sdk], *target.flags)


def against_sdk(program: Program, target: Target) -> Program:
    """With the headers and the macros that the SDK would give it."""
    own = ("KEMGEN_SIMULATOR", f"SIM_CLOCK_HZ={target.clock_hz}")
    return replace(
        program,
        include_dirs=(*program.include_dirs, FOLDER / "include"),
        defines=(*own, *_sdk_defines(target), *program.defines),
    )


def _sdk_defines(target: Target) -> tuple[str, ...]:
    if target.sdk == "pico":
        return ("PICO_ON_DEVICE=1", f"PICO_{target.name.upper()}=1")
    return (
        "ESP_PLATFORM",
        f"CONFIG_IDF_TARGET_{target.name.upper()}=1",
        f'CONFIG_IDF_TARGET="{target.name}"',
        f"CONFIG_FREERTOS_NUMBER_OF_CORES={target.cores}",
        f"CONFIG_ESP_DEFAULT_CPU_FREQ_MHZ={target.clock_hz // 1_000_000}",
        f"SIM_BIGNUM_BITS={target.bignum_bits}",
        *(f"SIM_ENGINE_{engine.upper()}" for engine, _ in target.engines),
    )
