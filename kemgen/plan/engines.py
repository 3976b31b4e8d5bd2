"""The variants and implementations that `--accelerators` allows on a target."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from kemgen.graph.engines import limited_to
from kemgen.graph.model import Operation, Scheme, TaskGraph
from kemgen.plan.request import Accelerators, Request
from kemgen.targets.description import Target


def locks_under(request: Request, target: Target) -> Mapping[str, str]:
    """The lock that guards each engine that a plan may use."""
    return {} if request.accelerators == "off" else dict(target.engines)


def usable_engines(operations: Iterable[Operation]) -> frozenset[str]:
    graphs = (graph for operation in operations for graph in operation.variants)
    return frozenset().union(*(_forced(graph).engines for graph in graphs))


def uses_or_may_use_engines(graph: TaskGraph) -> bool:
    return any(task.kernel.engine or task.kernel.on_engine for task in graph.tasks)


def can_use_engines(operation: Operation) -> bool:
    return any(map(uses_or_may_use_engines, operation.variants))


def has_use_for_engines(scheme: Scheme) -> bool:
    return any(map(can_use_engines, scheme.operations))


def offered(scheme: Scheme, operation: Operation, accelerators: Accelerators) -> Operation:
    """Limit an operation to the variants and implementations that `accelerators` allows."""
    if accelerators == "auto" or not can_use_engines(operation):
        return operation
    if accelerators == "off":
        return limited_to(replace(scheme, operations=(operation,)), ()).operations[0]
    needy = [graph for graph in operation.variants if graph.engines]
    able = [graph for graph in operation.variants if uses_or_may_use_engines(graph)]
    return replace(operation, variants=tuple(map(_forced, needy or able)))


def engine_tasks(graph: TaskGraph) -> tuple[int, ...]:
    """List the tasks that use an engine. With the variant's name, they identify a plan's graph."""
    return tuple(number for number, task in enumerate(graph.tasks) if task.kernel.engine)


def _forced(graph: TaskGraph) -> TaskGraph:
    return graph.on_engines(range(len(graph.tasks)))
