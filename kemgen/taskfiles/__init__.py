"""Reads task graphs that have weights and edges but no code, and so can only be scheduled."""

from pathlib import Path

from kemgen.errors import InputError
from kemgen.files import read_text
from kemgen.taskfiles.dot import read_dot
from kemgen.taskfiles.exported import read_exported
from kemgen.taskfiles.model import MAX_BYTES, MAX_EDGES, MAX_TASKS, PlainGraph, Source
from kemgen.taskfiles.stg import read_stg

__all__ = ["MAX_BYTES", "MAX_EDGES", "MAX_TASKS", "PlainGraph", "is_plain_graph", "read_graphs"]

_READERS = {".dot": read_dot, ".gv": read_dot, ".stg": read_stg, ".json": read_exported}


def is_plain_graph(name: str | Path) -> bool:
    return Path(name).suffix.lower() in _READERS


def read_graphs(path: Path) -> list[PlainGraph]:
    if not is_plain_graph(path):
        raise InputError(f"{path} is not a task graph: its name must end in {', '.join(_READERS)}.")
    graphs = list(_READERS[path.suffix.lower()](Source(path, read_text(path, MAX_BYTES))))
    if not graphs:
        raise InputError(f"{path} holds no task graph.")
    return graphs
