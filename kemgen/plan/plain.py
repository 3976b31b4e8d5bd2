"""A plain task graph has no buffers and no code, so its plan is only a checked timetable."""

from dataclasses import dataclass

from kemgen.plan.request import Request
from kemgen.schedule.strategies import STRATEGIES, Outcome, Settings
from kemgen.schedule.timing import Timetable, predict
from kemgen.taskfiles import PlainGraph
from kemgen.taskfiles.check import check_timetable


@dataclass(frozen=True)
class PlainPlan:
    graph: PlainGraph
    strategy: str
    outcome: Outcome
    timetable: Timetable

    @property
    def serial_cycles(self) -> int:
        return sum(self.graph.cycles)

    @property
    def crossings(self) -> int:
        """The edges between cores."""
        slots = self.timetable.slots
        return sum(
            slots[earlier].core != slots[later].core for earlier, later, _ in self.graph.edges
        )

    @property
    def gap(self) -> float:
        bound = self.outcome.lower_bound_cycles
        return self.timetable.makespan / bound - 1 if bound else 0.0


def plan_plain(graph: PlainGraph, request: Request) -> PlainPlan:
    problem = graph.problem(request.cores)
    settings = Settings(request.gamma_cycles, request.time_limit_seconds)
    outcome = STRATEGIES[request.strategy](problem, settings)
    timetable = predict(problem, outcome.schedule)
    check_timetable(graph, request.cores, timetable)
    return PlainPlan(graph, request.strategy, outcome, timetable)
