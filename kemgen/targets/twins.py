"""Which of an instruction set's own kernels stand in for C twins, and what those include."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from kemgen.files import read_source

_INCLUDE = re.compile(r'^#include "([\w.]+)"', re.MULTILINE)


def assembly_macro(path: Path) -> str:
    """Defined where this file replaces its C twin."""
    return f"KEMGEN_ASM_{path.stem.upper()}"


def assembly_for(files: Collection[Path], isa: str) -> list[Path]:
    """The kernels for `isa`, in assembly or in intrinsics, whose C twins are among `files`."""
    mentioned = set(re.findall(r"KEMGEN_ASM_\w+", "".join(map(read_source, files))))
    folders = sorted({path.parent / isa for path in files})
    found = (path for folder in folders for path in folder.glob("*.[cS]"))
    available = sorted(found, key=lambda path: path.name)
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
    return sorted(found, key=lambda path: (path.name, path))
