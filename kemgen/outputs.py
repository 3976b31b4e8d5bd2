"""Writing where another run, or the user, may also have written.

Both the locks and the record of what we wrote live in the cache, so nothing else appears among the
user's files. If the cache is deleted, an old report is taken for the user's, which is the safe way.
"""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kemgen.errors import InputError
from kemgen.files import encode_text, write_files
from kemgen.locations import cache_folder


def _note(kind: str, path: Path) -> Path:
    return cache_folder() / kind / hashlib.sha256(encode_text(str(path.resolve()))).hexdigest()[:24]


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Lock `path` against other runs of kemgen. If the cache is unusable, go on without a lock."""
    from filelock import FileLock

    with ExitStack() as held:
        with suppress(OSError):
            held.enter_context(FileLock(_note("locks", path)))
        yield


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def require_replaceable(path: Path, force: bool) -> None:
    """Refuse a path, unless it is absent, is just as kemgen last wrote it, or `force` is set."""
    if path.exists() and not path.is_file():
        what = "a folder" if path.is_dir() else "not a regular file"
        raise InputError(f"cannot write {path}: it is {what}.")
    if force or not path.exists():
        return
    with suppress(OSError):
        if _note("written", path).read_bytes() == _digest(path.read_bytes()).encode():
            return
    raise InputError(
        f"{path} exists, and kemgen did not write it or it was edited since. "
        "Name another file, or replace it with --force."
    )


def write_outputs(files: Mapping[Path, str], force: bool) -> None:
    """Write single files that the user named, such as reports, and remember them as ours."""
    for path in files:
        require_replaceable(path, force)
    write_files(files)
    with suppress(InputError):
        write_files({_note("written", p): _digest(encode_text(text)) for p, text in files.items()})
