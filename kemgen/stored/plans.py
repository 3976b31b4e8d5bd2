"""Planning with what tuning has learned, which is what happens when no strategy is named."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import get_args

from kemgen.check.plan import UnsafePlan, check_shares
from kemgen.emit.choices import BuildChoices
from kemgen.errors import InputError
from kemgen.graph.model import Operation, Scheme
from kemgen.locations import SHIPPED_PROFILES
from kemgen.plan.component import plan_component
from kemgen.plan.engines import engine_tasks, locks_under
from kemgen.plan.fitted import fitted_to
from kemgen.plan.model import Case, SchemePlan
from kemgen.plan.operation import OperationPlanner
from kemgen.plan.planner import OverBudget, operations_for, plan_scheme, with_notes
from kemgen.plan.request import Accelerators, Request
from kemgen.profile.fingerprint import fingerprint
from kemgen.profile.model import Costs, Profile
from kemgen.profile.store import inconsistency
from kemgen.run.stale import difference_from, refreshed
from kemgen.stored.record import REMEDY, Entry, Goal, find_entry, profile_digest, schedule_of
from kemgen.targets.description import Target

Tell = Callable[[str], None]

# A tuned plan has been measured, and a fresh one only predicted.
_BENEFIT_OF_THE_DOUBT = 1.01


@dataclass(frozen=True)
class Known:
    """A scheme's best plan so far, and the tuning entry that it came from, if any."""

    plan: SchemePlan
    entry: Entry | None

    def fits_flash(self, request: Request) -> bool:
        used = self.entry.flash_bytes if self.entry and self.plan.tuned else None
        return request.flash_bytes is None or (used is not None and used <= request.flash_bytes)


def best_known(
    cases: Sequence[Case], request: Request, tell: Tell
) -> tuple[list[Known], BuildChoices]:
    target = cases[0].target
    usual = BuildChoices.usual(target)
    cases = [case._replace(scheme=fitted_to(case.scheme, target)) for case in cases]
    found = [_usable(*case, request, tell) for case in cases]
    builds = {one[1].build if one else usual for one in found}
    build = builds.pop() if len(builds) == 1 else usual
    entries: list[Entry | None] = []
    own_cases, planners = [], []
    for (scheme, profile, _), one in zip(cases, found, strict=True):
        if one and one[1].build != build:
            tell(
                f"{scheme.name} was tuned with other kernels or flags than these schemes share, so "
                "its tuning is not used. Schedule it alone, or tune them together."
            )
            one = None
        own = _profile_of_build(scheme, profile, target, *one, tell) if one else profile
        case = Case(scheme, own, target)
        own_cases.append(case)
        entries.append(one[1] if one else None)
        planners.append(partial(_stored, *case, *one) if one else partial(plan_scheme, *case))
    try:
        plans = plan_component(own_cases, request, planners)
    except OverBudget:
        if build == usual:
            raise
        return [Known(plan, None) for plan in plan_component(cases, request)], usual
    return list(map(Known, plans, entries)), build


def _usable(
    scheme: Scheme, profile: Profile, target: Target, request: Request, tell: Tell
) -> tuple[Path, Entry] | None:
    found = _entry_for(Costs(scheme, profile, target), target, request)
    if found is None or request.statistic != "median":
        return None
    path, entry = found
    if entry.fingerprint != fingerprint(scheme, target.isa):
        tell(f"{path} is stale, since the kernels have changed. Run `kemgen tune` again.")
        return None
    own = entry.own_profile
    if own and (
        problem := inconsistency(own, target.name, scheme.name) or own.missing_task(scheme)
    ):
        raise InputError(f"{path} is damaged in its own_profile: {problem}. {REMEDY}")
    if own and own.source != profile.source:
        tell(f"{path} has {own.source} costs, and the profile {profile.source} ones. Tune again.")
        return None
    # What a simulator chose says little about a board, but a user's own choice stands.
    shipped = path.is_relative_to(SHIPPED_PROFILES)
    return None if shipped and entry.source != profile.source else found


def _profile_of_build(
    scheme: Scheme, profile: Profile, target: Target, path: Path, entry: Entry, tell: Tell
) -> Profile:
    """Other flags and C twins give other depths, and a user may have edited the entry's build."""
    if entry.own_profile is None and entry.build == BuildChoices.usual(target):
        return profile
    profile = entry.own_profile or profile
    if difference := difference_from(profile, scheme, target, entry.build):
        tell(f"{path} has no profile of its own build: {difference}.")
        return refreshed(profile, scheme, target, entry.build, tell)
    return profile


def _entry_for(costs: Costs, target: Target, request: Request) -> tuple[Path, Entry] | None:
    """The goal's own entry, or else the fastest from another --accelerators that this allows."""
    scheme = costs.scheme
    goal = Goal.of(request, scheme)
    if own := find_entry(target.name, scheme.name, goal):
        return own
    operations = operations_for(costs, request)
    goals = (replace(goal, accelerators=mode) for mode in get_args(Accelerators))
    allowed = [
        found
        for found in (find_entry(target.name, scheme.name, other) for other in goals)
        if found and all(_is_offered(one, found[1]) for one in operations)
    ]
    return min(allowed, key=lambda found: found[1].measured_cycles, default=None)


def _is_offered(operation: Operation, entry: Entry) -> bool:
    stored = entry.plans.get(operation.name)
    return stored is not None and any(
        engine_tasks(graph.on_engines(stored.on_engines)) == stored.on_engines
        for graph in operation.variants
        if graph.variant == stored.variant
    )


def _stored(
    scheme: Scheme, profile: Profile, target: Target, path: Path, entry: Entry, request: Request
) -> SchemePlan:
    """If the profile or the goal is another, a fresh plan may be better, or alone in fitting."""
    try:
        tuned = _adopted(Costs(scheme, profile, target), request, entry)
    except (KeyError, ValueError, UnsafePlan) as error:
        why = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{path} is damaged: {why}. {REMEDY}") from error
    fits = request.has_room_for(tuned.needs)
    is_for_this = entry.goal == Goal.of(request, scheme)
    if fits and is_for_this and profile_digest(profile) == entry.profile_digest:
        return tuned
    fresh = plan_scheme(scheme, profile, target, request)
    clearly_worse = tuned.predicted_cycles > _BENEFIT_OF_THE_DOUBT * fresh.predicted_cycles
    return fresh if clearly_worse or not fits else tuned


def _adopted(costs: Costs, request: Request, entry: Entry) -> SchemePlan:
    planned = []
    for operation in operations_for(costs, request):
        stored = entry.plans[operation.name]
        graph = {graph.variant: graph for graph in operation.variants}[stored.variant]
        if not _is_offered(operation, entry):
            raise ValueError(f"{operation.name} cannot have just those tasks on engines")
        graph = graph.on_engines(stored.on_engines)
        schedule = schedule_of(stored.lanes)
        if not 1 <= schedule.cores <= request.cores:
            raise ValueError(f"{operation.name} has {schedule.cores} shares")
        check_shares(graph, schedule.shares, locks_under(request, costs.target))
        adopted = OperationPlanner(operation, costs, request).adopt(graph, schedule)
        planned.append(replace(adopted, strategy=stored.strategy, tuned=True))
    return with_notes(
        SchemePlan(costs.scheme, costs.profile, costs.target, tuple(planned)), request
    )
