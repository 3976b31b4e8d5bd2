"""The tables of a report, for any format to print."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kemgen.energy.store import recording_of
from kemgen.plan.model import OperationPlan, SchemePlan
from kemgen.report.choosing import why_unbuildable
from kemgen.report.console import significant
from kemgen.report.findings import Findings
from kemgen.report.peers import peers_at
from kemgen.report.plans import AMDAHL_HEADERS, amdahl_rows, label, stages_of
from kemgen.schedule.strategies import DEFAULT_STRATEGY


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Sequence[Sequence[object]]
    labels: int  # how many columns are text; the others are figures


def _milliseconds(plan: SchemePlan, cycles: Sequence[int]) -> str:
    return " / ".join(significant(1000 * one / plan.profile.clock_hz) for one in cycles)


def _predicted(plan: SchemePlan) -> str:
    return _milliseconds(plan, [one.predicted_cycles for one in plan.reported])


def _name(one: Findings, among: Sequence[Findings]) -> str:
    """Name the scheme, and also its target if the report has several."""
    name, target = one.plan.scheme.name, one.plan.profile.target
    return name if all(o.plan.profile.target == target for o in among) else f"{name} on {target}"


def choices(findings: Sequence[Findings]) -> Table:
    """List each scheme's fastest plan, its plan for one core and its smallest plan."""
    rows: list[list[object]] = []
    for one in findings:
        offers = [("fastest", one.request, one.plan)]
        offers += [("one core", replace(one.request, cores=1), one.alone)] if one.alone else []
        offers += [("smallest", *one.front[-1])] if len(one.front) > 1 else []
        for goal, request, plan in offers:
            named = None if plan.tuned or request.strategy == DEFAULT_STRATEGY else request.strategy
            options = " ".join(
                replace(request, cores=plan.cores).as_options(plan.profile.target, named)
            )
            options = "none: too many cores" if why_unbuildable(plan) else options
            rows.append([_name(one, findings), goal, options, _predicted(plan), plan.ram_bytes])
    return Table(["Scheme", "Goal", "Options", "Time, ms", "RAM, bytes"], rows, 3)


def sizes(findings: Sequence[Findings]) -> Table:
    """The schemes side by side, as columns."""

    def column(one: Findings) -> dict[str, object]:
        plan, measured = one.plan, one.measured
        cells: dict[str, object] = {"Cores": plan.cores}
        for planned in plan.reported:
            name = planned.operation.name
            cells[f"{name}, predicted ms"] = _milliseconds(plan, [planned.predicted_cycles])
            cells[f"{name}, predicted cycles"] = planned.predicted_cycles
            cells |= {f"{name}, measured cycles": measured.cycles[name]} if measured else {}
            cells[f"{name}, speed-up over one core"] = f"{planned.speed_up:.2f}"
            if recording := recording_of(one.recordings, planned):
                cells[f"{name}, measured mJ"] = significant(recording.energy_mj)
                cells[f"{name}, measured mJ above idle"] = significant(recording.net_energy_mj)
        cells["RAM, predicted bytes"] = plan.ram_bytes
        if measured:
            cells["RAM, measured bytes"] = measured.ram_bytes
            cells["Flash, measured bytes"] = measured.flash_bytes
        return cells | {f"{name}, bytes": size for name, size in plan.scheme.sizes.items()}

    columns = list(map(column, findings))
    names = dict.fromkeys(name for cells in columns for name in cells)
    headers = [_name(one, findings) for one in findings]
    return Table(["", *headers], [[n, *(cells.get(n, "") for cells in columns)] for n in names], 1)


def strategies(findings: Sequence[Findings]) -> Table:
    rows = [
        [_name(one, findings), label(plan), _predicted(plan), plan.ram_bytes]
        for one in findings
        for plan in one.plans
    ]
    return Table(["Scheme", "Strategy", "Time, ms", "RAM, bytes"], rows, 2)


def peers(findings: Sequence[Findings]) -> Table:
    """List our figures for each scheme, and then each peer's from the fastest down."""

    def thousands(cycles: Sequence[int]) -> str:
        return " / ".join(f"{round(one / 1000):,}" for one in cycles)

    rows: list[list[object]] = []
    for one in findings:
        plan, name = one.plan, _name(one, findings)
        ours = [planned.predicted_cycles for planned in plan.reported]
        by_operation = (
            peers_at(plan.profile.target, plan.scheme.name, planned.operation.name, plan.cores)
            for planned in plan.reported
        )
        others = sorted(zip(*filter(None, by_operation), strict=True), key=lambda p: p[0].cycles)
        if others:
            rows.append([name, "kemgen", "predicted", plan.cores, thousands(ours), ""])
        for peer in others:
            theirs = [operation.cycles for operation in peer]
            ratios = " / ".join(f"{a / b:.2f}" for a, b in zip(theirs, ours, strict=False))
            rows.append(
                ["", peer[0].name, peer[0].source, peer[0].cores, thousands(theirs), ratios]
            )
    headers = ["Scheme", "Code", "Source", "Cores", "Thousands of cycles", "Times ours"]
    return Table(headers, rows, 3)


def amdahl(one: Findings, planned: OperationPlan) -> Table:
    found = stages_of(one.plan, planned, one.request)
    return Table(AMDAHL_HEADERS, amdahl_rows(found, one.request.gamma_cycles), 1)


def cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else str(value)
