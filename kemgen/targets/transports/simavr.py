"""Firmware that runs on simavr."""

from pathlib import Path

from kemgen.targets.description import Target
from kemgen.targets.simulator.simavr import INSTALL, SimavrBoard, library
from kemgen.targets.transports import Patience, Tool, Transport


def start(target: Target, image: Path, patience: Patience) -> Transport:
    return SimavrBoard(target, image)


def _describe() -> str:
    library()
    return "libsimavr"


TOOL = Tool("simavr", "simulating an AVR", INSTALL, _describe)
