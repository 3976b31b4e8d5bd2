"""Reports of plain task graphs, whose times are in the unit of their file."""

from collections.abc import Sequence
from typing import Any

from kemgen.plan.plain import PlainPlan
from kemgen.report.console import say, show_table
from kemgen.report.plans import TIMELINE_COLUMNS, task_rows
from kemgen.schedule.timeline import timeline


def plain_row(plan: PlainPlan) -> dict[str, Any]:
    graph, outcome = plan.graph, plan.outcome
    return {
        "scheme": graph.name,
        "operation": graph.operation,
        "target": None,
        "strategy": plan.strategy,
        "cores": outcome.schedule.cores,
        "source": "file",
        "serial_cycles": plan.serial_cycles,
        "predicted_cycles": plan.timetable.makespan,
        "lower_bound_cycles": outcome.lower_bound_cycles,
        "gap": round(plan.gap, 5),
        "optimal": outcome.proved_optimal,
        "timed_out": outcome.timed_out,
        "sync_points": plan.crossings,
        "workspace_bytes": 0,
        "tasks": task_rows(graph.names, graph.stages, plan.timetable),
    }


def show_plain(plans: Sequence[PlainPlan]) -> None:
    rows = [
        [
            plan.graph.name,
            plan.graph.operation,
            plan.strategy + " (timed out)" * plan.outcome.timed_out,
            plan.outcome.schedule.cores,
            plan.serial_cycles,
            plan.timetable.makespan,
            plan.outcome.lower_bound_cycles,
            "optimal" if plan.outcome.proved_optimal else f"{plan.gap:.1%}",
        ]
        for plan in plans
    ]
    headers = ["file", "graph", "strategy", "cores", "serial", "length", "bound", "gap"]
    show_table("Predicted, in the file's own unit", headers, rows, labels=3)
    last = plans[-1]
    drawn = timeline(last.graph.stages, last.timetable, TIMELINE_COLUMNS)
    say(f"{last.graph.name} {last.graph.operation}, {last.strategy}", "bold")
    for core, row in enumerate(drawn.rows):
        say(f"core {core:2} |{row}|")
