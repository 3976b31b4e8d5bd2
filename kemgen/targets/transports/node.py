"""Node, which runs WebAssembly for `profile`, `verify`, `bench` and `tune`."""

import re
import shutil
from functools import cache
from pathlib import Path

from kemgen.errors import ToolError
from kemgen.locations import FIRMWARE
from kemgen.targets.description import Target
from kemgen.targets.sdks import OLDEST_NODE
from kemgen.targets.toolchain.compiler import Compiler
from kemgen.targets.transports import Patience, Tool, Transport
from kemgen.targets.transports.process import HostProcess

INSTALL = "sudo apt-get install nodejs (or see nodejs.org)"

# V8 would start every function in its baseline compiler, and optimise it only once it is hot.
_OPTIMISED_AT_ONCE = ("--no-liftoff", "--no-wasm-lazy-compilation")


def version() -> str:
    return _version(_executable())


TOOL = Tool("Node", "profiling, verifying and timing WebAssembly", INSTALL, version)


def start(target: Target, image: Path, patience: Patience) -> Transport:
    return HostProcess(command("firmware.mjs", image))


def command(script: str, *arguments: str | Path) -> list[str | Path]:
    """Runs one of the scripts in firmware_host/node."""
    version()
    return [_executable(), *_OPTIMISED_AT_ONCE, FIRMWARE / "node" / script, *arguments]


def _executable() -> str:
    if path := shutil.which("node"):
        return path
    raise ToolError(f"running WebAssembly needs Node, which was not found. Install it: {INSTALL}")


@cache
def _version(path: str) -> str:
    banner = Compiler.probe(path).banner.strip()
    found = re.fullmatch(r"v((\d+)\.\S+)", banner)
    if not found or int(found[2]) < OLDEST_NODE:
        raise ToolError(
            f"{path} is version {banner}, and kemgen needs Node {OLDEST_NODE} or later."
        )
    return f"Node {found[1]}"
