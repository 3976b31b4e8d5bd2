"""List scheduling: one pass that puts each task where it can start first."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence

from kemgen.schedule.draft import Draft, Spans, draft, first_gap
from kemgen.schedule.problem import Problem


def heft(problem: Problem, delay_share: float = 1) -> Draft:
    """HEFT (Topcuoglu, Hariri and Wu, 2002): longest path first, into the earliest gap."""
    return into_gaps(problem, [-level for level in problem.levels(delay_share)])


def into_gaps(problem: Problem, priority: Sequence[float]) -> Draft:
    """Put each task into the earliest gap, lowest `priority` value first where the edges allow.

    A task runs in software where that ends sooner than waiting for its engine.
    """
    cycles, crossing = list(problem.cycles), problem.runtime.wake if problem.runtime else 0
    turn = list(priority)
    for task, predecessors in enumerate(problem.predecessors):
        turn[task] = max([turn[task], *map(turn.__getitem__, predecessors)])
    busy: list[Spans] = [[] for _ in range(problem.cores)]
    held: dict[str | None, Spans] = {resource: [] for resource in problem.resources if resource}
    locked: dict[str | None, Spans] = {lock: [] for lock in problem.locks.values()}
    software = set()
    # A task of no cycles fits between two spans that touch, so then they must stay apart.
    merge = all(cycles) and all(problem.in_software.values())
    core, end = [0] * len(problem), [0] * len(problem)

    for task in sorted(range(len(problem)), key=turn.__getitem__):
        needed = held.get(problem.resources[task], locked.get(problem.locks.get(task)))
        choices = []
        for here, arrival in openings(problem, task, core, end, crossing):
            now = first_gap(busy[here], arrival, cycles[task])
            while needed and (free := first_gap(needed, now, cycles[task])) > now:
                now = first_gap(busy[here], free, cycles[task])
            choices.append((now + cycles[task], False, here))
            if slower := problem.in_software.get(task):
                choices.append((first_gap(busy[here], arrival, slower) + slower, True, here))
        end[task], in_software, core[task] = min(choices)
        if in_software:
            software.add(task)
            cycles[task], needed = problem.in_software[task], None
        _book(busy[core[task]], end[task] - cycles[task], end[task], merge)
        if needed is not None:
            _book(needed, end[task] - cycles[task], end[task], merge)
    order = sorted(range(len(problem)), key=lambda task: (end[task] - cycles[task], end[task]))
    return draft(problem, order, core, frozenset(software))


def _book(spans: Spans, start: int, end: int, merge: bool) -> None:
    """Add a span. Merging it with those that it touches keeps the search for a gap short."""
    first = last = bisect_left(spans, (end, start))
    if merge and first and spans[first - 1][0] == start:
        first -= 1
        start = spans[first][1]
    if merge and last < len(spans) and spans[last][1] == end:
        end = spans[last][0]
        last += 1
    spans[first:last] = [(end, start)]


def openings(
    problem: Problem, task: int, core: Sequence[int], end: Sequence[int], crossing: int
) -> Iterable[tuple[int, int]]:
    """Give each core that may run the task, with the earliest time at which it could start."""
    arrivals = _arrivals(problem, task, core, end, crossing)
    if job := problem.collected.get(task):
        here = core[job.start]
        return [(here, max(arrivals[here], end[job.start] + job.latency_cycles))]
    return enumerate(arrivals)


def _arrivals(
    problem: Problem, task: int, core: Sequence[int], end: Sequence[int], crossing: int
) -> list[int]:
    """For each core, when all of the task's inputs can be there."""
    ended = latest = source = from_others = 0
    for earlier, delay in problem.inputs[task]:
        if end[earlier] > ended:
            ended = end[earlier]
        arrival = end[earlier] + delay + crossing
        if arrival > latest:
            if core[earlier] != source:
                from_others, source = latest, core[earlier]
            latest = arrival
        elif arrival > from_others and core[earlier] != source:
            from_others = arrival
    arrivals = [latest] * problem.cores
    arrivals[source] = max(ended, from_others)
    return arrivals


def justified(problem: Problem, drafted: Draft, jitter: Callable[[], float]) -> Draft:
    """Packs the tasks against the end, and then against the start again, which closes gaps.

    This is forward-backward improvement. `jitter` gives the cycles to add to each task's turn.
    """
    for direction in (problem.mirrored, problem):
        drafted = into_gaps(direction, [jitter() - end for end in reversed(drafted.end)])
    return drafted


def trees(problem: Problem, limit_cycles: float) -> list[int]:
    """Group tasks into trees of at most `limit_cycles`, and give the root of each task.

    In a tree, each task but the root has exactly one successor.
    """
    successors, weights = problem.successors, list(problem.cycles)
    root = list(range(len(problem)))
    for task, predecessors in enumerate(problem.predecessors):
        feeders = [earlier for earlier in predecessors if len(successors[earlier]) == 1]
        whole = weights[task] + sum(weights[earlier] for earlier in feeders)
        if whole <= limit_cycles:
            weights[task] = whole
            for earlier in feeders:
                root[earlier] = task
    for task in reversed(range(len(problem))):
        root[task] = root[root[task]]
    return root
