"""A command's temporary files, and those that a killed command left behind."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kemgen.locations import LOCAL_PROFILES, cache_folder
from kemgen.scratch import remove_abandoned, scratch_folder


@contextmanager
def own_temporary_folder() -> Iterator[None]:
    """Give this process and its compilers a temporary folder of their own.

    The folder is removed when the command ends. If the command is killed, the next one removes it.
    """
    with ExitStack() as held:
        with suppress(OSError):  # most commands need no temporary file
            for parent in (cache_folder(), *LOCAL_PROFILES.glob("*/")):
                remove_abandoned(parent)
            folder = held.enter_context(scratch_folder(Path(tempfile.gettempdir()), mode=0o700))
            held.callback(_use, tempfile.tempdir, os.environ.get("TMPDIR"))
            _use(str(folder), str(folder))
        yield


def _use(for_python: str | None, for_children: str | None) -> None:
    tempfile.tempdir = for_python
    if for_children is None:
        os.environ.pop("TMPDIR", None)
    else:
        os.environ["TMPDIR"] = for_children
