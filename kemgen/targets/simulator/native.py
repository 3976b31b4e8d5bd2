"""The simulators' C parts, built for this host on first use and cached."""

import ctypes
from functools import cache
from pathlib import Path

from kemgen.errors import ToolError
from kemgen.targets.toolchain import Program
from kemgen.targets.toolchain.host import host_compiler


@cache
def native_library(name: str, pattern: str, libraries: tuple[str, ...] = ()) -> ctypes.CDLL:
    """Build and load a shared library from the sources beside this file that match `pattern`."""
    compiler = host_compiler()
    sources = tuple(sorted(Path(__file__).parent.glob(pattern)))
    objects = compiler.compile(Program(sources, flags=("-std=c11", "-O2", "-fPIC")))
    path = compiler.link(objects, ["-shared", *libraries], f"{name}.so")
    try:
        return ctypes.CDLL(str(path))
    except OSError as error:
        raise ToolError(f"cannot load the simulator that was just built: {error}.") from error
