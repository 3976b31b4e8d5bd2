"""Firmware that runs on kemgen's own simulator."""

from pathlib import Path

from kemgen.targets.description import Target
from kemgen.targets.simulator.board import LIMIT_CYCLES, SimulatedBoard
from kemgen.targets.transports import Patience, Transport

TOOL = None


def start(target: Target, image: Path, patience: Patience) -> Transport:
    return SimulatedBoard(target, image, patience.cycles or LIMIT_CYCLES)
