"""Which of the compilers, simulators and other tools that kemgen uses are installed."""

from dataclasses import dataclass
from importlib.metadata import version

from kemgen.errors import ToolError
from kemgen.extras import SOLVER_USE, has_solver, install_command
from kemgen.targets.description import Target, load_target, target_names
from kemgen.targets.toolchain import avr, zig
from kemgen.targets.toolchain.find import find_toolchain
from kemgen.targets.toolchain.host import install_host
from kemgen.targets.toolchain.xtensa import install_xtensa
from kemgen.targets.transports import node


@dataclass(frozen=True)
class Finding:
    name: str
    found: str | None
    needed_for: str
    install: str


def survey() -> list[Finding]:
    """Each target's compiler, the host's first, and then the other tools, found or not."""
    host = load_target("host")
    chips = [load_target(name) for name in target_names() if name != host.name]
    host_uses = "verifying on the host, and building the Xtensa simulator"
    return [
        Finding("host C compiler", _described(host), host_uses, install_host()),
        *(
            Finding(
                f"{chip.chip} compiler",
                _described(chip),
                "building the npm package"
                if chip.sdk == "npm"
                else f"profiling, verifying and timing on the simulated {chip.chip}",
                {"xtensa": install_xtensa(chip), "avr": avr.INSTALL}.get(chip.isa, zig.INSTALL),
            )
            for chip in chips
        ),
        Finding("simavr", _simavr(), "simulating an AVR", avr.INSTALL_SIMULATOR),
        Finding("Node", _node(), "profiling, verifying and timing WebAssembly", node.INSTALL),
        Finding("OR-Tools", _solver(), SOLVER_USE, install_command("solver")),
    ]


def _simavr() -> str | None:
    from kemgen.targets.simulator.simavr import library

    try:
        library()
    except ToolError:
        return None
    return "libsimavr"


def _solver() -> str | None:
    return f"ortools {version('ortools')}" if has_solver() else None


def _node() -> str | None:
    try:
        return node.version()
    except ToolError:
        return None


def _described(target: Target) -> str | None:
    try:
        return find_toolchain(target).description
    except ToolError:
        return None
