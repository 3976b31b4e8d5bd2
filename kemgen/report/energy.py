"""The energy of a trace's runs, as a table and as a JSON row."""

from collections.abc import Mapping
from statistics import stdev
from typing import Any

from kemgen.energy.runs import UNPOWERED, Energy
from kemgen.energy.trace import Trace
from kemgen.report.console import say, show_table, significant

MOST_RUNS_SHOWN = 1000
_MOST_LEFT_OUT_SHOWN = 10
_FIGURES = ("duration_ms", "current_ma", "energy_mj", "net_energy_mj")


def _rounded(figures: Mapping[str, Any]) -> dict[str, Any]:
    """Round off a float's own error, and keep more digits than any recording has."""
    return {k: float(f"{v:.10g}") if isinstance(v, float) else v for k, v in figures.items()}


def energy_row(trace: Trace, energy: Energy) -> dict[str, Any]:
    by_current = trace.reading.threshold_ma is not None
    return _rounded(
        {
            "trace": str(trace.path),
            "source": "board",
            "pin": None if by_current else f"D{trace.reading.pin}",
            "voltage_v": energy.voltage_v,
            "rate_hz": 1000 / trace.period_ms,
            "idle_current_ma": energy.idle_ma,
            "runs": len(energy.runs),
            **{figure: energy.mean(figure) for figure in _FIGURES},
            "per_run": [_rounded(vars(run)) for run in energy.runs],
            "left_out": [_rounded(vars(one)) for one in energy.left_out],
            "notes": energy.notes,
        }
    )


def remarks(energy: Energy) -> list[str]:
    runs = [one for one in energy.left_out if one.reason != UNPOWERED]  # a note counts the others
    lines = [
        f"Left out the run at {one.start_ms:,.2f} ms: {one.reason}."
        for one in runs[:_MOST_LEFT_OUT_SHOWN]
    ]
    if more := len(runs) - len(lines):
        lines.append(f"Left out {more:,} more, which --json lists.")
    return [*lines, *energy.notes]


def show_energy(trace: Trace, energy: Energy) -> None:
    columns = [[getattr(run, figure) for run in energy.runs] for figure in _FIGURES]
    rows: list[list[object]] = [
        [number, f"{run.start_ms:,.2f}", *(significant(getattr(run, one)) for one in _FIGURES)]
        for number, run in enumerate(energy.runs[:MOST_RUNS_SHOWN], 1)
    ]
    if len(energy.runs) > MOST_RUNS_SHOWN:
        rows.append(["...", "see --json", *[""] * len(_FIGURES)])
    rows.append(["mean", "", *(significant(energy.mean(figure)) for figure in _FIGURES)])
    if len(energy.runs) > 1:
        for label, statistic in (("min", min), ("max", max), ("deviation", stdev)):
            rows.append([label, "", *(significant(statistic(column)) for column in columns)])
    title = f"Measured in {trace.path}, at {energy.voltage_v:g} V"
    show_table(title, ["run", "start, ms", "ms", "mA", "mJ", "net mJ"], rows, labels=1)
    say(
        f"{len(energy.runs):,} run{'s' * (len(energy.runs) > 1)}. "
        f"Net is without the idle current, {significant(energy.idle_ma)} mA."
    )
    for line in remarks(energy):
        say(line)
