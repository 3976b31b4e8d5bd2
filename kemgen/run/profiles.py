"""The profile to plan with: the stored one if there is one, and otherwise a new one."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from kemgen.emit.choices import BuildChoices
from kemgen.errors import InputError
from kemgen.files import write_files
from kemgen.graph.model import Scheme
from kemgen.plan.fitted import fitted_to
from kemgen.profile.model import Profile
from kemgen.profile.store import dump_profile, find_file, load_profile, local_path
from kemgen.run.stale import difference_from, refreshed
from kemgen.targets.description import Target


def measure_and_store(
    schemes: Sequence[Scheme], target: Target, log: Path | None = None
) -> list[Profile]:
    """Stores all of them or none; but a board may be lost, so there each as it is finished."""
    from kemgen.run.logs import dump_log  # the toolchains are slow to import
    from kemgen.run.measure import Probe, measure

    def measured(scheme: Scheme) -> tuple[Profile, str]:
        profile, replies = measure(Probe.of(scheme, target))
        return profile, dump_log(replies) if log else ""

    def keep(results: Sequence[tuple[Profile, str]]) -> None:
        logged = {log: "".join(text for _, text in results)} if log else {}
        write_files(profile_files([profile for profile, _ in results]) | logged)

    for scheme in schemes:  # before the wait
        _keep_boards_profile(target.name, scheme.name, target.source)
    results = []
    if target.source == "board":
        for scheme in schemes:
            results.append(measured(scheme))
            keep(results)
    else:
        # Simulations cannot disturb each other's clocks, as runs on the host would.
        with ThreadPoolExecutor(len(schemes) if target.source == "simulated" else 1) as pool:
            results = list(pool.map(measured, schemes))
        keep(results)
    return [profile for profile, _ in results]


def profile_files(profiles: Sequence[Profile]) -> dict[Path, str]:
    for one in profiles:
        _keep_boards_profile(one.target, one.scheme, one.source)
    return {local_path(one.target, one.scheme): dump_profile(one) for one in profiles}


def _keep_boards_profile(target: str, scheme: str, new_source: str) -> None:
    """Only a board can make such a profile again, so nothing else replaces it."""
    path = local_path(target, scheme)
    try:
        is_from_board = load_profile(path, target, scheme).source == "board"
    except InputError:  # it is absent, or damaged
        return
    if is_from_board and new_source != "board":
        raise InputError(
            f"{path} is from a board, and would be lost. Measure there with --port, or move the "
            "file away."
        )


def write_project(scheme: Scheme, target: Target, folder: Path) -> None:
    """The profiling firmware, for the user to build and flash."""
    from kemgen.run.board import require_esp_idf, require_unused
    from kemgen.run.build import board_project, temporary_component
    from kemgen.run.measure import Probe

    require_esp_idf(target)
    require_unused(folder)
    probe = Probe.of(scheme, replace(target, source="board"))
    with temporary_component(probe.files) as component:
        files, _ = board_project(component, target, probe.build)
    write_files({folder / name: text for name, text in files.items()})


def profile_for(
    scheme: Scheme,
    target: Target,
    tell: Callable[[str], None],
    *,
    current: bool = False,
    store: bool = True,
    needs_depths: bool = True,
) -> Profile:
    """The cycles may be stale, unless they must be `current`. The stack depths and the sizes are
    always those of today's code, unless the caller has no need of them.

    A user's own kernels change all the time, so their stale profile is measured again.
    """
    scheme, build = fitted_to(scheme, target), BuildChoices.usual(target)

    def measured() -> Profile:
        from kemgen.run.measure import measure_profile  # the toolchains are slow to import

        return measure_and_store([scheme], target)[0] if store else measure_profile(scheme, target)

    path = find_file(target.name, scheme.name)
    if path is None:
        tell(f"There is no profile of {scheme.name} on {target.name} yet; measuring one.")
        return measured()

    profile = load_profile(path, target.name, scheme.name)
    # Tuning corrects the profile, which must not become a blend of a board and a simulator.
    if current and target.source == "board" != profile.source:
        tell(f"{path} is not from a board; measuring one.")
        return measured()
    if current and profile.source == "board" != target.source:
        raise InputError(f"{path} is from a board. Tune there with --port, or delete the file.")
    missing = profile.missing_task(scheme)
    port = " --port PORT" if profile.source == "board" else ""
    command = f"kemgen profile {scheme.source or scheme.name} --target {target.name}{port}"
    remedy = f"Measure it again with `{command}`."
    difference = difference_from(profile, scheme, target, build)
    if difference is None:
        if missing:
            raise InputError(f"{path} is damaged: it has no cost for {missing}. {remedy}")
        return profile

    stale = f"{path} is stale: {difference}."
    if current or (scheme.source and profile.source != "board"):
        tell(f"{stale} Measuring it again.")
        return measured()
    tell(f"{stale} Its cycles may be off. {remedy}")
    return refreshed(profile, scheme, target, build, tell) if needs_depths or missing else profile
