"""The commands that plan from profiles: schedule and compare."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kemgen.cli import options
from kemgen.cli.options import DEFAULT_TARGET, GENERATED, print_json, tell
from kemgen.cli.requests import (
    STRATEGY_HELP,
    Choices,
    command_line,
    how_to_search,
    request_for,
    what_to_build,
)
from kemgen.errors import DoesNotFit, InputError, ToolError

if TYPE_CHECKING:
    from kemgen.emit.choices import BuildChoices
    from kemgen.graph.model import Scheme
    from kemgen.plan.model import SchemePlan
    from kemgen.plan.request import Request
    from kemgen.profile.model import Profile
    from kemgen.report.choosing import Flash, Option
    from kemgen.report.published import Scenario
    from kemgen.targets.description import Target
    from kemgen.tune.stored import Known

_COMPARED = ("serial", "fork-join", "amdahl", "list")


@click.command()
@click.argument("names", nargs=-1, metavar="[SCHEME | GRAPH_FILE]...")
@options.target
@what_to_build
@click.option(
    "--strategy", metavar="S", help=f"{STRATEGY_HELP}  [default: tuned plans, or else list]"
)
@how_to_search
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["component", "arduino"], case_sensitive=False),
    default="component",
    show_default=True,
    help="For the chip's SDK, or an Arduino and PlatformIO library in generated/TARGET-arduino.",
)
@options.out
@options.force
@options.as_json
def schedule(
    names: tuple[str, ...],
    target_name: str,
    strategy: str | None,
    format_name: str,
    out: Path | None,
    force: bool,
    as_json: bool,
    **typed: Any,
) -> None:
    """Schedule the tasks on the cores, prove the plan safe, and write the component.

    \b
      kemgen schedule --cores 2
      kemgen schedule 768 --ram 7500 --strategy optimal --out components/kemgen
      kemgen schedule my_graph.py
      kemgen schedule tasks.dot --cores 4     (also .stg and .json; writes nothing)
    """
    from kemgen.emit.arduino import require_supported
    from kemgen.graph.catalogue import load_schemes
    from kemgen.report.plans import plan_rows, show_plans, show_stages
    from kemgen.run.profiles import profile_for
    from kemgen.targets.description import load_target

    target, choices = load_target(target_name), Choices(**typed)
    if _plain_graphs(names, target, choices, [strategy], as_json):
        return
    if for_arduino := format_name == "arduino":
        require_supported(target)
    schemes = load_schemes(names)
    request = buildable_request(schemes, target, choices, strategy)
    cases = [(scheme, profile_for(scheme, target, tell)) for scheme in schemes]
    plans, build = _planned(cases, target, request, use_tuning=strategy is None)
    named = strategy and request.strategy
    folder = emit(plans, build, target, request, out, force, named, for_arduino)
    if as_json:
        print_json(row for plan in plans for row in plan_rows(plan, request))
        return
    for plan in plans if request.strategy == "amdahl" else ():
        show_stages(plan, request)
    show_plans(plans)
    click.echo(f"Wrote {folder}.")


@click.command()
@click.argument("names", nargs=-1, metavar="[SCHEME | GRAPH_FILE]...")
@click.option(
    "--target",
    "target_names",
    multiple=True,
    metavar="T",
    help="May be repeated.  [default: esp32]",
)
@what_to_build
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    metavar="S",
    help=f"{STRATEGY_HELP} May be repeated.  [default: all but optimal]",
)
@how_to_search
@click.option("--brief", is_flag=True, help="Only the side-by-side table, of schedule's own plans.")
@click.option("--front", is_flag=True, help="Show how cycles grow as RAM shrinks.")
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
      kemgen compare kyber512-90s --target esp32s3     (also beside its paper)
    """
    from kemgen.graph.catalogue import load_schemes
    from kemgen.report.choosing import Misfit, misfit_rows, option_rows, show_side_by_side
    from kemgen.report.plans import show_comparison
    from kemgen.report.published import scenario_rows, show_scenarios
    from kemgen.run.profiles import profile_for
    from kemgen.targets.description import load_target

    if brief and front:
        raise InputError("--brief and --front exclude each other.")
    targets = list(dict.fromkeys(map(load_target, target_names or [DEFAULT_TARGET])))
    choices, chosen = (
        Choices(**typed),
        list(strategies or ([None] if front or brief else _COMPARED)),
    )
    if _plain_graphs(names, targets[0], choices, chosen, as_json):
        return
    schemes = load_schemes(names)
    searches = _searches(schemes) * len(targets)
    requests = {t: [request_for(t, choices, one, searches) for one in chosen] for t in targets}
    if front:
        _fronts(schemes, requests, as_json)
        return
    rows: list[dict[str, Any]] = []
    entries: list[Option | Misfit] = []
    for target in targets:
        cases, groups = [], []
        for scheme in schemes:
            try:
                case = scheme, profile_for(scheme, target, tell)
                option, group = _side_by_side(case, target, requests[target], not strategies, brief)
            except DoesNotFit as refusal:
                entries.append(misfit := Misfit(scheme, target, str(refusal)))
                rows += misfit_rows(misfit)
                continue
            entries.append(option)
            rows += [row for request, plan in group for row in option_rows(option, plan, request)]
            cases.append(case)
            groups.append([plan for _, plan in group])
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
    if as_json:
        print_json(rows)
    else:
        show_side_by_side(entries)


