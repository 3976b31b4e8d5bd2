"""The tables that set our reproduction of the paper beside its own figures."""

from benchmarks.common import Table
from benchmarks.paper import selection
from benchmarks.paper.sweep import sweep

_CYCLES_PER_US = selection.CYCLES_PER_MS // 1000
_SHOWN = (1, 2, 3, 5, 10, 20, 30)


def paper_selection() -> Table:
    header: Table = [["Function", "t_single, us", "Threshold, us", "Split"]]
    return header + [
        [
            f"`{name}`",
            stage.single_cycles // _CYCLES_PER_US,
            stage.threshold_cycles(0) // _CYCLES_PER_US,
            "yes" if stage.selected(0) else "no",
        ]
        for name, stage in selection.table_1().items()
    ]


def paper_totals() -> Table:
    header: Table = [["Operation", "Split", "Published, ms", "Predicted, ms", "Difference"]]
    return header + [
        [
            total.operation,
            "selected" if total.strategy == "amdahl" else "all 13",
            f"{total.published_ms:.3f}",
            f"{total.predicted_ms:.3f}",
            f"{total.predicted_ms / total.published_ms - 1:+.1%}",
        ]
        for total in selection.table_2()
    ]


def paper_sweep() -> Table:
    found = sweep(range(1, 31))
    crossing = round(found.break_even_cycles())
    return [
        ["Calls", "One core, cycles", "Two cores, cycles", "beta"],
        *([n, *found.cycles[n], f"{found.gain(n):.2f}"] for n in _SHOWN),
        ["Break-even", crossing, crossing, "0"],
        ["2 t_overhead", 2 * found.overhead_cycles, "", ""],
    ]
