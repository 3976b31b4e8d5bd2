"""The assembly files that kemgen ships, and how each is made.

Ordering takes a while, so the files are committed. Each records a digest of what the search was
given, by which a quick test knows a stale one.
"""

import hashlib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from kemgen.asm import (
    aes,
    armv6m,
    avr,
    f25519,
    fourq,
    keccak,
    rv32,
    saber,
    sha2,
    sntrup,
    words,
    xtensa,
)
from kemgen.asm.armv6m import catalog as armv6m_catalog
from kemgen.asm.avr import catalog as avr_catalog
from kemgen.asm.code import Block, Machine
from kemgen.asm.listing import assemble
from kemgen.asm.mlkem import arithmetic, encoding, ntt, sampling
from kemgen.asm.routine import Routine
from kemgen.asm.rv32 import keccak as rv32_keccak
from kemgen.asm.rv32.routine import Rv32Routine
from kemgen.asm.xtensa.routine import XtensaRoutine
from kemgen.targets.description import load_target
from kemgen.targets.twins import assembly_macro

Source = tuple[str, list[str]]  # a file's opening comment, and its definitions
Variants = Mapping[str, tuple[int, ...]]  # by the end of a function's name, its writer's arguments


@dataclass(frozen=True)
class Kernel:
    path: Path  # below templates/kernels
    machine: Machine
    write: Callable[[Machine, int], Source]
    sweeps: int


def _sizes(*sizes: int) -> Variants:
    return {str(size): (size,) for size in sizes}


# By file: the function that writes its routines, and their variants.
_ONE: Variants = {"": ()}
_ROUTINES: Mapping[str, tuple[Callable[..., None], Variants]] = {
    "compare_words": (words.compare, _ONE),
    "copy_words": (words.copy, _ONE),
    "xor_words": (words.xor, _ONE),
    "fourq_field": (fourq.field, fourq.VARIANTS),
    "mlkem_accept": (sampling.accept, _ONE),
    "mlkem_add_cbd2": (sampling.cbd, {"": (2, True)}),
    "mlkem_add_message": (arithmetic.add_message, _ONE),
    "mlkem_add_to_product": (arithmetic.add_to_product, _ONE),
    "mlkem_cbd2": (sampling.cbd, {"": (2,)}),
    "mlkem_cbd3": (sampling.cbd, {"": (3,)}),
    "mlkem_compress": (encoding.compress, _sizes(1, 4, 5, 10, 11)),
    "mlkem_decode12": (encoding.decode12, {"": (False,), "_checked": (True,)}),
    "mlkem_decompress": (encoding.decompress, _sizes(4, 5, 10, 11)),
    "mlkem_dot": (arithmetic.dot, _sizes(1, 2, 3, 4)),
    "mlkem_encode12": (encoding.encode12, _ONE),
    "mlkem_inverse_ntt": (ntt.inverse, _ONE),
    "mlkem_multiply_add_pairs": (arithmetic.multiply_add_pairs, _ONE),
    "mlkem_ntt": (ntt.forward, _ONE),
    "mlkem_subtract": (arithmetic.subtract, _ONE),
    "saber_decode": (saber.decode, _sizes(10, 13)),
    "saber_inverse_ntt": (saber.inverse, _ONE),
    "saber_multiply": (saber.multiply, {"": (False,), "_add": (True,)}),
    "saber_ntt": (saber.forward, _ONE),
    "saber_round": (saber.round_and_encode, _ONE),
    "sntrup_eliminate": (sntrup.eliminate, _ONE),
    "sntrup_exchange": (sntrup.exchange, _ONE),
    "f25519_multiply": (f25519.multiply, _ONE),
    "f25519_scale_add": (f25519.scale_add, _ONE),
    "f25519_square": (f25519.square, _ONE),
    "f25519_subtract": (f25519.subtract, _ONE),
    "f25519_sum_difference": (f25519.sum_difference, _ONE),
    "f25519_swap": (f25519.swap, _ONE),
}
# Without a maximum or a conditional move, these would be no faster than their C twins.
_XTENSA_ONLY = ("compare_words", "sntrup_eliminate", "sntrup_exchange")


