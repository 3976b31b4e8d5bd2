"""The tables of a report, for any format to print."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kemgen.plan.model import OperationPlan, SchemePlan
from kemgen.report.findings import Findings
from kemgen.report.peers import best_peer
from kemgen.report.plans import AMDAHL_HEADERS, amdahl_row, label, stages_of


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Sequence[Sequence[object]]
    labels: int  # how many columns are text; the others are figures


def _milliseconds(plan: SchemePlan, cycles: Sequence[int]) -> str:
    return " / ".join(f"{1000 * one / plan.profile.clock_hz:.2f}" for one in cycles)


def _predicted(plan: SchemePlan) -> str:
    return _milliseconds(plan, [one.predicted_cycles for one in plan.reported])


def choices(findings: Sequence[Findings]) -> Table:
    """For each scheme, the plans that one would choose between."""
    rows: list[list[object]] = []
    for one in findings:
        offers = [("fastest", one.request, one.plan)]
        offers += [("one core", replace(one.request, cores=1), one.alone)] if one.alone else []
        offers += [("smallest", *one.front[-1])] if len(one.front) > 1 else []
        for goal, request, plan in offers:
            flags = f"--cores {request.cores}" + (
                f" --ram {request.ram_bytes}" * bool(request.ram_bytes)
            )
            where = f"{plan.scheme.name} on {plan.profile.target}"
            rows.append([where, goal, _predicted(plan), plan.ram_bytes, plan.cores, flags])
    return Table(["Scheme", "Goal", "Time, ms", "RAM, bytes", "Cores", "Options"], rows, 2)


def sizes(findings: Sequence[Findings]) -> Table:
    """The schemes side by side, as columns."""

    def column(one: Findings) -> dict[str, object]:
        plan, measured = one.plan, one.measured
        cells: dict[str, object] = {"Cores": plan.cores}
        for planned in plan.reported:
            name = planned.operation.name
            cells[f"{name}, predicted cycles"] = planned.predicted_cycles
            cells |= {f"{name}, measured cycles": measured.cycles[name]} if measured else {}
            cells[f"{name}, speed-up over one core"] = f"{planned.speed_up:.2f}"
        cells["RAM, predicted bytes"] = plan.ram_bytes
        if measured:
            cells["RAM, measured bytes"] = measured.ram_bytes
            cells["Flash, measured bytes"] = measured.flash_bytes
        return cells | {f"{name}, bytes": size for name, size in plan.scheme.sizes.items()}

    columns = list(map(column, findings))
    names = dict.fromkeys(name for cells in columns for name in cells)
    headers = [f"{one.plan.scheme.name} on {one.plan.profile.target}" for one in findings]
    return Table(["", *headers], [[n, *(cells.get(n, "") for cells in columns)] for n in names], 1)


def strategies(findings: Sequence[Findings]) -> Table:
    rows = [
        [plan.scheme.name, plan.profile.target, label(plan), _predicted(plan), plan.ram_bytes]
        for one in findings
        for plan in one.plans
    ]
    return Table(["Scheme", "Target", "Strategy", "Milliseconds", "RAM, bytes"], rows, 3)


def peers(findings: Sequence[Findings]) -> Table:
    rows: list[list[object]] = []
    for plan in (one.plan for one in findings):
        for planned in plan.reported:
            key = plan.scheme.name, plan.profile.target, planned.operation.name
            if peer := best_peer(key[1], key[0], key[2], plan.cores):
                ours = planned.predicted_cycles
                ratio = f"{peer.cycles / ours:.2f}"
                rows.append([*key, peer.name, peer.source, peer.cycles, ours, ratio])
    headers = ["Scheme", "Target", "Operation", "Fastest peer", "Its source", "Its cycles"]
    return Table([*headers, "Ours, predicted", "Times as fast"], rows, 5)


def amdahl(one: Findings, planned: OperationPlan) -> Table:
    found = stages_of(one.plan, planned, one.request)
    return Table(
        AMDAHL_HEADERS, [amdahl_row(stage, one.request.gamma_cycles) for stage in found], 1
    )


def cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else str(value)
