"""What every reader shares: the limits, the rules for weights, and the checks on a whole graph."""

import heapq
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from kemgen.errors import InputError
from kemgen.files import MEGABYTE
from kemgen.schedule.problem import Edge, Problem, without_implied

MAX_BYTES = 32 * MEGABYTE
MAX_TASKS = 5_000  # this limit and the next apply to all graphs of a file together
MAX_EDGES = 1_000_000
MAX_WEIGHT = 10**12  # so that the longest path is exact as a float

UNNAMED = "graph"

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_LONGEST_CYCLE_SHOWN = 12
_MOST_NOTES = 20


@dataclass(frozen=True)
class PlainGraph:
    """A graph of weights, with no code. Tasks keep the file's order where the edges allow it."""

    name: str
    operation: str
    names: tuple[str, ...]
    cycles: tuple[int, ...]
    edges: tuple[Edge, ...]
    stages: tuple[str, ...]
    resources: tuple[str | None, ...]
    notes: tuple[str, ...] = ()  # tells the user what the reader ignored

    def problem(self, cores: int) -> Problem:
        edges = without_implied(len(self.names), self.edges)
        return Problem(self.names, self.cycles, edges, self.stages, self.resources, cores)


def shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


class Source:
    """A file that is being read.

    A `place` is any number by which a reader marks a position. `line_of` turns it into a line
    number, which may be slow, so that happens only for a message.
    """

    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text
        self.line_of: Callable[[int], int] = int
        self.tasks = self.edges = 0
        self.notes: list[str] = []  # for the graph that is being read
        self._ignored: set[tuple[str, str]] = set()

    def note_ignored(self, place: int, owner: str, key: str) -> None:
        """Note, once in a file, that this key of a task or an edge is not read."""
        if (owner, key) in self._ignored or len(self._ignored) > _MOST_NOTES:
            return
        self._ignored.add((owner, key))
        what = f"the key {shown(key)} is ignored, on this and any other {owner}"
        if len(self._ignored) > _MOST_NOTES:
            what = "more unknown keys follow, and are ignored too"
        self.notes.append(f"{self.path}, line {self.line_of(place)}: {what}.")

    def error(self, place: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.line_of(place)}: {problem}.")

    def too_many(self, things: str, limit: int) -> InputError:
        return InputError(f"{self.path} has more {things} than the limit of {limit:,}.")


@dataclass(slots=True)
class _Task:
    place: int
    cycles: int
    stage: str | None
    resource: str | None


@dataclass
class Collector:
    """Gathers one graph, whose tasks and edges may come in any order."""

    source: Source
    _tasks: dict[str, _Task] = field(default_factory=dict)
    _inputs: dict[str, dict[str, int]] = field(default_factory=dict)  # later: earlier: delay
    _mentions: dict[str, int] = field(default_factory=dict)  # where an edge first names a task

    def task(
        self,
        place: int,
        name: str,
        weight: object,
        stage: str | None = None,
        resource: str | None = None,
    ) -> None:
        self.source.tasks += 1
        if self.source.tasks > MAX_TASKS:
            raise self.source.too_many("tasks", MAX_TASKS)
        if name in self._tasks:
            first = self.source.line_of(self._tasks[name].place)
            raise self.source.error(place, f"task {shown(name)} is already on line {first}")
        self._tasks[name] = _Task(place, self._whole(place, weight, name), stage, resource or None)

    def edge(self, place: int, earlier: str, later: str, weight: object = None) -> None:
        """Add an edge. If two edges join the same tasks, the longer delay counts."""
        self.source.edges += 1
        if self.source.edges > MAX_EDGES:
            raise self.source.too_many("edges", MAX_EDGES)
        delay = self._whole(place, weight, earlier, later) if weight is not None else 0
        if later not in self._inputs:
            self._inputs[later] = {}
            self._mentions.setdefault(later, place)
        self._mentions.setdefault(earlier, place)
        if delay >= self._inputs[later].get(earlier, 0):
            self._inputs[later][earlier] = delay

    def _whole(self, place: int, weight: object, *tasks: str) -> int:
        text = str(weight).strip()
        if text.isascii() and text.isdigit() and len(text) < len(str(MAX_WEIGHT)):
            return int(text)
        owner = ("task " if len(tasks) == 1 else "the edge ") + " -> ".join(map(shown, tasks))
        if weight is None:
            raise self.source.error(place, f"{owner} has no weight")
        if not NUMBER.fullmatch(text):
            fault = "is not a number"
        elif (number := Decimal(text)) < 0:
            fault = "is negative"
        elif number > MAX_WEIGHT:
            fault = f"is over the limit of {MAX_WEIGHT:,}"
        elif number != int(number):
            fault = "is not whole; give all weights in a smaller unit"
        else:
            return int(number)
        raise self.source.error(place, f"{owner} has the weight {shown(weight)}, which {fault}")

    def finish(self, place: int, name: str, operation: str) -> PlainGraph:
        for task, mention in self._mentions.items():
            if task not in self._tasks:
                raise self.source.error(
                    mention, f"an edge names the task {shown(task)}, which is never given a weight"
                )
        if not self._tasks:
            raise self.source.error(place, "the graph has no tasks")
        levels: dict[str, int] = {}
        for task in self._in_order():
            levels[task] = 1 + max(map(levels.__getitem__, self._inputs.get(task, ())), default=0)
        number = {task: index for index, task in enumerate(levels)}
        tasks, notes = self._tasks, tuple(self.source.notes)
        self.source.notes.clear()
        return PlainGraph(
            name,
            operation,
            names=tuple(levels),
            cycles=tuple(tasks[task].cycles for task in levels),
            edges=tuple(
                (number[earlier], index, delay)
                for later, index in number.items()
                for earlier, delay in self._inputs.get(later, {}).items()
            ),
            stages=tuple(tasks[task].stage or f"level_{level}" for task, level in levels.items()),
            resources=tuple(tasks[task].resource for task in levels),
            notes=notes,
        )

    def _in_order(self) -> Iterator[str]:
        names = list(self._tasks)
        blockers = [len(self._inputs.get(task, ())) for task in names]
        users: dict[str, list[int]] = {task: [] for task in names}
        for index, task in enumerate(names):
            for earlier in self._inputs.get(task, ()):
                users[earlier].append(index)
        ready = [index for index, count in enumerate(blockers) if not count]
        while ready:
            task = names[heapq.heappop(ready)]
            yield task
            for index in users.pop(task):
                blockers[index] -= 1
                if not blockers[index]:
                    heapq.heappush(ready, index)
        if users:
            raise self._cycle(list(users))

    def _cycle(self, stuck: list[str]) -> InputError:
        """Name one cycle. Each stuck task waits for another, so a walk backwards must repeat."""
        waiting, task = set(stuck), stuck[0]
        walked: dict[str, int] = {}
        while task not in walked:
            walked[task] = len(walked)
            task = next(earlier for earlier in self._inputs[task] if earlier in waiting)
        path = list(map(shown, [task, *reversed(list(walked)[walked[task] :])]))
        if len(path) > _LONGEST_CYCLE_SHOWN:
            path[_LONGEST_CYCLE_SHOWN - 2 : -1] = ["..."]
        problem = f"task {shown(task)} is part of a cycle, {' -> '.join(path)}"
        return self.source.error(self._tasks[task].place, problem)
