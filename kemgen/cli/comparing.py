"""The compare command."""

from typing import TYPE_CHECKING, Any

import click

from kemgen.cli import completion, options, reports
from kemgen.cli.options import DEFAULT_TARGET, print_json, tell, working
from kemgen.cli.planning import best_plans, known_plans, plain_graphs, searches_in
from kemgen.cli.requests import (
    STRATEGY_HELP,
    Choices,
    how_to_search,
    request_for,
    what_to_build,
)
from kemgen.errors import DoesNotFit, InputError, ToolError

if TYPE_CHECKING:
    from kemgen.emit.choices import BuildChoices
    from kemgen.graph.model import Scheme
    from kemgen.plan.model import Case, SchemePlan
    from kemgen.plan.request import Request
    from kemgen.report.choosing import Flash, Misfit, Option
    from kemgen.report.published import Scenario
    from kemgen.stored.plans import Known
    from kemgen.targets.description import Target

_COMPARED = ("serial", "fork-join", "amdahl", "list")


@click.command()
@click.argument(
    "names", nargs=-1, metavar="[SCHEME | GRAPH_FILE]...", shell_complete=completion.schemes
)
@click.option(
    "--target",
    "target_names",
    multiple=True,
    metavar="T",
    shell_complete=completion.targets,
    help="May be repeated.  [default: esp32]",
)
@what_to_build
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    metavar="S",
    shell_complete=completion.strategies,
    help=f"{STRATEGY_HELP} May be repeated.  [default: all but optimal]",
)
@how_to_search
@click.option("--brief", is_flag=True, help="Only the side-by-side table, of schedule's own plans.")
@click.option("--front", is_flag=True, help="Show how cycles grow as RAM shrinks.")
@reports.options
@options.as_json
def compare(
    names: tuple[str, ...],
    target_names: tuple[str, ...],
    strategies: tuple[str, ...],
    brief: bool,
    front: bool,
    as_json: bool,
    **typed: Any,
) -> None:
    """Set schemes, targets and strategies side by side. Writes no component.

    \b
    It shows time, cycles, RAM, flash, key and ciphertext sizes, and any energy that is stored.
      kemgen compare
      kemgen compare 768 x25519 --target esp32s3 --target rp2040 --brief
      kemgen compare 768 --front
      kemgen compare --html report.html
      kemgen compare kyber512-90s --target esp32s3     (also beside its paper)
    """
    from kemgen.graph.catalogue import load_schemes
    from kemgen.plan.model import Case
    from kemgen.report.choosing import (
        Misfit,
        misfit_rows,
        option_rows,
        partial_misfits,
        show_side_by_side,
    )
    from kemgen.report.plans import show_comparison
    from kemgen.report.published import scenario_rows, show_scenarios
    from kemgen.run.profiles import profile_for
    from kemgen.targets.description import load_target

    if brief and front:
        raise InputError("--brief and --front exclude each other.")
    targets = list(dict.fromkeys(map(load_target, target_names or [DEFAULT_TARGET])))
    files = reports.Reports(typed)
    choices, chosen = (
        Choices(**typed),
        list(strategies or ([None] if front or brief else _COMPARED)),
    )
    if plain_graphs(names, targets[0], choices, chosen, as_json, [f"--{n}" for n in files.paths]):
        return
    schemes = load_schemes(names)
    searches = searches_in(schemes) * len(targets)
    requests = {t: [request_for(t, choices, one, searches) for one in chosen] for t in targets}
    if front:
        _fronts(schemes, requests, files, as_json)
        return
    rows: list[dict[str, Any]] = []
    entries: list[Option | Misfit] = []
    for target in targets:
        cases, groups = [], []
        for scheme in schemes:
            try:
                with working(f"Planning {scheme.name}"):
                    case = Case(scheme, profile_for(scheme, target, tell), target)
                    option, group = _side_by_side(
                        case, target, requests[target], not strategies, brief
                    )
                    files.add(group, target, is_front=False)
            except DoesNotFit as refusal:
                entries.append(misfit := Misfit(scheme, target, str(refusal)))
                rows += misfit_rows(misfit)
                continue
            omitted = partial_misfits(option.plan, target)
            entries += [option, *omitted]
            rows += [row for request, plan in group for row in option_rows(option, plan, request)]
            rows += [row for misfit in omitted for row in misfit_rows(misfit)]
            cases.append(case)
            groups.append([plan for _, plan in group])
        _note_sharing(entries, target, requests[target][-1].ram_bytes)
        if groups and not (as_json or brief):
            show_comparison(groups)
        for case in () if brief else cases:
            scenarios = _published_scenarios(case, target)
            rows += [row for scenario in scenarios for row in scenario_rows(scenario)]
            if scenarios and not as_json:
                show_scenarios(case[0].name, scenarios)
    misfits = [one for one in entries if isinstance(one, Misfit)]
    if choices.ram and misfits == entries:
        raise InputError(misfits[0].reason)
    files.write([one.reason for one in misfits])
    if as_json:
        print_json(rows)
    else:
        show_side_by_side(entries)


