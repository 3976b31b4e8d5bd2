"""What tuning started from and where it ended."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from kemgen.report.console import place, say, say_assumptions, show_table, units
from kemgen.report.plans import plan_rows, show_engines
from kemgen.tune.tuner import Tuner


def tuning_rows(tuner: Tuner) -> list[dict[str, Any]]:
    best = tuner.best
    return [
        row
        | {
            "source": tuner.target.source,
            "initial_cycles": tuner.start.timing.cycles[row["operation"]],
            "measured_cycles": best.timing.cycles[row["operation"]],
            "flash_bytes": best.timing.flash_bytes,
            "build": asdict(best.build),
        }
        for row in plan_rows(tuner.under(best.plan.profile), tuner.request)
    ]


def show_tuning(tuners: Sequence[Tuner]) -> None:
    unit = units(tuners[0].target.source)
    rows = [
        [
            row["scheme"],
            row["operation"],
            row["variant"],
            row["initial_cycles"],
            row["measured_cycles"],
            unit.duration(row["measured_cycles"], row["clock_hz"]),
            f"{1 - row['measured_cycles'] / row['initial_cycles']:.1%}",
            f"{row['predicted_cycles'] / row['measured_cycles'] - 1:+.1%}",
            row["ram_bytes"],
            row["flash_bytes"],
        ]
        for tuner in tuners
        for row in tuning_rows(tuner)
    ]
    target, build = tuners[0].target, tuners[0].best.build
    where = place(target.chip, target.source, tuners[0].best.plan.profile.clock_hz)
    headers = ["scheme", "operation", "variant", "before", "after", unit.time, "gain", "predicted"]
    show_table(f"Cycles measured on {where}", [*headers, "RAM", "flash"], rows, labels=3)
    in_c = f"; in C: {', '.join(build.c_twins)}" if build.c_twins else ""
    say(f"Built with {' '.join(build.flags)}{in_c}{'; in IRAM' if build.iram else ''}.")
    for tuner in tuners:
        show_engines(tuner.best.plan)
    say_assumptions(engine for tuner in tuners for engine in tuner.best.plan.assumed_engines)
