"""Every check that a scheme's plans must pass before they are written."""

from collections.abc import Mapping

from kemgen.check.engines import check_engine_times
from kemgen.check.plan import check_plan
from kemgen.plan.model import SchemePlan
from kemgen.profile.model import Costs


def check_scheme(whole: SchemePlan, locks: Mapping[str, str]) -> None:
    """`locks` has the lock of each engine that the target has."""
    costs = Costs(whole.scheme, whole.profile)
    for planned in whole.operations:
        graph = planned.plan.graph
        check_plan(planned.plan, locks)
        if graph.engines and planned.timetable.slots:  # a plan that is yet to be timed has none
            check_engine_times(graph, planned.timetable, locks, costs.latencies(graph))
