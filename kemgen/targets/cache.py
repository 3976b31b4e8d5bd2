"""Build products, each in a folder named after a digest of all that went into it.

A folder is filled under a temporary name and then renamed, and two runs that race make the same
thing twice and keep one. Each folder has a seal, which is a digest of its files. A folder whose
files do not match their seal, whatever damaged them, is made again.
"""

import hashlib
import os
import shutil
import stat
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from kemgen.errors import ToolError
from kemgen.files import write_files
from kemgen.locations import cache_folder
from kemgen.scratch import scratch_folder

_SEAL = ".seal"  # the digest on its first line, and then the name of each file that it covers


def digest(*parts: str | bytes) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def cached(kind: str, key: str, name: str, make: Callable[[Path], None]) -> Path:
    """The cached file `name` for `key`. If it is absent or damaged, `make` writes it first.

    `make` may write other files beside it, which are then cached too.
    """
    folder = cache_folder() / kind / key
    if is_intact(folder):
        return folder / name
    try:
        with scratch_folder(cache_folder()) as scratch:
            staged = scratch / key
            staged.mkdir()
            make(staged / name)
            (staged / _SEAL).write_bytes(_seal_of(staged, _names_in(staged)))
            _publish(staged, folder)
    except OSError as error:
        raise ToolError(
            f"cannot use the build cache {cache_folder()}: {error.strerror}. "
            "Set KEMGEN_CACHE to a folder that you can write to."
        ) from error
    return folder / name


def seal(folder: Path) -> None:
    """Records the files that are in `folder`, for a later `is_intact`."""
    write_files({folder / _SEAL: _seal_of(folder, _names_in(folder))})


def is_intact(folder: Path) -> bool:
    """Whether `folder` was sealed, and every file that it held then is unchanged."""
    try:
        found = (folder / _SEAL).read_bytes()
        return found == _seal_of(folder, list(map(os.fsdecode, found.splitlines()[1:])))
    except (OSError, ValueError):  # a damaged seal may list impossible names
        return False


def discard(path: Path) -> None:
    """Removes a file or a folder of the cache, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _names_in(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_file() and path != folder / _SEAL)
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _seal_of(folder: Path, names: Sequence[str]) -> bytes:
    """The seal covers the folder's name too, so that one product cannot stand in for another."""
    parts: list[str | bytes] = [folder.name]
    for name in names:
        path = folder / name
        is_executable = bool(path.stat().st_mode & stat.S_IXUSR)
        parts += [name, str(is_executable), hashlib.sha256(path.read_bytes()).digest()]
    return b"\n".join(map(os.fsencode, [digest(*parts), *names]))


def _publish(staged: Path, folder: Path) -> None:
    for place in (folder.parent, folder):
        if place.is_file():
            place.unlink(missing_ok=True)
    folder.parent.mkdir(exist_ok=True)
    with suppress(OSError):
        staged.rename(folder)
        return
    if is_intact(folder):
        return  # another run was first
    # File by file, so that another run which has just mended this folder never finds one missing.
    for new in staged.iterdir():
        if new.is_dir() or (folder / new.name).is_dir():
            discard(folder / new.name)
        new.replace(folder / new.name)
