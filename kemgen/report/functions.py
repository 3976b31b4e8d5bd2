"""Tables of a user's function: what was measured, and what others have published."""

from collections.abc import Sequence

from kemgen.report.console import place, say, show_table, significant, units
from kemgen.report.peers import PublishedTime
from kemgen.run.user_bench import FunctionTiming
from kemgen.targets.description import Target


def show_timing(target: Target, timing: FunctionTiming) -> None:
    spread = {
        "min": timing.min_cycles,
        "25%": timing.lower_quartile_cycles,
        "median": timing.measured_cycles,
        "75%": timing.upper_quartile_cycles,
        "max": timing.max_cycles,
        "mean": timing.mean_cycles,
        "deviation": timing.deviation_cycles,
    }
    rows: list[list[object]] = [
        [units(timing.source).count, *spread.values()],
        ["ms", *(significant(1000 * count / timing.clock_hz) for count in spread.values())],
    ]
    where = place(target.chip, timing.source, timing.clock_hz)
    runs = f"{timing.runs:,} run{'s' * (timing.runs != 1)}"
    show_table(f"{timing.function}, measured on {where}: {runs}", ["", *spread], rows, labels=1)
    stack = timing.stack_bytes
    say("Stack: more than can be watched." if stack is None else f"Stack: {stack:,} bytes.")


def show_published(figures: Sequence[PublishedTime]) -> None:
    rows = [
        [
            one.name,
            one.chip,
            one.authors,
            one.clock_hz // 10**6,
            one.mean_cycles,
            f"{one.mean_ms:,}",
        ]
        for one in figures
    ]
    headers = ["what", "chip", "published by", "MHz", "cycles", "ms"]
    say()
    show_table("Published means, not measured here", headers, rows, labels=3)
