"""The rules for graphs that use hardware engines, and for chips that lack an engine.

An engine holds one job at a time, so its jobs run in the order in which they are written.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

from kemgen.errors import InputError
from kemgen.graph.model import Operation, Phase, Scheme, Task, TaskGraph


def _job_steps(graph: TaskGraph) -> list[list[int]]:
    """For each engine, the tasks that start and collect."""
    steps = defaultdict(list)
    for number, task in enumerate(graph.tasks):
        if task.kernel.phase is not Phase.WHOLE:
            steps[task.kernel.engine].append(number)
    return list(steps.values())


def jobs(graph: TaskGraph) -> list[tuple[int, int]]:
    """Pair the index of each task that starts an engine with that of the task that collects."""
    return [job for steps in _job_steps(graph) for job in zip(steps[::2], steps[1::2], strict=True)]


def engine_order(graph: TaskGraph) -> Iterator[tuple[int, int]]:
    """Return the edges that keep each engine's starts and collects in their written order."""
    for steps in _job_steps(graph):
        yield from pairwise(steps)


def check_jobs(graph: TaskGraph) -> None:
    """Refuse a graph that uses an engine again before its running job has been collected."""
    started: dict[str, Task] = {}
    for task in graph.tasks:
        kernel = task.kernel.on_engine or task.kernel
        if kernel.engine is None:
            continue
        running = started.pop(kernel.engine, None)
        if kernel.phase is Phase.COLLECT:
            if running is None:
                raise task.error(f"collects from {kernel.engine}, which no task has started")
        elif running is not None:
            raise task.error(f"needs {kernel.engine} before {running.name!r} is collected")
        elif kernel.phase is Phase.START:
            started[kernel.engine] = task
    for engine, task in started.items():
        raise task.error(f"starts {engine}, and no task collects from it")


def limited_to(scheme: Scheme, engines: Collection[str]) -> Scheme:
    """Drop the variants and the kernels that need an engine other than those given."""

    def offered(task: Task) -> Task:
        other = task.kernel.on_engine
        if other is None or other.engine in engines:
            return task
        return replace(task, kernel=replace(task.kernel, on_engine=None))

    def limited(operation: Operation) -> Operation:
        variants = tuple(
            replace(graph, tasks=tuple(map(offered, graph.tasks)))
            for graph in operation.variants
            if graph.engines <= set(engines)
        )
        if not variants:
            lacking = ", ".join(sorted(operation.variants[0].engines - set(engines)))
            raise InputError(
                f"{scheme.name} {operation.name} needs an engine that is off, or that the target "
                f"lacks: {lacking}."
            )
        return replace(operation, variants=variants)

    return replace(scheme, operations=tuple(map(limited, scheme.operations)))