def _note_sharing(entries: list["Option | Misfit"], target: "Target", budget: int | None) -> None:
    """Each scheme is compared as a component of its own, and so has the whole budget."""
    from kemgen.plan.model import component_bytes
    from kemgen.report.choosing import Option

    plans = [one.plan for one in entries if isinstance(one, Option)]
    plans = [plan for plan in plans if plan.profile.target == target.name]
    if budget and plans and (together := component_bytes(plans)) > budget:
        tell(
            f"On the {target.chip}, each of these plans fits {budget:,} bytes alone. In one "
            f"component they would take {together:,}, so `kemgen schedule` of them all chooses "
            "smaller plans, or names the least that fits."
        )


def _fronts(
    schemes: list["Scheme"],
    requests: dict["Target", list["Request"]],
    files: reports.Reports,
    as_json: bool,
) -> None:
    from kemgen.plan.front import ram_front
    from kemgen.report.plans import plan_rows, show_front
    from kemgen.run.profiles import profile_for

    rows = []
    for target, wanted in requests.items():
        cases = [(scheme, profile_for(scheme, target, tell), target) for scheme in schemes]
        for points in (ram_front(*case, request, tell) for case in cases for request in wanted):
            rows += [row for request, plan in points for row in plan_rows(plan, request)]
            if not as_json:
                show_front(points)
            files.add(points, target, is_front=True)
    files.write()
    if as_json:
        print_json(rows)


def _side_by_side(
    case: "Case",
    target: "Target",
    requests: list["Request"],
    with_tuned: bool,
    only_best: bool,
) -> tuple["Option", list[tuple["Request", "SchemePlan"]]]:
    """The best plan is `schedule`'s own, or else the fastest of the strategies that were named."""
    from kemgen.emit.choices import BuildChoices
    from kemgen.energy.store import current_recordings
    from kemgen.plan.planner import plan_scheme
    from kemgen.report.choosing import Option
    from kemgen.stored.plans import Known

    recordings = current_recordings(case[0], target, tell)
    if with_tuned:
        (best,), build = known_plans([case], target, requests[-1], use_tuning=True)
        others = [] if only_best else requests if best.plan.tuned else requests[:-1]
        group = [*((one, plan_scheme(*case, one)) for one in others), (requests[-1], best.plan)]
    else:
        group = [(one, plan_scheme(*case, one)) for one in requests]
        fastest = min(reversed(group), key=lambda one: one[1].predicted_cycles)
        best, build = Known(fastest[1], None), BuildChoices.usual(target)
        group = [fastest] if only_best else group
    return Option(best.plan, _flash(best, build, target), recordings), group


def _flash(known: "Known", build: "BuildChoices", target: "Target") -> "Flash":
    """Tuning has built its plans already. No other figure needs a compiler."""
    from kemgen.report.choosing import Flash

    if known.entry and known.plan.tuned and target.sdk != "npm":
        return Flash(known.entry.flash_bytes, "in the build that was tuned")
    if target.lacks_cores_for(known.plan.cores):
        return Flash(None, f"the {target.chip} cannot run a plan for {known.plan.cores} cores.")
    from kemgen.run.flash import flash_bytes  # the toolchains are slow to import

    try:
        return Flash(flash_bytes(known.plan, build, target), "in a build made here")
    except ToolError as error:
        return Flash(None, str(error).splitlines()[0])


def _published_scenarios(case: "Case", target: "Target") -> list["Scenario"]:
    """Ours are what `schedule` gives with just --cores and --accelerators."""
    from kemgen.plan.request import Request
    from kemgen.report.peers import publications
    from kemgen.report.published import Scenario

    def planned(request: Request) -> "SchemePlan":
        return best_plans([case], target, request, use_tuning=True)[0][0]

    scenarios = []
    for theirs in publications(case[0].name) if target.source != "host" else ():
        requests = [Request(theirs.cores, accelerators=setting) for setting in theirs.beside]
        if theirs.cores <= target.cores:
            scenarios.append(Scenario(theirs, {request: planned(request) for request in requests}))
    return scenarios
