"""Putting a component on disk without destroying anything that is the user's.

A component is many files, and a run may be stopped between any two. So a run replaces them in this
order, and the folder always holds the old component, the new one, or one that does not compile:

1. All new content is written to a scratch folder, where a full disk changes nothing.
2. A journal records every version of every file that is ours, the old and the new.
3. Each gate, a file that no build can do without, becomes an error message.
4. The other files are replaced or removed.
5. The gates get their new content, and the journal is removed.
"""

import fnmatch
import logging
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kemgen.emit.formats import FORMATS
from kemgen.emit.manifest import FILE_NAME, JOURNAL_NAME, file_digest, read_manifest
from kemgen.emit.renaming import DEFAULT_PREFIX
from kemgen.errors import InputError
from kemgen.files import MEGABYTE, as_bytes, holds, read_bytes, read_source
from kemgen.outputs import exclusive
from kemgen.records import dump_record, load_record
from kemgen.scratch import remove_abandoned, scratch_folder

EDITED = "was edited, or is not kemgen's"
_NAMES_SHOWN = 5
_JOURNAL_FORMAT = 1


Files = Mapping[str, str | bytes]
Versions = dict[str, set[str]]  # by file, the digests that kemgen may have left there


@dataclass(frozen=True)
class _Journal:
    files: Mapping[str, tuple[str, ...]]


def write_component(
    folder: Path, files: Files, *, force: bool = False, originals: Collection[Path] = ()
) -> None:
    """Replace the files that kemgen wrote and nobody edited. Replacing others needs `force`.

    The `originals` of copied files must lie elsewhere, or a later run would take them for copies.
    """
    with exclusive(folder):  # two runs at once would leave a mix of their files
        try:
            remove_abandoned(folder)
            ours = _written_before(folder, force)
            _require_room(folder, files, ours, originals)
            if not force:
                _require_unedited(folder, files, ours)
            _replace(folder, files, ours)
        except OSError as error:
            state = "Nothing was changed."
            if os.path.isfile(folder / JOURNAL_NAME):  # noqa: PTH113 - it never raises
                state = "It is half written: run this again once that is mended."
            raise InputError(f"cannot write {folder}: {error.strerror}. {state}") from error


def stale_files(folder: Path, files: Files) -> dict[str, str]:
    """Each file that writing the component would change, with the reason."""
    found: dict[str, str] = {}
    if (folder / JOURNAL_NAME).exists():
        found[JOURNAL_NAME] = "shows that a run was stopped while it wrote this folder"
    ours = _written_before(folder, force=True)
    for name in sorted({*files, *ours}):
        if not (folder / name).is_file():
            found |= {name: "is missing"} if name in files else {}
            continue
        digest = _digest_on_disk(folder / name)
        if name not in files or digest != file_digest(files[name]):
            edited = name != FILE_NAME and digest not in ours.get(name, ())
            found[name] = EDITED if edited else "differs" if name in files else "is left over"
    return found


def content_on_disk(path: Path) -> str | bytes:
    """Read a file. Text gets uniform line ends, since an editor or git may have changed them."""
    return read_bytes(path, 16 * MEGABYTE) if path.suffix == ".wasm" else read_source(path)


def _require_room(folder: Path, files: Files, ours: Versions, originals: Collection[Path]) -> None:
    for name in sorted({*ours, *files}):
        if (folder / name).resolve() in originals:
            raise InputError(
                f"{folder / name} is one of the graph's own sources, so the component cannot "
                f"go in {folder}. Choose another folder with --out."
            )
    for name in files:
        if (folder / name).is_dir():
            raise InputError(f"cannot write {folder / name}: it is a folder.")
        for parent in Path(name).parents:
            if (folder / parent).is_file():
                raise InputError(f"cannot write {folder / name}: {folder / parent} is a file.")


