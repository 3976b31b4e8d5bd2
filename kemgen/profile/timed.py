"""The graphs that a profile times: a scheme's own, and copies of them that use its engines."""

from collections.abc import Iterator
from dataclasses import replace

from kemgen.graph.engines import jobs
from kemgen.graph.model import Scheme, Task, TaskGraph


def timed_scheme(scheme: Scheme) -> Scheme:
    """Follows each variant that can use an engine with a copy in which every such task does."""
    operations = (
        replace(one, variants=tuple(timed for graph in one.variants for timed in _timed(graph)))
        for one in scheme.operations
    )
    return replace(scheme, operations=tuple(operations))


def _timed(graph: TaskGraph) -> Iterator[TaskGraph]:
    graph = replace(graph, tasks=tuple(_with_waits(graph)))
    yield graph
    if any(task.on_engine for task in graph.tasks):
        yield graph.on_engines(range(len(graph.tasks)))


def _with_waits(graph: TaskGraph) -> Iterator[Task]:
    """Adds a wait right after each start, which times the engine's work apart from the core's."""
    waits = {start: graph.tasks[collect].waiting for start, collect in jobs(graph)}
    for number, task in enumerate(graph.tasks):
        yield task
        if wait := waits.get(number):
            yield wait
