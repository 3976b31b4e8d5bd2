"""Chooses a target's processor. Unicorn is optional, so it is imported only when it is needed."""

from kemgen.targets.description import Target
from kemgen.targets.simulator.memory import Memory
from kemgen.targets.simulator.processor import Processor
from kemgen.targets.simulator.xtensa import XtensaProcessor
from kemgen.targets.toolchain.image import Image


def processor_for(target: Target, image: Image, memory: Memory) -> Processor:
    if target.isa == "xtensa":
        return XtensaProcessor(target, image, memory)
    from kemgen.targets.simulator import armv6m, rv32
    from kemgen.targets.simulator.emulated import EmulatedProcessor

    isa = {"armv6m": armv6m.ISA, "rv32": rv32.ISA}[target.isa]
    return EmulatedProcessor(isa, target, image, memory)
