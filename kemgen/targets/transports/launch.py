"""Starts a program where its target runs, through the module that its instruction set names."""

from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from kemgen.targets.description import Target
from kemgen.targets.transports import Patience, Tool, Transport


class _Module(Protocol):
    """The names that every such module has."""

    TOOL: Tool | None

    def start(self, target: Target, image: Path, patience: Patience) -> Transport: ...


def launch(target: Target, image: Path, call_seconds: float = 0, call_cycles: int = 0) -> Transport:
    """`call_seconds` and `call_cycles` are as in `Patience`."""
    return _module(target).start(target, image, Patience(call_seconds, call_cycles))


def tool_that_runs(target: Target) -> Tool | None:
    """What must be installed to run the target's programs, beyond its compiler."""
    return _module(target).TOOL


def _module(target: Target) -> _Module:
    return cast(_Module, import_module(f"{__package__}.{target.isa.transport}"))
