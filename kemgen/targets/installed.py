"""Which of the compilers, simulators and other tools that kemgen uses are installed."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version

from kemgen.errors import ToolError
from kemgen.extras import SOLVER_USE, has_solver, install_command
from kemgen.targets.description import Target, load_target, target_names
from kemgen.targets.toolchain.find import find_toolchain, how_to_install
from kemgen.targets.transports.launch import tool_that_runs


@dataclass(frozen=True)
class Finding:
    name: str
    found: str | None  # the tool's name and version, or None if it is missing
    needed_for: str
    install: str


def survey() -> list[Finding]:
    """Each target's compiler, the host's first, and then the other tools, found or not."""
    targets = sorted(map(load_target, target_names()), key=lambda one: not one.isa.is_native)
    tools = dict.fromkeys(filter(None, map(tool_that_runs, targets)))
    solver = f"ortools {version('ortools')}" if has_solver() else None
    return [
        *map(_compiler, targets),
        *(Finding(t.name, _unless_missing(t.describe), t.needed_for, t.install) for t in tools),
        Finding("OR-Tools", solver, SOLVER_USE, install_command("solver")),
    ]


def _compiler(target: Target) -> Finding:
    name = f"{target.chip} compiler"
    needed_for = f"profiling, verifying and timing on the simulated {target.chip}"
    if target.isa.is_native:
        name = "host C compiler"
        needed_for = "verifying on the host, and building the Xtensa simulator"
    elif target.sdk.is_package:
        needed_for = f"building the {target.sdk.name} package"
    found = _unless_missing(lambda: find_toolchain(target).description)
    return Finding(name, found, needed_for, how_to_install(target))


def _unless_missing(describe: Callable[[], str]) -> str | None:
    try:
        return describe()
    except ToolError:
        return None
