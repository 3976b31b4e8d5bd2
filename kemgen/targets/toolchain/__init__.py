"""Builds programs for a target. `find` chooses the compiler; each other module drives one tool."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol


@dataclass(frozen=True)
class Program:
    sources: tuple[Path, ...]  # .c and .S
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE
    flags: tuple[str, ...] = ()  # these follow the target's, so they win
    wrapped: tuple[str, ...] = ()  # calls to each NAME from other files go to __wrap_NAME
    libraries: tuple[str | Path, ...] = ()  # -lNAME, or a file


class Toolchain(Protocol):
    @property
    def description(self) -> str:
        """The compiler's name and version, with no path."""

    def build(self, program: Program) -> Path:
        """The linked executable, in the cache."""
