"""Planning a whole scheme: how many cores, and for each operation a plan that fits the budget."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from kemgen.errors import DoesNotFit
from kemgen.graph.lanes import keeping_pairs
from kemgen.graph.model import Operation, Scheme
from kemgen.plan import chip
from kemgen.plan.choice import Chooser
from kemgen.plan.engines import has_use_for_engines, offered, usable_engines
from kemgen.plan.fitted import fitted_to
from kemgen.plan.model import OperationPlan, SchemePlan
from kemgen.plan.ram import Ram, widest
from kemgen.plan.request import Request
from kemgen.profile.model import Costs, Profile
from kemgen.targets.description import load_target


class OverBudget(DoesNotFit):
    def __init__(self, scheme: Scheme, budget_bytes: int, least_bytes: int) -> None:
        super().__init__(
            f"{scheme.name} does not fit in {budget_bytes} bytes of RAM. "
            f"The least that it can do with is {least_bytes}, on one core: --ram {least_bytes}."
        )
        self.least_bytes = least_bytes


def plan_scheme(scheme: Scheme, profile: Profile, request: Request) -> SchemePlan:
    request = within_chip([(scheme, profile)], request)
    scheme = fitted_to(scheme, load_target(profile.target))
    costs = Costs(scheme, profile, request.statistic)
    cores = 1 if request.strategy == "serial" else request.cores
    if request.ram_bytes is None:
        operations = operations_for(costs, request)
        planned = [Chooser(one, costs, request).fastest(cores) for one in operations]
    else:
        beside = request.shared or profile.runtime_bytes
        offers = [
            ([Chooser(one, costs, request) for one in offer], Ram(beside, engines))
            for engines, offer in _offers(costs, request).items()
        ]
        fitting = (_within(planners, ram, request.ram_bytes, cores) for planners, ram in offers)
        planned = min(filter(None, fitting), key=_total_cycles, default=[])
        if not planned:
            least = min(
                ram.total(1, max(planner.least_bytes() for planner in planners))
                for planners, ram in offers
            )
            raise OverBudget(scheme, request.ram_bytes, least)
    return with_notes(SchemePlan(scheme, profile, tuple(planned)), request)


def within_chip(cases: Sequence[tuple[Scheme, Profile]], request: Request) -> Request:
    """On a chip with little RAM, with the budget that these schemes have in one component.

    Unless one was asked for, it leaves room for all keys and outputs of each scheme where that can
    be. It always leaves room for the buffers of any one call.
    """
    target = load_target(cases[0][1].target)
    if not target.ram_bytes:
        return request
    shared = widest(filter(None, [request.shared, *(one.runtime_bytes for _, one in cases)]))
    least, calls, held = 0, 0, []
    tight = replace(request, ram_bytes=target.ram_bytes)  # only under a budget are outputs lent
    for whole, profile in cases:
        costs = Costs(fitted_to(whole, target), profile, request.statistic)
        operations = operations_for(costs, request)
        for one in costs.scheme.left_out:
            if one.option in request.options:
                raise DoesNotFit(
                    f"{whole.name} {one.name} does not fit the {target.ram_bytes:,} bytes of RAM "
                    f"of the {target.chip}, so it cannot have --{one.option} there."
                )
        workspace = max(Chooser(one, costs, tight).least_bytes() for one in operations)
        least = max(least, Ram(shared).total(1, workspace))
        calls = max(calls, chip.call_bytes(operations))
        held.append(chip.held_bytes(operations))
    most = chip.left_beside(target, calls)
    if least > most:
        raise chip.too_large(" with ".join(s.name for s, _ in cases), target, calls, least)
    roomy = [left for size in held if (left := chip.left_beside(target, size)) >= least]
    asked = roomy if request.ram_bytes is None else [request.ram_bytes]
    return replace(request, ram_bytes=min([most, *asked]), shared=shared)


def _offers(costs: Costs, request: Request) -> dict[frozenset[str], list[Operation]]:
    """By the engines that they may use. Those take stack, so a budget may be better without."""
    operations = operations_for(costs, request)
    offers = {usable_engines(operations): operations}
    needed = any(all(graph.engines for graph in one.variants) for one in operations)
    if request.accelerators == "auto" and not needed:
        offers.setdefault(frozenset(), operations_for(costs, replace(request, accelerators="off")))
    return offers


def operations_for(costs: Costs, request: Request) -> list[Operation]:
    """What may be chosen from. The scheme of `costs` is fitted to its target."""

    def choices(operation: Operation) -> Operation:
        operation = offered(costs.scheme, operation, request.accelerators)
        variants = (keeping_pairs(one, partial(costs.pays, one)) for one in operation.variants)
        return replace(operation, variants=tuple(variants))

    return [choices(o) for o in costs.scheme.operations if o.option in (None, *request.options)]


def with_notes(plan: SchemePlan, request: Request) -> SchemePlan:
    return replace(plan, notes=tuple(_notes(plan, request)))


def _within(
    planners: list[Chooser], ram: Ram, budget_bytes: int, most_cores: int
) -> list[OperationPlan]:
    """Each worker takes its stack from the budget, so fewer cores may be faster."""
    best: list[OperationPlan] = []
    for cores in range(most_cores, 0, -1):
        if best and sum(p.bound_cycles(cores) for p in planners) >= _total_cycles(best):
            break
        room = ram.room(cores, budget_bytes)
        if room > 0 and all(planner.fits(room) for planner in planners):
            planned = [planner.within(cores, room) for planner in planners]
            best = min(filter(None, (best, planned)), key=_total_cycles)
    return best


def _total_cycles(planned: list[OperationPlan]) -> int:
    return sum(one.predicted_cycles for one in planned)


def _notes(plan: SchemePlan, request: Request) -> Iterator[str]:
    within = f" within {request.ram_bytes:,} bytes" if request.ram_bytes else ""
    if request.accelerators == "force" and not has_use_for_engines(plan.scheme):
        yield (
            f"{plan.scheme.name} can use no engine of the {plan.profile.chip}, so "
            "--accelerators force changes nothing."
        )
    target = load_target(plan.profile.target)
    if omitted := chip.omissions(plan.scheme, target):
        yield omitted
    if not plan.leaves_room_for_keys(target, plan.ram_bytes):
        yield (
            f"{plan.scheme.name} leaves the {target.chip} room for the buffers of one call, but "
            "not for all keys and outputs at once."
        )
    for one in plan.reported:
        name = f"{plan.scheme.name} {one.operation.name}"
        if request.cores > 1 and request.strategy != "serial" and one.plan.schedule.cores == 1:
            yield f"{name}: a second core does not pay{within}, so it runs on one."
        if one.timed_out:
            yield f"{name}: the time limit ended the search, so another run may end differently."
