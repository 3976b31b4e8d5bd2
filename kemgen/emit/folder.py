"""Putting a component on disk without destroying anything that is the user's."""

import logging
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from kemgen.emit.manifest import FILE_NAME, file_digest, load_manifest
from kemgen.errors import InputError
from kemgen.files import MEGABYTE, read_bytes, read_source, write_files
from kemgen.outputs import exclusive

EDITED = "was edited, or is not kemgen's"
_NAMES_SHOWN = 5


def write_component(
    folder: Path,
    files: Mapping[str, str | bytes],
    *,
    force: bool = False,
    originals: Collection[Path] = (),
) -> None:
    """Replaces what an earlier run wrote and nobody changed. Anything else needs `force`.

    The `originals` of copied files must lie elsewhere, or a later run would take them for copies.
    """
    with exclusive(folder):  # or two runs would leave some files of each
        _replace(folder, files, force, originals)


def stale_files(folder: Path, files: Mapping[str, str | bytes]) -> dict[str, str]:
    """What writing these would change, and how."""
    found: dict[str, str] = {}
    ours = _written_before(folder, force=True)
    for name in sorted({*files, *ours}):
        if not (folder / name).is_file():
            found |= {name: "is missing"} if name in files else {}
            continue
        digest = _digest_on_disk(folder / name)
        if name not in files or digest != file_digest(files[name]):
            edited = name != FILE_NAME and digest != ours.get(name)
            found[name] = EDITED if edited else "differs" if name in files else "is left over"
    return found


def _replace(
    folder: Path, files: Mapping[str, str | bytes], force: bool, originals: Collection[Path]
) -> None:
    try:
        ours = _written_before(folder, force)
        for name in {*ours, *files}:
            if (folder / name).resolve() in originals:
                raise InputError(
                    f"{folder / name} is one of the graph's own sources, so the component cannot "
                    f"go in {folder}. Choose another folder with --out."
                )
        on_disk = {
            name: _digest_on_disk(folder / name)
            for name in sorted({*ours, *files} - {FILE_NAME})
            if (folder / name).is_file()
        }
    except OSError as error:
        raise InputError(f"cannot use {folder}: {error.strerror}.") from error
    theirs = [
        name
        for name, digest in on_disk.items()
        if digest != ours.get(name) and (name not in files or digest != file_digest(files[name]))
    ]
    if theirs and not force:
        shown = ", ".join(theirs[:_NAMES_SHOWN]) + (", ..." if theirs[_NAMES_SHOWN:] else "")
        raise InputError(
            f"{folder} has files that kemgen did not write, or that were edited since: {shown}. "
            "Nothing was changed. Choose another folder with --out, or replace them with --force."
        )
    write_files({folder / name: text for name, text in files.items()})
    for name in on_disk.keys() - files.keys():
        _remove(folder, name)


def _digest_on_disk(path: Path) -> str:
    """An editor or git may change the line ends of text, and those do not count."""
    is_binary = path.suffix == ".wasm"
    return file_digest(read_bytes(path, 16 * MEGABYTE) if is_binary else read_source(path))


def _written_before(folder: Path, force: bool) -> dict[str, str]:
    if not (folder / FILE_NAME).exists():
        return {}
    try:
        listed = load_manifest(folder).files
    except InputError:
        if force:
            doubt = "%s is damaged, so any file of an earlier run that is not replaced will stay."
            logging.getLogger(__name__).warning(doubt, folder / FILE_NAME)
            return {}
        raise
    root = folder.resolve()
    return {n: digest for n, digest in listed.items() if (root / n).resolve().is_relative_to(root)}


def _remove(folder: Path, name: str) -> None:
    with suppress(OSError):  # a folder stays while anything else is in it
        (folder / name).unlink()
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()
