"""Checks the timetable of a plain task graph against the graph as it was read.

It uses nothing of the schedulers but their result: each task's core, start and end.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from kemgen.errors import CheckError
from kemgen.schedule.timing import Timetable
from kemgen.taskfiles.model import PlainGraph


def check_timetable(graph: PlainGraph, cores: int, timetable: Timetable) -> None:
    for fault in _faults(graph, cores, timetable):
        raise CheckError(f"the timetable for {graph.name} is wrong: {fault}.")


def _faults(graph: PlainGraph, cores: int, timetable: Timetable) -> Iterator[str]:
    names, slots = graph.names, timetable.slots
    if len(slots) != len(names):
        yield f"it has {len(slots)} tasks, not {len(names)}"
    uses: dict[str, list[tuple[int, int, str]]] = defaultdict(list)
    for name, cycles, resource, slot in zip(
        names, graph.cycles, graph.resources, slots, strict=True
    ):
        if slot.core not in range(cores):
            yield f"task {name!r} is on core {slot.core}, which does not exist"
        if slot.start < 0 or slot.end - slot.start != cycles:
            yield f"task {name!r} takes {cycles}, but runs from {slot.start} to {slot.end}"
        uses[f"core {slot.core}"].append((slot.start, slot.end, name))
        if resource:
            uses[f"the resource {resource!r}"].append((slot.start, slot.end, name))
    for earlier, later, delay in graph.edges:
        first, second = slots[earlier], slots[later]
        if second.start < first.end + (delay if first.core != second.core else 0):
            yield f"task {names[later]!r} starts before its input from {names[earlier]!r} arrives"
    for holder, spans in uses.items():
        for (_, end, one), (start, _, other) in pairwise(sorted(spans)):
            if start < end:
                yield f"tasks {one!r} and {other!r} use {holder} at once"
    if timetable.makespan != (last := max(slot.end for slot in slots)):
        yield f"its length is given as {timetable.makespan}, but its last task ends at {last}"