def _fronts(
    schemes: list["Scheme"], requests: dict["Target", list["Request"]], as_json: bool
) -> None:
    from kemgen.plan.planner import ram_front
    from kemgen.report.plans import plan_rows, show_front
    from kemgen.run.profiles import profile_for

    rows = []
    for target, wanted in requests.items():
        cases = [(scheme, profile_for(scheme, target, tell)) for scheme in schemes]
        for points in (ram_front(*case, request, tell) for case in cases for request in wanted):
            rows += [row for request, plan in points for row in plan_rows(plan, request)]
            if not as_json:
                show_front(points)
    if as_json:
        print_json(rows)


def _side_by_side(
    case: tuple["Scheme", "Profile"],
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
    from kemgen.tune.stored import Known

    recordings = current_recordings(case[0], target, tell)
    if with_tuned:
        (best,), build = _known([case], target, requests[-1], use_tuning=True)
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
    if target.source != "host" and known.plan.cores > target.cores:
        return Flash(None, f"the {target.chip} cannot run a plan for {known.plan.cores} cores.")
    from kemgen.run.flash import flash_bytes  # the toolchains are slow to import

    try:
        return Flash(flash_bytes(known.plan, build, target), "in a build made here")
    except ToolError as error:
        return Flash(None, str(error).splitlines()[0])


def _published_scenarios(case: tuple["Scheme", "Profile"], target: "Target") -> list["Scenario"]:
    """Ours are what `schedule` gives with just --cores and --accelerators."""
    from kemgen.plan.request import Request
    from kemgen.report.peers import publications
    from kemgen.report.published import Scenario

    def planned(request: Request) -> "SchemePlan":
        return _planned([case], target, request, use_tuning=True)[0][0]

    scenarios = []
    for theirs in publications(case[0].name) if target.source != "host" else ():
        requests = [Request(theirs.cores, accelerators=setting) for setting in theirs.beside]
        if theirs.cores <= target.cores:
            scenarios.append(Scenario(theirs, {request: planned(request) for request in requests}))
    return scenarios


def emit(
    plans: list["SchemePlan"],
    build: "BuildChoices",
    target: "Target",
    request: "Request",
    out: Path | None,
    force: bool,
    named_strategy: str | None = None,
    for_arduino: bool = False,
) -> Path:
    from kemgen.emit.component import component_files
    from kemgen.emit.folder import write_component
    from kemgen.run.package import with_modules

    command = command_line([plan.scheme for plan in plans], target, request, named_strategy)
    command += " --format arduino" if for_arduino else ""
    folder = out or GENERATED / (f"{target.name}-arduino" if for_arduino else target.name)
    files = component_files(plans, target, command, choices=build, for_arduino=for_arduino)
    originals = {path for plan in plans for path in plan.scheme.files}
    built = with_modules(files, plans, target) if target.sdk == "npm" else files
    write_component(folder, built, force=force, originals=originals)
    for note in (note for plan in plans for note in plan.notes):
        tell(note)
    return folder


def _planned(
    cases: list[tuple["Scheme", "Profile"]], target: "Target", request: "Request", use_tuning: bool
) -> tuple[list["SchemePlan"], "BuildChoices"]:
    known, build = _known(cases, target, request, use_tuning)
    return [one.plan for one in known], build


def _known(
    cases: list[tuple["Scheme", "Profile"]], target: "Target", request: "Request", use_tuning: bool
) -> tuple[list["Known"], "BuildChoices"]:
    from kemgen.emit.choices import BuildChoices
    from kemgen.plan.planner import plan_scheme, within_chip
    from kemgen.tune.stored import Known, best_known

    request = within_chip(cases, request)
    known, build = best_known(cases, target, request, tell) if use_tuning else ([], None)
    if request.flash_bytes is not None and not (
        known and all(one.fits_flash(request) for one in known)
    ):
        raise InputError(
            "only building the code shows its flash, so --flash needs tuned plans: run "
            f"`kemgen tune --flash {request.flash_bytes}` with these options, and name no strategy."
        )
    known = known or [Known(plan_scheme(*case, request), None) for case in cases]
    return known, build or BuildChoices.usual(target)


def buildable_request(
    schemes: list["Scheme"], target: "Target", choices: Choices, strategy: str | None
) -> "Request":
    """Refuses what could be predicted but not built."""
    request = request_for(target, choices, strategy, _searches(schemes))
    if target.sdk == "npm" and request.cores > 1:
        raise InputError(f"a {target.chip} module runs on one thread, so --cores must be 1.")
    if target.sdk == "npm" and request.accelerators == "force":
        raise InputError(f"--accelerators force needs engines, and {target.chip} has none.")
    if target.source != "host" and request.cores > target.cores:
        raise InputError(
            f"the {target.chip} has {target.cores} core{'s' * (target.cores > 1)}, not "
            f"{request.cores}. `kemgen compare` predicts any number, and --target host runs any."
        )
    if target.source == "host" and request.ram_bytes is not None:
        raise InputError("--ram is for chips: on the host, stacks belong to the system.")
    offered = {operation.option for scheme in schemes for operation in scheme.operations}
    for option in request.options:
        if option not in offered:
            raise InputError(f"--{option} needs a graph that has a key, and none of these does.")
    return request


def _searches(schemes: list["Scheme"]) -> int:
    return sum(not (one.auxiliary or one.option) for s in schemes for one in s.operations)


def _plain_graphs(
    names: tuple[str, ...],
    target: "Target",
    choices: Choices,
    strategies: list[str | None],
    as_json: bool,
) -> bool:
    """Schedules and reports them, if that is what `names` are."""
    from kemgen.plain import is_plain_graph, read_graphs
    from kemgen.plan.plain import plan_plain
    from kemgen.report.plain import plain_row, show_plain

    if not any(map(is_plain_graph, names)):
        return False
    if not all(map(is_plain_graph, names)):
        raise InputError("plain task graphs give no code, so schedule them apart from schemes.")
    if choices.ram or choices.flash or choices.prepared or choices.seed_keys:
        raise InputError(
            "a plain task graph has no buffers and no key, so it takes no such option."
        )
    if choices.accelerators == "force":
        raise InputError("a plain task graph has resources but no engines, so none can be forced.")
    graphs = [graph for name in names for graph in read_graphs(Path(name))]
    requests = [request_for(target, choices, strategy, len(graphs)) for strategy in strategies]
    plans = [plan_plain(graph, request) for graph in graphs for request in requests]
    if as_json:
        print_json(map(plain_row, plans))
    else:
        show_plain(plans)
    return True
