"""The paper's polyvec_add sweep on the simulator: n calls on one core, and split across two."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kemgen import Graph, Library, reads, value, writes
from kemgen.emit.component import component_files
from kemgen.graph.model import Operation, Scheme
from kemgen.plan.model import SchemePlan
from kemgen.plan.operation import OperationPlanner, problem_of
from kemgen.plan.request import Request
from kemgen.profile.model import Costs
from kemgen.run.bench import bench_scheme
from kemgen.run.build import temporary_component
from kemgen.run.measure import measure_profile
from kemgen.schedule.strategies import STRATEGIES, Settings
from kemgen.targets.description import load_target

_ADD = Library("add.c", "add.h").kernel(
    "poly_add_repeatedly",
    {"sum": writes("uint16_t", 256), "term": reads("uint16_t", 256), "times": value()},
)


@dataclass(frozen=True)
class Sweep:
    overhead_cycles: int
    cycles: dict[int, tuple[int, int]]  # by n: on one core and on two, without the call's own

    def gain(self, n: int) -> float:
        single, dual = self.cycles[n]
        return 1 - dual / single

    def break_even_cycles(self) -> float:
        """The one-core time at which the two lines cross."""
        (single, dual), (next_single, next_dual) = list(self.cycles.values())[:2]
        slope = (next_dual - dual) / (next_single - single)
        return (dual - slope * single) / (1 - slope)


def _operation(n: int) -> Operation:
    graph = Graph(f"add{n}")
    sums, terms = graph.output("sums", 512, "uint16_t"), graph.input("terms", 512, "uint16_t")
    for half in range(2):
        graph.task(f"half {half}", _ADD, sums.split(2)[half], terms.split(2)[half], n)
    return Operation((graph.finish(),))


def sweep(counts: Sequence[int]) -> Sweep:
    target = load_target("esp32")
    scheme = Scheme("sweep", "sweep", tuple(map(_operation, counts)), source=Path(__file__))
    costs = Costs(scheme, measure_profile(scheme, target), target)
    runtime = costs.profile.runtime_cycles

    def measured(strategy: str) -> list[int]:
        """Time a strategy's schedules directly, as the planner declines splits that do not pay."""
        planned = []
        for operation in scheme.operations:
            graph = operation.variants[0]
            schedule = STRATEGIES[strategy](problem_of(graph, costs, 2), Settings()).schedule
            planned.append(OperationPlanner(operation, costs, Request(2)).adopt(graph, schedule))
        files = component_files(
            [SchemePlan(scheme, costs.profile, target, tuple(planned))], target, "", least_cores=2
        )
        with temporary_component(files) as component:
            rows = bench_scheme(component, scheme.name, target)
        return [row.measured_cycles - runtime.call for row in rows]

    pairs = zip(measured("serial"), measured("fork-join"), strict=True)
    return Sweep(runtime.fork_join, dict(zip(counts, pairs, strict=True)))