def _keccak(machine: Machine, sweeps: int) -> Source:
    body = assemble(keccak.blocks(machine), machine, sweeps)
    return keccak.describe(body), keccak.definitions(body)


# By file: what writes its one Xtensa function as blocks, and the literals that it names.
_FUNCTIONS: Mapping[str, tuple[Callable[[Machine], list[Block]], Mapping[str, str]]] = {
    "aes_rounds": (aes.rounds, aes.LITERALS),
    "aes_substitute": (aes.substitute, {}),
    "sha256_rounds": (sha2.sha256_rounds, {}),
    "sha512_rounds": (sha2.sha512_rounds, {}),
}


def _function(stem: str, machine: Machine, sweeps: int) -> Source:
    writer, literals = _FUNCTIONS[stem]
    body = assemble(writer(machine), machine, sweeps)
    return inspect.getdoc(writer) or "", xtensa.function(f"kemgen_{stem}", body, literals)


def _routines(
    back_end: Callable[[Machine, str], Routine], stem: str, machine: Machine, sweeps: int
) -> Source:
    """The writer's docstring, with its argument for the bounds, opens the file."""
    writer, variants = _ROUTINES[stem]
    lines: list[str] = []
    for ending, arguments in variants.items():
        routine = back_end(machine, f"kemgen_{stem}{ending}")
        writer(routine, *arguments)
        lines += ["", *routine.definition(sweeps)]
    return inspect.getdoc(writer) or "", lines[1:]


def _as_written(writer: Callable[[], list[str]], _machine: Machine, _sweeps: int) -> Source:
    return inspect.getdoc(writer) or "", writer()


def _rv32_kernels() -> list[Kernel]:
    core = rv32.machine(load_target("esp32c3").timing)
    return [
        Kernel(Path("rv32/keccak_f1600.S"), core, rv32_keccak.source, sweeps=300),
        *(
            Kernel(Path(f"rv32/{stem}.S"), core, partial(_routines, Rv32Routine, stem), 100)
            for stem in _ROUTINES
            if stem not in _XTENSA_ONLY
        ),
    ]


def kernels() -> list[Kernel]:
    esp32 = xtensa.machine(load_target("esp32").timing)
    return [
        Kernel(Path("xtensa/keccak_f1600.S"), esp32, _keccak, sweeps=2000),
        *(
            Kernel(Path(f"xtensa/{stem}.S"), esp32, partial(_routines, XtensaRoutine, stem), 500)
            for stem in _ROUTINES
        ),
        *(
            Kernel(Path(f"xtensa/{stem}.S"), esp32, partial(_function, stem), 300)
            for stem in _FUNCTIONS
        ),
        *_rv32_kernels(),
        *(
            Kernel(Path(f"armv6m/{stem}.S"), armv6m.MACHINE, partial(_as_written, writer), 0)
            for stem, writer in armv6m_catalog.WRITERS.items()
        ),
        *(
            Kernel(Path(f"avr/{stem}.S"), avr.MACHINE, partial(_as_written, writer), 0)
            for stem, writer in avr_catalog.WRITERS.items()
        ),
    ]


def _text(kernel: Kernel, sweeps: int, origin: str) -> str:
    description, definitions = kernel.write(kernel.machine, sweeps)
    header = f"{description}\n\n{origin}"
    lines = [
        "/*",
        *(f" * {line}".rstrip() for line in header.splitlines()),
        " */",
        "",
        '#include "kemgen_arch.h"',
        "",
        f"#ifdef {assembly_macro(kernel.path)}",
        "",
        *definitions,
        "",
        "#endif",
    ]
    return "\n".join(lines) + "\n"


def input_digest(kernel: Kernel) -> str:
    """Covers the kernel as written, the timing and the effort, but not the search itself."""
    given = kernel.sweeps, sorted(kernel.machine.stall_cycles.items()), _text(kernel, 0, "")
    return hashlib.sha256(repr(given).encode()).hexdigest()[:16]


def generate(kernel: Kernel) -> str:
    origin = f"Generated by `python -m kemgen.asm`; do not edit. Inputs: {input_digest(kernel)}."
    return _text(kernel, kernel.sweeps, origin)
