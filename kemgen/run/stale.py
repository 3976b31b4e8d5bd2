"""What may still be used of a profile that was measured on other code.

Its cycles only steer the search, so they may stay. Its stack depths size the worker's stack and the
wipe, so they must come from the code that is emitted: from a shipped profile of exactly that code,
or else from a run on the simulator. The stale file itself is never changed.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from kemgen.emit.choices import BuildChoices
from kemgen.errors import ToolError
from kemgen.graph.model import Scheme
from kemgen.locations import SHIPPED_PROFILES
from kemgen.profile.fingerprint import fingerprint
from kemgen.profile.model import Profile
from kemgen.profile.store import dump_profile, load_profile
from kemgen.targets.cache import cached, digest
from kemgen.targets.description import Target, load_target
from kemgen.version import __version__


def difference_from(
    profile: Profile, scheme: Scheme, target: Target, build: BuildChoices
) -> str | None:
    """How the code that was measured differs from `scheme` in this build, if it does."""
    expected = fingerprint(scheme, target.isa)
    if profile.fingerprint != expected:
        return f"its fingerprint is {profile.fingerprint}, and the kernels' {expected}"
    compared = ("flags", profile.flags, build.flags), ("c_twins", profile.c_twins, build.c_twins)
    for name, measured, built in compared:
        if measured != built:
            return f"its {name} are {list(measured)}, and the build's {list(built)}"
    return None


def refreshed(
    stale: Profile, scheme: Scheme, target: Target, build: BuildChoices, tell: Callable[[str], None]
) -> Profile:
    """The stale profile with the depths and sizes of this build, and a cost for every task."""
    fresh, origin = _shipped(scheme, target, build), "the shipped profile"
    if fresh is None:
        place = load_target(target.name)  # never a board
        fresh = _measured(scheme, place, build)
        origin = f"a new {place.source} run"
    tasks = {name: dict(spreads) for name, spreads in stale.tasks.items()}
    added = 0
    for operation, spreads in fresh.tasks.items():
        known = tasks.setdefault(operation, {})
        added += len(spreads.keys() - known.keys())
        tasks[operation] = {**spreads, **known}
    costs = f", and the cycles of {added} new task{'s' * (added > 1)}," if added else ""
    tell(f"{scheme.name}: the stack depths and sizes{costs} are taken from {origin}.")
    return replace(stale, runtime_bytes=fresh.runtime_bytes, tasks=tasks)


def _shipped(scheme: Scheme, target: Target, build: BuildChoices) -> Profile | None:
    path = SHIPPED_PROFILES / target.name / f"{scheme.name}.json"
    if not path.exists():
        return None
    profile = load_profile(path, target.name, scheme.name)
    is_usable = not (
        difference_from(profile, scheme, target, build) or profile.missing_task(scheme)
    )
    return profile if is_usable else None


def _measured(scheme: Scheme, target: Target, build: BuildChoices) -> Profile:
    """It is kept in the build cache, since the next command will find the same stale profile."""
    from kemgen.run.measure import measure_profile  # the toolchains are slow to import
    from kemgen.targets.toolchain.find import find_toolchain

    def measure(path: Path) -> None:
        path.write_text(dump_profile(measure_profile(scheme, target, build)), encoding="utf-8")

    try:
        code = scheme.name, fingerprint(scheme, target.isa), repr(build), __version__
        key = digest(*code, repr(target), find_toolchain(target).description)
        path = cached("profiles", key, "profile.json", measure)
    except ToolError as error:
        raise ToolError(
            f"the stack depths of {scheme.name} must be measured again, since those of other code "
            f"could overflow a stack. But {error}"
        ) from error
    return load_profile(path, target.name, scheme.name)
