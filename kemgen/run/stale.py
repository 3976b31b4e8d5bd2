"""Naming what is stale in stored costs, and making up for it without changing their file.

Stale cycles only steer the search, so a board's may stay. Stack depths size the worker's stack and
the wipe, so they must come from the code that is emitted: from shipped costs of exactly that code,
or else from a run on the simulator.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from kemgen.emit.choices import BuildChoices
from kemgen.errors import ToolError
from kemgen.graph.model import Scheme
from kemgen.profile.code import SchemeCode, code_of
from kemgen.profile.finding import Measured, shipped_costs
from kemgen.profile.model import Profile
from kemgen.profile.setup import Setup, differences, gives_same_code, timing_model
from kemgen.profile.store import dump_profile, load_profile
from kemgen.profile.table import Reading
from kemgen.targets.cache import cached, digest
from kemgen.targets.description import Target, load_target
from kemgen.version import __version__

_KERNELS_NAMED = 3


@dataclass(frozen=True)
class Subject:
    """What costs are wanted for: a scheme that is fitted to its target, in one build."""

    scheme: Scheme
    target: Target
    build: BuildChoices

    @cached_property
    def code(self) -> SchemeCode:
        return code_of(self.scheme, self.target, self.build.c_twins)

    def setup(self, source: str, compiler: str, clock_hz: int) -> Setup:
        """The setup of a measurement today. Only a board has a clock that we cannot know."""
        place = replace(self.target, source="board") if source == "board" else self.stand_in
        clock_hz = place.clock_hz if source == "simulated" else clock_hz
        build = self.build
        return Setup(
            compiler, build.flags, build.c_twins, build.placement, clock_hz, timing_model(place)
        )

    def setup_like(self, reading: Reading, *, own_compiler: bool = False) -> Setup:
        """Today's setup where that reading was made: with its compiler, or the installed one."""
        source, compiler = reading.profile.source, reading.setup.compiler
        if own_compiler and source == self.stand_in.source:
            from kemgen.targets.toolchain.find import find_toolchain  # slow to import

            with suppress(ToolError):  # costs can be used without any compiler
                compiler = " ".join(find_toolchain(self.stand_in).description.split())
        return self.setup(source, compiler, reading.setup.clock_hz)

    def is_described_by(self, reading: Reading, *, own_compiler: bool = False) -> bool:
        wanted = self.setup_like(reading, own_compiler=own_compiler)
        return reading.is_current and reading.setup == wanted

    def measured(self, profile: Profile) -> Measured:
        """A profile that is of today's code, with what a table must record beside it."""
        setup = self.setup(profile.source, profile.compiler, profile.clock_hz)
        return Measured(self.code, profile, setup)

    @property
    def stand_in(self) -> Target:
        """The target on its simulator or on the host, and never on a board."""
        return load_target(self.target.name) if self.target.source == "board" else self.target


def staleness(reading: Reading, wanted: Setup) -> str:
    """All that differs between the reading and today's code and setup. Empty if nothing does."""
    clauses = list(differences(reading.setup, wanted).values())
    if kernels := sorted({call.kernel.split()[0] for call in reading.stale_calls}):
        rest = len(kernels) - _KERNELS_NAMED
        named = ", ".join(kernels[:_KERNELS_NAMED]) + (f" and {rest} more" if rest > 0 else "")
        clauses.append(f"it has no costs for today's code of {named}")
    elif reading.stack_is_stale:
        clauses.append("its stack depth is for other kernels or tasks")
    if reading.runtime_is_stale:
        clauses.append("the runtime has changed")
    return "; ".join(clauses)


def refreshed(reading: Reading, subject: Subject, tell: Callable[[str], None]) -> Profile:
    """A profile with the depths and sizes of today's code, and with a cost for every task."""
    stale = reading.profile
    has_depths = reading.is_current and gives_same_code(reading.setup, subject.setup_like(reading))
    shipped = shipped_costs(subject.target, subject.code)
    if shipped and subject.is_described_by(shipped.reading):
        fresh, origin = shipped.reading.profile, "the shipped table"
    elif has_depths:
        return stale
    else:
        known = shipped.reading if shipped and stale.source == "board" else reading
        fresh, origin = measured_for(subject, known), f"a new {subject.stand_in.source} run"
    if stale.source == fresh.source:
        tell(f"{stale.scheme}: the costs are taken from {origin}.")
        return fresh
    tasks = {name: {**some, **stale.tasks[name]} for name, some in fresh.tasks.items()}
    added = sum(len(some) - len(stale.tasks[name]) for name, some in tasks.items())
    costs = f", and the cycles of {added} new task{'s' * (added > 1)}," if added else ""
    tell(f"{stale.scheme}: the stack depths and sizes{costs} are taken from {origin}.")
    return replace(stale, runtime_bytes=fresh.runtime_bytes, tasks=tasks)


def measured_for(subject: Subject, known: Reading | None) -> Profile:
    """Measures what `known` lacks, never on a board. The build cache keeps the result."""
    from kemgen.run.changes import measure_changes  # the toolchains are slow to import
    from kemgen.targets.toolchain.find import find_toolchain

    subject = replace(subject, target=subject.stand_in)
    name, target = subject.scheme.name, subject.target

    def measure(path: Path) -> None:
        path.write_text(dump_profile(measure_changes(subject, known)), encoding="utf-8")

    try:
        code = repr(subject.code), repr(subject.build), repr(known and known.profile), __version__
        key = digest(*code, repr(target), find_toolchain(target).description)
        path = cached("profiles", key, "profile.json", measure)
    except ToolError as error:
        raise ToolError(
            f"the stack depths of {name} must be measured again, since those of other code "
            f"could overflow a stack. But {error}"
        ) from error
    return load_profile(path, target.name, name)
