"""Temporary folders that do not stay for good, even when their process is killed.

A process locks each of its folders, and the system ends the lock with the process. So a later run
can tell an abandoned folder from one that is in use, and removes it.
"""

import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_NAME = re.compile(r"\.kemgen-[0-9a-f]{16}\.tmp")

# Windows and some network file systems cannot lock a folder. There, only its age can tell.
_ABANDONED_AFTER_SECONDS = 7 * 24 * 3600


@contextmanager
def scratch_folder(parent: Path, mode: int = 0o777) -> Iterator[Path]:
    """An empty folder in `parent`. What is made there can be renamed into `parent` atomically."""
    remove_abandoned(parent)
    parent.mkdir(parents=True, exist_ok=True)
    while True:
        folder = parent / f".kemgen-{os.urandom(8).hex()}.tmp"
        with ExitStack() as held:
            held.callback(shutil.rmtree, folder, ignore_errors=True)
            folder.mkdir(mode)
            try:
                _lock(folder, held)
            except (BlockingIOError, FileNotFoundError):
                continue  # another run found it before it was locked, and is removing it
            if folder.is_dir():
                yield folder
                return


def remove_abandoned(parent: Path) -> None:
    """Removes the scratch folders in `parent` whose processes have ended."""
    with suppress(OSError):
        for folder in [path for path in parent.iterdir() if _NAME.fullmatch(path.name)]:
            with suppress(OSError), ExitStack() as held:
                age_seconds = time.time() - folder.stat().st_mtime
                if _lock(folder, held) or age_seconds > _ABANDONED_AFTER_SECONDS:
                    shutil.rmtree(folder)


def _lock(folder: Path, held: ExitStack) -> bool:
    """Returns False if `folder` cannot be locked at all, and raises BlockingIOError if it is."""
    if sys.platform == "win32":
        return False
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    held.callback(os.close, descriptor)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise
    except OSError:
        return False
    return True
