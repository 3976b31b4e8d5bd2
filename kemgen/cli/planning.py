"""The planning and writing that schedule, tune and compare share."""

from pathlib import Path
from typing import TYPE_CHECKING

from kemgen.cli.options import print_json, tell, usual_folder
from kemgen.cli.requests import (
    Choices,
    command_line,
    request_for,
)
from kemgen.errors import CheckError, InputError

if TYPE_CHECKING:
    from kemgen.emit.choices import BuildChoices
    from kemgen.graph.model import Scheme
    from kemgen.plan.model import Case, SchemePlan
    from kemgen.plan.request import Request
    from kemgen.stored.plans import Known
    from kemgen.targets.description import Target


def emit(
    plans: list["SchemePlan"],
    build: "BuildChoices",
    target: "Target",
    request: "Request",
    out: Path | None,
    force: bool,
    named_strategy: str | None = None,
    for_arduino: bool = False,
    only_check: bool = False,
) -> Path:
    from kemgen.check.scheme import check_budget
    from kemgen.emit.component import component_files
    from kemgen.emit.folder import EDITED, stale_files, write_component
    from kemgen.run.package import with_modules

    check_budget(plans, request.ram_bytes)
    command = command_line([plan.scheme for plan in plans], target, request, named_strategy)
    command += " --format arduino" if for_arduino else ""
    folder = out or usual_folder(target.name, for_arduino)
    files = component_files(plans, target, command, choices=build, for_arduino=for_arduino)
    originals = {path for plan in plans for path in plan.scheme.files}
    built = with_modules(files, plans, target) if target.sdk == "npm" else files
    if not only_check:
        write_component(folder, built, force=force, originals=originals)
    elif stale := stale_files(folder, built):
        lines = [f"  {name} {how}" for name, how in stale.items()]
        lines.sort(key=lambda line: line.endswith("differs"))  # the others say more
        shown = lines if len(lines) <= 10 else [*lines[:9], f"  and {len(lines) - 9} more"]
        advice = "Run the same command without --check, and commit what it writes."
        advice += " Edited files need --force, which loses the edits." * (EDITED in stale.values())
        raise CheckError("\n".join([f"{folder} is stale:", *shown, advice]))
    for note in (note for plan in plans for note in plan.notes):
        tell(note)
    return folder


def best_plans(
    cases: list["Case"], target: "Target", request: "Request", use_tuning: bool
) -> tuple[list["SchemePlan"], "BuildChoices"]:
    known, build = known_plans(cases, target, request, use_tuning)
    return [one.plan for one in known], build


def known_plans(
    cases: list["Case"], target: "Target", request: "Request", use_tuning: bool
) -> tuple[list["Known"], "BuildChoices"]:
    from kemgen.emit.choices import BuildChoices
    from kemgen.plan.component import plan_component
    from kemgen.plan.planner import within_chip
    from kemgen.stored.plans import Known, best_known

    request = within_chip(cases, request)
    known, build = best_known(cases, request, tell) if use_tuning else ([], None)
    if request.flash_bytes is not None and not (
        known and all(one.fits_flash(request) for one in known)
    ):
        raise InputError(
            "only building the code shows its flash, so --flash needs tuned plans: run "
            f"`kemgen tune --flash {request.flash_bytes}` with these options, and name no strategy."
        )
    known = known or [Known(plan, None) for plan in plan_component(cases, request)]
    return known, build or BuildChoices.usual(target)


def buildable_request(
    schemes: list["Scheme"], target: "Target", choices: Choices, strategy: str | None
) -> "Request":
    """Refuses what could be predicted but not built."""
    request = request_for(target, choices, strategy, searches_in(schemes))
    if target.sdk == "npm" and request.cores > 1:
        raise InputError(f"a {target.chip} module runs on one thread, so --cores must be 1.")
    if target.sdk == "npm" and request.accelerators == "force":
        raise InputError(f"--accelerators force needs engines, and {target.chip} has none.")
    if target.lacks_cores_for(request.cores):
        raise InputError(
            f"the {target.chip} has {target.cores} core{'s' * (target.cores > 1)}, not "
            f"{request.cores}. `kemgen compare` predicts any number, and --target host runs any."
        )
    if target.source == "host" and request.ram_bytes is not None:
        raise InputError("--ram is for chips: on the host, stacks belong to the system.")
    offered = {operation.option for scheme in schemes for operation in scheme.operations}
    for option in request.options:
        if option not in offered:
            raise InputError(f"--{option} is for a form of key that none of these graphs has.")
    return request


def searches_in(schemes: list["Scheme"]) -> int:
    return sum(one.is_main for s in schemes for one in s.operations)


def plain_graphs(
    names: tuple[str, ...],
    target: "Target",
    choices: Choices,
    strategies: list[str | None],
    as_json: bool,
    other_flags: list[str],
) -> bool:
    """Schedules and reports them, if that is what `names` are."""
    from kemgen.graph.catalogue import scheme_name
    from kemgen.plan.plain import plan_plain
    from kemgen.report.plain import plain_row, show_plain
    from kemgen.taskfiles import is_plain_graph, read_graphs

    if not any(map(is_plain_graph, names)):
        return False
    if others := [scheme_name(name) for name in names if not is_plain_graph(name)]:
        raise InputError(
            f"plain task graphs give no code, so schedule them apart from schemes like {others[0]}."
        )
    if other_flags:
        raise InputError(
            f"{other_flags[0]} is for schemes and .py graphs, not for plain task graphs."
        )
    for option in ("ram", "flash", "prepared", "seed-keys"):
        if getattr(choices, option.replace("-", "_")):
            raise InputError(f"a plain task graph has no buffers and no key, so no --{option}.")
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
