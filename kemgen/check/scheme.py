"""Every check that a scheme's plans must pass before they are written."""

from collections.abc import Mapping, Sequence

from kemgen.check.engines import check_engine_times
from kemgen.check.plan import check_plan
from kemgen.errors import CheckError
from kemgen.plan import chip
from kemgen.plan.model import SchemePlan, component_bytes
from kemgen.profile.model import Costs
from kemgen.targets.description import Target


def check_room(plans: Sequence[SchemePlan], target: Target) -> None:
    """Check that the plans fit a small chip together, although each was made for it alone."""
    own_bytes = component_bytes(plans)
    callers_bytes = chip.call_bytes(one.operation for plan in plans for one in plan.operations)
    if target.ram_bytes and own_bytes > chip.left_beside(target, callers_bytes):
        names = " with ".join(plan.scheme.name for plan in plans)
        raise chip.too_large(names, target, callers_bytes, own_bytes)


def check_budget(plans: Sequence[SchemePlan], budget_bytes: int | None) -> None:
    if budget_bytes is not None and (used := component_bytes(plans)) > budget_bytes:
        raise CheckError(
            f"the plans take {used} bytes of RAM together, which is more than --ram {budget_bytes}."
        )


def check_scheme(whole: SchemePlan, locks: Mapping[str, str]) -> None:
    """Check every plan of a scheme. `locks` names the lock of each engine that the target has."""
    costs = Costs(*whole.case)
    for planned in whole.operations:
        graph = planned.plan.graph
        check_plan(planned.plan, locks)
        if graph.engines and planned.timetable.slots:  # a plan that is yet to be timed has none
            check_engine_times(graph, planned.timetable, locks, costs.latencies(graph))
