"""Profiles on disk: profiles/TARGET/SCHEME.json, in the working folder or else as shipped."""

from pathlib import Path

from kemgen.errors import InputError
from kemgen.locations import LOCAL_PROFILES, SHIPPED_PROFILES
from kemgen.profile.model import Profile
from kemgen.records import dump_record, load_record

FORMAT = 1
SOURCES = ("board", "simulated", "host", "published")


def local_path(target: str, name: str) -> Path:
    return LOCAL_PROFILES / target / f"{name}.json"


def find_file(target: str, name: str) -> Path | None:
    candidates = (local_path(target, name), SHIPPED_PROFILES / target / f"{name}.json")
    return next((path for path in candidates if path.exists()), None)


def dump_profile(profile: Profile) -> str:
    return dump_record(profile, FORMAT)


def load_profile(path: Path, target: str, scheme: str) -> Profile:
    remedy = "Delete it, or measure it again with `kemgen profile`."
    profile = load_record(Profile, path, FORMAT, remedy)
    if problem := inconsistency(profile, target, scheme):
        raise InputError(f"{path} cannot be used: {problem}. {remedy}")
    return profile


def inconsistency(profile: Profile, target: str, scheme: str) -> str | None:
    for field, wanted in (("target", target), ("scheme", scheme)):
        if getattr(profile, field) != wanted:
            return f"its {field} is {getattr(profile, field)!r}, not {wanted!r}"
    if profile.source not in SOURCES:
        return f"its source is not one of {', '.join(SOURCES)}"
    if profile.clock_hz == 0:
        return "its clock_hz is 0"
    if profile.runtime_cycles.slowdown_permille >= 1000:
        return "its slowdown_permille is 1000 or more"
    for operation, tasks in profile.tasks.items():
        if not any(spread.median for spread in tasks.values()):
            return f"{operation} has no task that takes any time"
    return None
