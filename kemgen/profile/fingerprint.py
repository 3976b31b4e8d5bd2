"""What a profile's figures depend on, as one digest: the code that ran, and the tasks."""

import hashlib
import re
from pathlib import Path

from kemgen.files import encode_text, read_source
from kemgen.graph.model import Scheme
from kemgen.locations import TEMPLATES
from kemgen.profile.timed import timed_scheme
from kemgen.targets.isas import Isa
from kemgen.targets.twins import assembly_for, headers_beside

_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


def fingerprint(scheme: Scheme, isa: Isa) -> str:
    """Comments, spacing and line ends do not count."""
    digest = hashlib.sha256()
    by_name = sorted(scheme.files, key=lambda path: path.name)
    assembly = assembly_for(scheme.files, isa)
    for path in (*_runtime_files(), *by_name, *assembly, *headers_beside(assembly)):
        digest.update(encode_text(" ".join(_COMMENT.sub(" ", read_source(path)).split())))
    for graph in timed_scheme(scheme).graphs:
        for task in graph.tasks:
            digest.update(encode_text(f"{graph.operation} {task.name} {task.work}\n"))
    return digest.hexdigest()[:16]


def _runtime_files() -> list[Path]:
    """The files that decide the size of a context, and the frames above a task."""
    runtime = sorted((TEMPLATES / "runtime").glob("*.[ch]"))
    return [
        *(path for path in runtime if not path.name.startswith("random_")),
        *(TEMPLATES / "runtime" / name for name in ("kemgen.h.j2", "scheme.c.j2")),
    ]
