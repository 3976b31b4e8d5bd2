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
from kemgen.errors import InputError

if TYPE_CHECKING:
    from kemgen.emit.choices import BuildChoices
    from kemgen.graph.model import Scheme
    from kemgen.plan.model import SchemePlan
    from kemgen.plan.request import Request
    from kemgen.profile.model import Profile
    from kemgen.report.published import Scenario
    from kemgen.targets.description import Target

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
@click.option("--front", is_flag=True, help="Show how cycles grow as RAM shrinks.")
@options.as_json
def compare(
    names: tuple[str, ...],
    target_names: tuple[str, ...],
    strategies: tuple[str, ...],
    front: bool,
    as_json: bool,
    **typed: Any,
) -> None:
    """Set schemes and strategies side by side. Writes no component.

    \b
      kemgen compare
      kemgen compare 768 --target esp32 --target esp32s3 --strategy list
      kemgen compare 768 --front
      kemgen compare kyber512-90s --target esp32s3     (also beside its paper)
    """
    from kemgen.graph.catalogue import load_schemes
    from kemgen.plan.planner import ram_front
    from kemgen.report.plans import plan_rows, show_comparison, show_front
    from kemgen.report.published import scenario_rows, show_scenarios
    from kemgen.run.profiles import profile_for
    from kemgen.targets.description import load_target

    targets = [load_target(name) for name in target_names or [DEFAULT_TARGET]]
    choices, chosen = Choices(**typed), list(strategies or ([None] if front else _COMPARED))
    if _plain_graphs(names, targets[0], choices, chosen, as_json):
        return
    schemes, rows = load_schemes(names), []
    for target in targets:
        searches = _searches(schemes) * len(targets)
        requests = [request_for(target, choices, strategy, searches) for strategy in chosen]
        cases = [(s, profile_for(s, target, tell)) for s in schemes]
        if front:
            groups = [ram_front(*case, request, tell) for case in cases for request in requests]
        else:
            groups = [_side_by_side(case, target, requests, not strategies) for case in cases]
        rows += [row for group in groups for r, plan in group for row in plan_rows(plan, r)]
        for group in groups if front and not as_json else ():
            show_front(group)
        if not front and not as_json:
            show_comparison([[plan for _, plan in group] for group in groups])
        for case in () if front else cases:
            scenarios = _published_scenarios(case, target)
            rows += [row for scenario in scenarios for row in scenario_rows(scenario)]
            if scenarios and not as_json:
                show_scenarios(case[0].name, scenarios)
    if as_json:
        print_json(rows)


def _side_by_side(
    case: tuple["Scheme", "Profile"], target: "Target", requests: list["Request"], with_tuned: bool
) -> list[tuple["Request", "SchemePlan"]]:
    from kemgen.plan.planner import plan_scheme

    plans = [(request, plan_scheme(*case, request)) for request in requests]
    tuned = _planned([case], target, requests[-1], use_tuning=True)[0] if with_tuned else []
    return plans + [(requests[-1], plan) for plan in tuned if plan.tuned]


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
    from kemgen.emit.choices import BuildChoices
    from kemgen.plan.planner import plan_scheme
    from kemgen.tune.stored import best_known

    known, build = best_known(cases, target, request, tell) if use_tuning else ([], None)
    if request.flash_bytes is not None and not (
        known and all(one.fits_flash(request) for one in known)
    ):
        raise InputError(
            "only building the code shows its flash, so --flash needs tuned plans: run "
            f"`kemgen tune --flash {request.flash_bytes}` with these options, and name no strategy."
        )
    plans = [one.plan for one in known] or [plan_scheme(*case, request) for case in cases]
    return plans, build or BuildChoices.usual(target)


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
