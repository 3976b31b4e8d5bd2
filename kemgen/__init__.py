"""Generates fast multi-core ML-KEM for microcontrollers from measured task graphs.

These names are the API of graph files. They load on first use, to keep the command line quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Graph", "Library", "built_in", "length", "reads", "updates", "value", "writes"]

if TYPE_CHECKING:
    from kemgen.graph.builder import Graph
    from kemgen.graph.catalogue import built_in
    from kemgen.graph.declarations import Library, length, reads, updates, value, writes
else:

    def __getattr__(name: str) -> object:
        if name in __all__:
            module = {"Graph": "builder", "built_in": "catalogue"}.get(name, "declarations")
            return getattr(import_module(f"kemgen.graph.{module}"), name)
        raise AttributeError(f"module 'kemgen' has no attribute {name!r}")
