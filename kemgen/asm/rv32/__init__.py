"""The RV32IM back end: the ILP32 ABI's registers, and the frame around a function.

The text suits both GNU as and LLVM, which compress what they can if the core has C.
"""

import re

from kemgen.asm.code import Machine
from kemgen.asm.listing import WORD_BYTES, Listing, exported
from kemgen.targets.description import Timing

_ARGUMENTS = tuple(f"a{number}" for number in range(8))
_TEMPORARIES = tuple(f"t{number}" for number in range(7))
_PRESERVED = (*(f"s{number}" for number in range(12)), "ra")
_STACK_ALIGNMENT = 16


def machine(timing: Timing) -> Machine:
    """Registers are taken from the end, so those that must be saved are the last to be used."""
    return Machine(
        registers=(*_ARGUMENTS, *_TEMPORARIES, *_PRESERVED)[::-1],
        arguments=_ARGUMENTS,
        stack_pointer="sp",
        address_text="{offset}({base})",
        load_text="lw {result}, {address}",
        store_text="sw {0}, {address}",
        stall_cycles={"load": timing.load_use_cycles, "multiply": timing.multiply_use_cycles},
    )


def address_text(symbol: str) -> str:
    return f"lui {{result}}, %hi({symbol})\naddi {{result}}, {{result}}, %lo({symbol})"


def _saved_registers(body: Listing) -> list[str]:
    words = set(re.findall(r"\w+", " ".join(line.partition("/*")[0] for line in body.lines)))
    return [register for register in _PRESERVED if register in words]


def frame_bytes(body: Listing) -> int:
    needed = body.stack_bytes + WORD_BYTES * len(_saved_registers(body))
    return -(-needed // _STACK_ALIGNMENT) * _STACK_ALIGNMENT


def function(symbol: str, body: Listing) -> list[str]:
    """Wrap a body in its frame. The saved registers lie above the body's locals and spills."""
    frame = frame_bytes(body)
    saved = [
        f"{register}, {body.stack_bytes + WORD_BYTES * n}(sp)"
        for n, register in enumerate(_saved_registers(body))
    ]
    lines = [
        *([f"    addi    sp, sp, -{frame}"] if frame else []),
        *(f"    sw      {operands}" for operands in saved),
        *body.lines,
        *(f"    lw      {operands}" for operands in reversed(saved)),
        *([f"    addi    sp, sp, {frame}"] if frame else []),
        "    ret",
    ]
    return [
        f'    .section .text.{symbol}, "ax"',
        "    .balign 4",
        *exported(symbol, lines),
    ]
