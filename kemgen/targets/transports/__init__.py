"""Carries lines to and from running firmware, wherever it runs."""

from typing import Protocol


class Transport(Protocol):
    def send(self, line: str) -> None:
        """Send one line, given without its end."""

    def receive(self) -> str:
        """The next line, without its end. A CheckError says why none will come."""

    def close(self) -> None: ...
