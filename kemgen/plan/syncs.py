"""What each sync of a schedule hands over, and so why it is there."""

from collections import defaultdict, deque
from dataclasses import dataclass

from kemgen.graph.dependencies import dag
from kemgen.graph.model import TaskGraph
from kemgen.schedule.steps import Give, Schedule, Step, Take


@dataclass(frozen=True)
class Sync:
    """A give and its take. Positions are in the two shares, and tasks are by number."""

    giver: int
    given_at: int
    taker: int
    taken_at: int
    after: int | None  # the giver's last task before it
    before: int | None  # the taker's next task
    needed: tuple[int, ...]  # ended since the last such sync, and needed by the taker later


def syncs(graph: TaskGraph, schedule: Schedule) -> list[Sync]:
    """In an order in which they can happen."""
    edges, shares = dag(graph), schedule.shares
    position = [0] * schedule.cores
    unsent: dict[tuple[int, int], list[int]] = defaultdict(list)
    sent: dict[tuple[int, int], deque[tuple[int, list[int]]]] = defaultdict(deque)
    found = []
    for core, step in schedule.walk():
        here = position[core]
        if isinstance(step, Give):
            sent[core, step.to].append((here, unsent.pop((core, step.to), [])))
        elif isinstance(step, Take):
            given_at, ended = sent[step.source, core].popleft()
            later = shares[core][here:]
            to_come = set(later)
            needed = tuple(t for t in ended if not to_come.isdisjoint(edges.successors(t)))
            after = _first_task(shares[step.source][:given_at][::-1])
            found.append(Sync(step.source, given_at, core, here, after, _first_task(later), needed))
        else:
            for other in range(schedule.cores):
                unsent[core, other].append(step)
        position[core] += 1
    return found


def _first_task(steps: tuple[Step, ...]) -> int | None:
    return next((step for step in steps if isinstance(step, int)), None)


def named(graph: TaskGraph, tasks: tuple[int, ...], most: int = 4) -> str:
    names = [graph.tasks[task].name for task in tasks]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} more"]
    return ", ".join(names)
