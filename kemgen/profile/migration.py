"""Reading a profile of format 1, which has one cost a task and one fingerprint for everything.

To tell which kernels have changed since, we need what that fingerprint stood for. `format_1.xz`
holds it: the kernels' text and every built-in task's call, in the release that wrote format 1.
`scripts/describe_format_1.py` makes that file from the project's history.
"""

import hashlib
import json
import lzma
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from kemgen.files import encode_text, read_source
from kemgen.graph.model import Scheme
from kemgen.locations import GRAPHS
from kemgen.profile.code import Call, DeclaredCall, KernelCode, SchemeCode, calls_in, digest_of
from kemgen.profile.model import Profile
from kemgen.profile.setup import Setup
from kemgen.profile.table import Table, with_profile
from kemgen.profile.timed import timed_scheme
from kemgen.targets.description import Target
from kemgen.targets.twins import assembly_macro

RELEASE_FILE = Path(__file__).with_name("format_1.xz")
_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_INCLUDE = re.compile(r'#include "([\w.]+)"')


def table_of(profile: Profile, scheme: Scheme, target: Target, placement: str = "flash") -> Table:
    """A table that holds every figure of the profile, each under the code that it was measured on.

    If the fingerprint is of unknown code, such as a kernel that the user has edited since, the
    costs go under digests that no code has. They then count as stale, and can still be used.
    """
    known = _release()["targets"].get(target.name)
    code = _built_in(profile, target) or _users(profile, scheme, target) if known else None
    if code is None:
        calls = (
            (operation, task, Call(call.kernel, digest_of([call.kernel]), call.arguments))
            for operation, task, call in calls_in(scheme)
        )
        code = _scheme_code(profile, calls)
    timing = known["timing"] if known and profile.source == "simulated" else {}
    setup = Setup(
        profile.compiler, profile.flags, profile.c_twins, placement, profile.clock_hz, timing
    )
    empty = Table(profile.target, profile.chip, profile.source, ())
    return with_profile(empty, code, profile, setup, exact=True)


@cache
def _release() -> Any:
    return json.loads(lzma.decompress(RELEASE_FILE.read_bytes()))


def _built_in(profile: Profile, target: Target) -> SchemeCode | None:
    release = _release()
    if release["targets"][target.name]["fingerprints"].get(profile.scheme) != profile.fingerprint:
        return None
    calls = []
    for operation, tasks in release["schemes"][profile.scheme].items():
        for task in profile.tasks.get(operation, {}).keys() & tasks.keys():
            kernel, library, arguments = release["calls"][tasks[task]]
            files = tuple(release["libraries"][library])
            calls.append((operation, task, DeclaredCall(kernel, files, arguments)))
    names = {name for _, _, call in calls for name in call.files}
    return _released_code(profile, target, {name: release["c"][name] for name in names}, calls)


def _users(profile: Profile, scheme: Scheme, target: Target) -> SchemeCode | None:
    """Works out the fingerprint as the release did, from the user's files and its own."""
    release, texts = _release(), {}
    for path in scheme.files:
        if not path.is_relative_to(GRAPHS):
            texts[path.name] = read_source(path)
        elif path.name in release["c"]:
            texts[path.name] = release["c"][path.name]
    assembly = _assembly(texts, target, ())
    digest = hashlib.sha256()
    for text in (release["runtime"], *(texts[name] for name in sorted(texts)), *assembly.values()):
        digest.update(encode_text(" ".join(_COMMENT.sub(" ", text).split())))
    for graph in timed_scheme(scheme).graphs:
        for task in graph.tasks:
            digest.update(encode_text(f"{graph.operation} {task.name} {task.work}\n"))
    if digest.hexdigest()[:16] != profile.fingerprint:
        return None
    calls = [
        (operation, task, call._replace(files=tuple(n for n in call.files if n in texts)))
        for operation, task, call in calls_in(scheme)
    ]
    return _released_code(profile, target, texts, calls)


def _assembly(c: dict[str, str], target: Target, c_twins: Iterable[str]) -> dict[str, str]:
    """The release's assembly for these C files, and after it the headers that it includes."""
    release = _release()
    available = release["assembly"].get(release["targets"][target.name]["isa"], {})
    mentioned = set(re.findall(r"KEMGEN_ASM_\w+", "".join(c.values())))
    mentioned -= {assembly_macro(Path(stem)) for stem in c_twins}
    names = sorted(name for name in available if assembly_macro(Path(name)) in mentioned)
    headers: set[str] = set()
    unread = list(names)
    while unread:
        new = (available.keys() & _INCLUDE.findall(available[unread.pop()])) - headers
        headers |= new
        unread += new
    return {name: available[name] for name in (*names, *sorted(headers))}


def _released_code(
    profile: Profile, target: Target, c: dict[str, str], calls: list[tuple[str, str, DeclaredCall]]
) -> SchemeCode:
    kernels = KernelCode(c, _assembly(c, target, profile.c_twins), target)
    digested = (
        (
            operation,
            task,
            Call(call.kernel, kernels.digest(call.kernel, call.files), call.arguments),
        )
        for operation, task, call in calls
    )
    return _scheme_code(profile, digested)


def _scheme_code(profile: Profile, calls: Iterable[tuple[str, str, Call]]) -> SchemeCode:
    """Later runtimes all differ from the release's, so the old sizes and depths are never used."""
    by_operation: dict[str, dict[str, Call]] = {}
    for operation, task, call in sorted(calls, key=lambda one: one[:2]):
        by_operation.setdefault(operation, {}).setdefault(task, call)
    return SchemeCode(profile.scheme, profile.fingerprint, by_operation)
