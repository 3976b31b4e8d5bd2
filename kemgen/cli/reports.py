"""The files that `compare` can write, and the extra work that they take."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kemgen.cli.options import PATH, Command, stacked, tell
from kemgen.errors import InputError, ToolError

if TYPE_CHECKING:
    from kemgen.plan.front import Point
    from kemgen.report.findings import Findings
    from kemgen.targets.description import Target

_FRONT_STEP = 0.3  # each point takes seconds to plan; with --front there are more

_FORMATS = {
    "html": "Write one page with everything, which takes a while.",
    "svg": "Write the timelines as a picture.",
    "csv": "Write every task's times.",
    "markdown": "Write the tables.",
    "trace": "Write the timelines for ui.perfetto.dev.",
}


def options(command: Command) -> Command:
    files = (click.option(f"--{n}", type=PATH, metavar="FILE", help=t) for n, t in _FORMATS.items())
    force = click.option(
        "--force", is_flag=True, help="Replace such a file even if kemgen did not write it."
    )
    return stacked(*files, force)(command)


class Reports:
    def __init__(self, typed: dict[str, Any]) -> None:
        """Takes its own options out of `typed`, and refuses now what it could not write later."""
        from kemgen.outputs import require_replaceable

        asked = {name: typed.pop(name) for name in _FORMATS}
        self.paths: Mapping[str, Path] = {name: path for name, path in asked.items() if path}
        self._force: bool = typed.pop("force")
        self._findings: list[Findings] = []
        if len({path.resolve() for path in self.paths.values()}) < len(self.paths):
            raise InputError("two formats cannot go in one file.")
        for path in self.paths.values():
            require_replaceable(path, self._force)

    def add(
        self,
        group: Sequence["Point"],
        target: "Target",
        is_front: bool,
    ) -> None:
        """One scheme on one target: a plan for each strategy, or its RAM front."""
        if not self.paths:
            return
        from kemgen.emit.choices import BuildChoices
        from kemgen.energy.store import current_recordings
        from kemgen.plan.front import ram_front, undominated
        from kemgen.plan.planner import plan_scheme
        from kemgen.report.findings import Findings, Measured
        from kemgen.run.flash import flash_bytes
        from kemgen.stored.plans import best_known
        from kemgen.tune.trial import Bench

        shown = group[:1] if is_front else group
        request, plan = shown[-1]
        alone, on_one = None, replace(request, cores=1)
        if plan.cores > 1:
            alone = plan_scheme(*plan.case, on_one)
        front = group if is_front else ()
        if not front and target.source != "host" and {"html", "markdown"} & self.paths.keys():
            points = ram_front(*plan.case, request, tell, _FRONT_STEP)
            # A tuned plan may beat the first that was planned.
            front = undominated([(request, plan), (on_one, alone or plan), *points])
        measured, excuse = None, ""
        if plan.profile.source != target.source:
            excuse = (
                f"the profile is from a {plan.profile.source}, which this command does not run."
            )
        elif target.lacks_cores_for(plan.cores):
            excuse = f"the {target.chip} does not have {plan.cores} cores."
        else:
            tell(f"{plan.scheme.name}: running it on {target.name}")
            build = BuildChoices.usual(target)
            if plan.tuned:
                _, build = best_known([plan.case], request, tell)
            try:
                bench = Bench(plan, request)
                timing, timetables = bench.time(plan, build), bench.timetables(plan, build)
                flash = flash_bytes(plan, build, target)
                measured = Measured(timing.cycles, timetables, timing.ram_bytes, flash)
            except ToolError as error:
                excuse = str(error)
        if excuse:
            tell(f"{plan.scheme.name} is not measured: {excuse}")
        plans = tuple(plan for _, plan in shown)
        recordings = current_recordings(plan.scheme, target, lambda _: None)  # compare has warned
        self._findings.append(
            Findings(request, plans, alone, tuple(front), measured, excuse, recordings)
        )

    def write(self, misfits: Sequence[str] = ()) -> None:
        from kemgen.outputs import write_outputs
        from kemgen.report.exports import FORMATS

        if self.paths and not self._findings:
            raise InputError("no scheme could be planned, so there is nothing to report.")
        findings = [replace(one, misfits=tuple(misfits)) for one in self._findings]
        write_outputs({p: FORMATS[name](findings) for name, p in self.paths.items()}, self._force)
        for path in self.paths.values():
            tell(f"Wrote {click.format_filename(path)}.")
