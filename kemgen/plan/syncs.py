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
    needed: tuple[int, ...]  # the tasks that it hands over: the taker has yet to use their results


def syncs(graph: TaskGraph, schedule: Schedule) -> list[Sync]:
    """List a schedule's syncs, in an order in which they can happen."""
    edges, shares = dag(graph), schedule.shares
    position = [0] * schedule.cores
    places = {
        step: (core, at) for core, share in enumerate(shares) for at, step in enumerate(share)
    }
    next_tasks = [_latest_tasks(share[::-1])[::-1] for share in shares]
    last_tasks = [_latest_tasks(share) for share in shares]

    def is_needed(task: int, taker: int, taken_at: int) -> bool:
        successors = (places[later] for later in edges.successors(task))
        return any(core == taker and at > taken_at for core, at in successors)

    unsent: dict[tuple[int, int], list[int]] = defaultdict(list)
    sent: dict[tuple[int, int], deque[tuple[int, list[int]]]] = defaultdict(deque)
    found = []
    for core, step in schedule.walk():
        here = position[core]
        if isinstance(step, Give):
            sent[core, step.to].append((here, unsent.pop((core, step.to), [])))
        elif isinstance(step, Take):
            given_at, ended = sent[step.source, core].popleft()
            needed = tuple(task for task in ended if is_needed(task, core, here))
            after, before = last_tasks[step.source][given_at], next_tasks[core][here]
            found.append(Sync(step.source, given_at, core, here, after, before, needed))
        else:
            for other in range(schedule.cores):
                unsent[core, other].append(step)
        position[core] += 1
    return found


def _latest_tasks(steps: tuple[Step, ...]) -> list[int | None]:
    """For each position, the last task among the steps up to it."""
    found: list[int | None] = [None]
    for step in steps:
        found.append(step if isinstance(step, int) else found[-1])
    return found[1:]


def named(graph: TaskGraph, tasks: tuple[int, ...], most: int = 4) -> str:
    names = [graph.tasks[task].name for task in tasks]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} more"]
    return ", ".join(names)
