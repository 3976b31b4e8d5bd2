"""Checks a plan's use of engines: that no lock can deadlock, and that its timetable respects them.

Kernels take the locks themselves, so any two cores may ask for one at once. That is safe as long
as whoever holds it will let go without waiting for anything. A share has no early exit, even after
a task that fails, so a job that is collected on its own core is always released.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kemgen.errors import CheckError
from kemgen.graph.model import Phase, TaskGraph
from kemgen.schedule.steps import Step, Take
from kemgen.schedule.timing import Timetable

Locks = Mapping[str, str]  # by engine that may be used, the lock that guards it


@dataclass(frozen=True)
class _Hold:
    """The use of a lock, from the task that takes it to the one that releases it (maybe itself)."""

    lock: str
    first: int
    last: int


def lock_faults(
    graph: TaskGraph,
    shares: Sequence[Sequence[Step]],
    locks: Locks,
    before: Callable[[int, int], bool],
) -> Iterator[str]:
    """Yield the ways in which the shares misuse a lock.

    `before` says whether one task has ended when another starts. Each check relies on the earlier
    ones, so only the first fault is meaningful.
    """
    yield from _lacking(graph, locks)
    names = [task.name for task in graph.tasks]
    places = {
        step: (core, at) for core, share in enumerate(shares) for at, step in enumerate(share)
    }
    holds = {hold.first: hold for hold in _holds(graph, locks)}
    waiting_jobs = []
    for job in (hold for hold in holds.values() if hold.first != hold.last):
        (core, begins), (last_core, ends) = places[job.first], places[job.last]
        start, collect = names[job.first], names[job.last]
        if core != last_core:
            yield f"{start!r} takes the lock {job.lock}, and {collect!r} is on another core"
        if ends < begins:
            yield f"{collect!r} collects before {start!r} starts"
        between = shares[core][begins + 1 : ends]
        inner = [holds[step] for step in between if isinstance(step, int) and step in holds]
        for name in (names[other.first] for other in inner if other.lock == job.lock):
            yield f"{name!r} needs the lock {job.lock} between {start!r} and {collect!r}"
        if inner or any(isinstance(step, Take) for step in between):
            waiting_jobs.append(job)

    # By now it is known that one core's holds of a lock follow each other without overlapping.
    in_turn: dict[tuple[str, int], list[_Hold]] = defaultdict(list)
    for first in sorted(holds, key=places.__getitem__):
        in_turn[holds[first].lock, places[first][0]].append(holds[first])
    for job in waiting_jobs:
        own_core = places[job.first][0]
        for core in (core for core in range(len(shares)) if core != own_core):
            if other := _unordered_with(job, in_turn[job.lock, core], before):
                yield (
                    f"it may deadlock, since core {own_core} waits while {names[job.first]!r} "
                    f"holds the lock {job.lock}, which {names[other.first]!r} needs"
                )


def _unordered_with(
    job: _Hold, in_turn: Sequence[_Hold], before: Callable[[int, int], bool]
) -> _Hold | None:
    """Find one of another core's holds that neither ends before the job nor starts after it."""
    ended = bisect_left(in_turn, True, key=lambda other: not before(other.last, job.first))
    if ended < len(in_turn) and not before(job.last, in_turn[ended].first):
        return in_turn[ended]
    return None


def check_engine_times(
    graph: TaskGraph, timetable: Timetable, locks: Locks, latencies: Mapping[int, int]
) -> None:
    """Raise CheckError if the timetable has two tasks hold one lock, or collects a job too soon.

    `latencies` gives the cycles of each engine's job, by the task that collects it.
    """
    for fault in _time_faults(graph, timetable, locks, latencies):
        raise CheckError(f"the timetable for {graph.operation} is wrong: {fault}.")


def _time_faults(
    graph: TaskGraph, timetable: Timetable, locks: Locks, latencies: Mapping[int, int]
) -> Iterator[str]:
    yield from _lacking(graph, locks)
    spans: dict[str, list[tuple[int, int, str]]] = defaultdict(list)
    for hold in _holds(graph, locks):
        first, last = timetable.slots[hold.first], timetable.slots[hold.last]
        spans[hold.lock].append((first.start, last.end, graph.tasks[hold.first].name))
        if hold.first != hold.last and last.start < first.end + latencies[hold.last]:
            yield f"{graph.tasks[hold.last].name!r} collects before its engine is done"
    for lock, held in spans.items():
        for (_, end, one), (start, _, other) in pairwise(sorted(held)):
            if start < end:
                yield f"{one!r} and {other!r} hold the lock {lock} at once"


def _lacking(graph: TaskGraph, locks: Locks) -> Iterator[str]:
    for task in graph.tasks:
        if (engine := task.kernel.engine) and engine not in locks:
            yield f"{task.name!r} needs the {engine} engine, which is off or not on this chip"


def _holds(graph: TaskGraph, locks: Locks) -> Iterator[_Hold]:
    """Yield each use of a lock.

    The graph's builder has checked that starts and collects alternate.
    """
    started: dict[str, int] = {}
    for number, task in enumerate(graph.tasks):
        engine, phase = task.kernel.engine, task.kernel.phase
        if engine and phase is Phase.START:
            started[engine] = number
        elif engine:
            first = started.pop(engine) if phase is Phase.COLLECT else number
            yield _Hold(locks[engine], first, number)
