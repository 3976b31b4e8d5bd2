"""A timetable as a line of text for each core and engine, with a letter for each stage."""

import string
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from kemgen.schedule.timing import Timetable

IDLE = "."


@dataclass(frozen=True)
class Use:
    """The time for which a task has a core or an engine."""

    task: int
    start: int
    end: int


@dataclass(frozen=True)
class Timeline:
    rows: tuple[str, ...]  # by core
    letters: dict[str, str]  # by stage
    engines: Mapping[str, str] = field(default_factory=dict)  # each one's row

    def legend(self, width: int) -> list[str]:
        drawn = set("".join([*self.rows, *self.engines.values()]))
        keys = [f"{letter}={stage}" for stage, letter in self.letters.items() if letter in drawn]
        return textwrap.wrap("  ".join([*keys, f"{IDLE}=idle"]), width)


def stage_letters(stages: Sequence[str]) -> dict[str, str]:
    """Give each stage a letter: one from its name's last word if that is free, or else any."""
    letters: dict[str, str] = {}
    for stage in dict.fromkeys(stages):
        word = stage.rpartition("_")[2]
        choices = (word[:1].upper(), *word.lower(), *string.ascii_letters)
        free = (c for c in choices if c.isascii() and c.isalnum() and c not in letters.values())
        letters[stage] = next(free, "#")
    return letters


def timeline(
    stages: Sequence[str],
    timetable: Timetable,
    columns: int,
    span_cycles: int = 0,
    letters: dict[str, str] | None = None,
    engines: Mapping[str, Sequence[Use]] | None = None,
) -> Timeline:
    """Draw a timetable. Each column shows the stage that fills most of its time.

    Timelines with the same `span_cycles` have the same scale.
    """
    letters = letters or stage_letters(stages)
    span = max(span_cycles, timetable.makespan, 1)
    used = max(1, round(columns * timetable.makespan / span))
    cores = 1 + max(slot.core for slot in timetable.slots)

    def row(uses: Iterable[Use]) -> str:
        filled = [Counter({IDLE: span}) for _ in range(used)]
        for use in uses:
            start, end = use.start * columns, use.end * columns
            for column in range(start // span, min(used, end // span + 1)):
                covered = min(end, (column + 1) * span) - max(start, column * span)
                filled[column].update({letters[stages[use.task]]: covered, IDLE: -covered})
        return "".join(cell.most_common(1)[0][0] for cell in filled)

    by_core: list[list[Use]] = [[] for _ in range(cores)]
    for task, slot in enumerate(timetable.slots):
        by_core[slot.core].append(Use(task, slot.start, slot.end))
    by_engine = {engine: row(uses) for engine, uses in (engines or {}).items()}
    return Timeline(tuple(map(row, by_core)), letters, by_engine)
