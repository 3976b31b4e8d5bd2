"""Carries lines of text to and from running firmware, wherever it runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol


class Transport(Protocol):
    def send(self, line: str) -> None:
        """Send one line, which is given without its newline."""

    def receive(self) -> str:
        """The next line, without its newline. Raises a CheckError if none will come."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Patience:
    """How long an answer may take before it counts as a hang. Zero leaves the usual limit."""

    seconds: float = 0  # for a process
    cycles: int = 0  # for a simulator


@dataclass(frozen=True)
class Tool:
    """A program or library that a transport needs."""

    name: str
    needed_for: str
    install: str  # the command that installs it
    describe: Callable[[], str]  # gives its name and version, or raises a ToolError
