"""Starts an image where its target runs: in a process or on a simulator."""

from pathlib import Path

from kemgen.targets.description import Target
from kemgen.targets.transports import Transport, node
from kemgen.targets.transports.process import HostProcess


def launch(target: Target, image: Path, call_seconds: float = 0, call_cycles: int = 0) -> Transport:
    if target.isa == "host":
        return HostProcess(image, call_seconds) if call_seconds else HostProcess(image)
    if target.isa == "wasm":
        return HostProcess(node.command("firmware.mjs", image))
    if target.isa == "avr":
        from kemgen.targets.simulator.simavr import SimavrBoard

        return SimavrBoard(target, image)
    from kemgen.targets.simulator.board import SimulatedBoard

    return (
        SimulatedBoard(target, image, call_cycles) if call_cycles else SimulatedBoard(target, image)
    )