def _require_unedited(folder: Path, files: Files, ours: Versions) -> None:
    theirs = [
        name
        for name, digests in sorted(_with_versions_of(files, ours).items())
        if (folder / name).is_file() and _digest_on_disk(folder / name) not in digests
    ]
    if theirs:
        shown = ", ".join(theirs[:_NAMES_SHOWN]) + (", ..." if theirs[_NAMES_SHOWN:] else "")
        raise InputError(
            f"{folder} has files that kemgen did not write, or that were edited since: {shown}. "
            "Nothing was changed. Choose another folder with --out, or replace them with --force."
        )


def _replace(folder: Path, files: Files, ours: Versions) -> None:
    # An untouched file does not trigger the user's rebuild.
    changed = [name for name in files if not holds(folder / name, files[name])]
    dropped = sorted(ours.keys() - files.keys())
    if not changed and not dropped and not (folder / JOURNAL_NAME).exists():
        return
    # Those of every format, since the folder may hold a component of another, and with any
    # prefix. They close in this order, and open in the reverse.
    gates = (gate for one in FORMATS.values() for gate in one.gates)
    closed = {
        name: text
        for gate, text in gates
        for name in fnmatch.filter(sorted({*files, *ours}), gate.replace(DEFAULT_PREFIX, "*"))
    }
    versions = _with_versions_of(files, _with_versions_of(closed, ours))
    journal = _Journal({name: tuple(sorted(versions[name])) for name in sorted(versions)})
    steps: list[tuple[str, str | bytes | None]] = [  # None removes the file
        (JOURNAL_NAME, dump_record(journal, _JOURNAL_FORMAT)),
        *closed.items(),
        # Removals come first: where letter case is ignored, a new name may be an old file's.
        *((name, None) for name in dropped if name not in closed),
        *((name, files[name]) for name in changed if name not in closed),
        *((name, None) for name in closed if name not in files),
        *((name, files[name]) for name in reversed(closed) if name in files),
        (JOURNAL_NAME, None),
    ]
    with scratch_folder(folder) as scratch:
        for number, (name, content) in enumerate(steps):
            if content is not None:
                _stage(scratch / str(number), content, folder / name)
        for number, (name, content) in enumerate(steps):
            if content is None:
                _remove(folder, name)
            else:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (scratch / str(number)).replace(folder / name)


def _stage(staged: Path, content: str | bytes, place: Path) -> None:
    staged.write_bytes(as_bytes(content))
    if holds(place, content):  # a gate that ends as it began keeps its date, for the user's build
        os.utime(staged, ns=(place.stat().st_atime_ns, place.stat().st_mtime_ns))


def _remove(folder: Path, name: str) -> None:
    if (folder / name).is_file():
        (folder / name).unlink()
    for parent in Path(name).parents[:-1]:
        with suppress(OSError):  # a folder stays while anything else is in it
            (folder / parent).rmdir()


def _with_versions_of(files: Files, ours: Versions) -> Versions:
    named = (name for name in files if name != FILE_NAME)
    return ours | {name: {*ours.get(name, ()), file_digest(files[name])} for name in named}


def _digest_on_disk(path: Path) -> str:
    return file_digest(content_on_disk(path))


def _written_before(folder: Path, force: bool) -> Versions:
    """The files that kemgen wrote here, from the manifest and from any stopped run's journal."""
    listed: Versions = {}
    for path in (folder / FILE_NAME, folder / JOURNAL_NAME):
        try:
            for name, digests in _versions_in(path).items() if path.exists() else ():
                listed.setdefault(name, set()).update(digests)
        except InputError:
            if not force:
                raise
            doubt = "%s is damaged, so any file of an earlier run that is not replaced will stay."
            logging.getLogger(__name__).warning(doubt, path)
    root = folder.resolve()
    return {n: some for n, some in listed.items() if (root / n).resolve().is_relative_to(root)}


def _versions_in(path: Path) -> Mapping[str, tuple[str, ...]]:
    if path.name == FILE_NAME:
        return {name: (digest,) for name, digest in read_manifest(path.parent).files.items()}
    remedy = "Run `kemgen schedule --force` to write the component again."
    return load_record(_Journal, path, _JOURNAL_FORMAT, remedy).files
