"""What a profile's figures depend on, as one digest: the code that ran, and the tasks."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from kemgen.files import encode_text, read_source
from kemgen.graph.model import Scheme
from kemgen.locations import KERNELS, TEMPLATES
from kemgen.profile.timed import timed_scheme

_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_INCLUDE = re.compile(r'^#include "([\w.]+)"', re.MULTILINE)


def assembly_macro(path: Path) -> str:
    """Defined where this file replaces its C twin."""
    return f"KEMGEN_ASM_{path.stem.upper()}"


def assembly_for(files: Iterable[Path], isa: str) -> list[Path]:
    """The kernels for `isa`, in assembly or in intrinsics, whose C twins are among `files`."""
    mentioned = set(re.findall(r"KEMGEN_ASM_\w+", "".join(map(read_source, files))))
    available = sorted((KERNELS / isa).glob("*.[cS]"))
    return [path for path in available if assembly_macro(path) in mentioned]


def headers_beside(kernels: Iterable[Path]) -> list[Path]:
    """Those of their own folder that the kernels include, directly or not."""
    found: set[Path] = set()
    unread = list(kernels)
    while unread:
        path = unread.pop()
        included = {path.with_name(name) for name in _INCLUDE.findall(read_source(path))}
        new = {header for header in included - found if header.is_file()}
        found |= new
        unread += new
    return sorted(found)


def fingerprint(scheme: Scheme, isa: str) -> str:
    """Comments, spacing and line ends do not count."""
    digest = hashlib.sha256()
    runtime = TEMPLATES / "runtime" / "runtime.c"
    by_name = sorted(scheme.files, key=lambda path: path.name)
    assembly = assembly_for(scheme.files, isa)
    for path in (runtime, *by_name, *assembly, *headers_beside(assembly)):
        digest.update(encode_text(" ".join(_COMMENT.sub(" ", read_source(path)).split())))
    for graph in timed_scheme(scheme).graphs:
        for task in graph.tasks:
            digest.update(encode_text(f"{graph.operation} {task.name} {task.work}\n"))
    return digest.hexdigest()[:16]
