"""Tuning files: profiles/TARGET/SCHEME.tuning.json, with an entry for each goal that was tuned."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from kemgen.emit.choices import BuildChoices
from kemgen.emit.manifest import file_digest
from kemgen.errors import InputError
from kemgen.graph.model import Scheme
from kemgen.locations import SHIPPED_PROFILES
from kemgen.plan.engines import has_use_for_engines
from kemgen.plan.request import Request
from kemgen.profile.model import Profile
from kemgen.profile.store import dump_profile, local_path
from kemgen.records import ADDED_LATER, dump_record, load_record
from kemgen.schedule.steps import Give, Schedule, Step, Take

FORMAT = 1
REMEDY = "Delete it, and run `kemgen tune` again."


@dataclass(frozen=True)
class Goal:
    """The part of a request that decides whether a tuned plan answers it."""

    cores: int
    ram_bytes: int | None
    flash_bytes: int | None
    options: tuple[str, ...]
    accelerators: str = field(default="auto", metadata=ADDED_LATER)

    @classmethod
    def of(cls, request: Request, scheme: Scheme) -> "Goal":
        """`scheme` is limited to its target's engines. If it has none, all settings are alike."""
        mode = request.accelerators if has_use_for_engines(scheme) else "auto"
        return cls(request.cores, request.ram_bytes, request.flash_bytes, request.options, mode)


@dataclass(frozen=True)
class StoredPlan:
    variant: str
    strategy: str
    lanes: tuple[str, ...]  # each core's share: ">1" gives to core 1, and "<1" takes from it
    measured_cycles: int
    on_engines: tuple[int, ...] = field(default=(), metadata=ADDED_LATER)  # tasks by number


@dataclass(frozen=True)
class Screening:
    """One change to the build, under plans that were kept as they were."""

    cycles: int
    flash_bytes: int


@dataclass(frozen=True)
class Entry:
    goal: Goal
    fingerprint: str
    source: str
    profile_digest: str  # of the profile that the plans were chosen under
    build: BuildChoices
    flash_bytes: int  # as measured
    own_profile: Profile | None  # where `build` is not the usual one, which the profile describes
    plans: Mapping[str, StoredPlan]  # by operation
    # What an unfinished run has done, so that the next one can go on from there.
    rounds_done: tuple[str, ...]
    screened: Mapping[str, Screening]

    @property
    def measured_cycles(self) -> int:
        return sum(plan.measured_cycles for plan in self.plans.values())


@dataclass(frozen=True)
class _File:
    entries: tuple[Entry, ...]


def profile_digest(profile: Profile) -> str:
    return file_digest(dump_profile(profile))


def tuning_path(target: str, scheme: str) -> Path:
    return local_path(target, f"{scheme}.tuning")


def find_entry(target: str, scheme: str, goal: Goal) -> tuple[Path, Entry] | None:
    """A local entry wins over a shipped one."""
    local = tuning_path(target, scheme)
    for path in (local, SHIPPED_PROFILES / target / local.name):
        for entry in _entries(path):
            if entry.goal == goal:
                return path, entry
    return None


def dump_with(path: Path, entry: Entry) -> str:
    """The file at `path`, with `entry` in place of any other for its goal."""
    entries = {one.goal: one for one in (*_entries(path), entry)}
    return dump_record(_File(tuple(entries.values())), FORMAT)


def _entries(path: Path) -> tuple[Entry, ...]:
    entries = load_record(_File, path, FORMAT, REMEDY).entries if path.exists() else ()
    for flag in (flag for entry in entries for flag in entry.build.flags):
        if not re.fullmatch(r"-O\w|-f(no-)?[a-z-]+", flag):  # these go to a compiler, and to CMake
            raise InputError(f"{path} is damaged: {flag!r} is not an optimisation flag. {REMEDY}")
    return entries


def stored_shares(schedule: Schedule) -> tuple[str, ...]:
    def word(step: Step) -> str:
        if isinstance(step, int):
            return str(step)
        return f">{step.to}" if isinstance(step, Give) else f"<{step.source}"

    return tuple(" ".join(map(word, share)) for share in schedule.shares)


def schedule_of(shares: tuple[str, ...]) -> Schedule:
    """Raises ValueError for a word that is no step."""

    def step(word: str) -> Step:
        if word[0] == ">":
            return Give(int(word[1:]))
        return Take(int(word[1:])) if word[0] == "<" else int(word)

    return Schedule(tuple(tuple(map(step, share.split())) for share in shares))
