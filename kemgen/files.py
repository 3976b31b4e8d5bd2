"""Reading text as people save it, and writing it so that a failure loses nothing."""

import codecs
import io
import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TextIO

from kemgen.errors import InputError
from kemgen.scratch import remove_abandoned, scratch_folder

MEGABYTE = 1 << 20

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _encoding(start: bytes) -> str:
    return next((name for mark, name in _BYTE_ORDER_MARKS if start.startswith(mark)), "utf-8-sig")


def decode_text(raw: bytes, errors: str = "replace") -> str:
    """Text with LF line ends, whatever editor or shell saved it."""
    return raw.decode(_encoding(raw), errors).replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def opened_text(path: Path) -> Iterator[TextIO]:
    """As `decode_text`, for a file that is too long to hold."""
    try:
        with path.open("rb") as file:
            yield io.TextIOWrapper(file, _encoding(file.peek(4)), "replace")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error


def read_source(path: Path) -> str:
    """Code that is copied. Bytes that are not UTF-8 survive, to come out of `encode_text` again."""
    return decode_text(read_bytes(path, 16 * MEGABYTE), "surrogateescape")


def encode_text(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def read_bytes(path: Path | None, limit_bytes: int) -> bytes:
    """With no path, standard input."""
    name = path or "the input"
    try:
        with path.open("rb") if path else nullcontext(sys.stdin.buffer) as file:
            raw = file.read(limit_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}.") from error
    if len(raw) > limit_bytes:
        raise InputError(f"{name} is larger than the limit of {limit_bytes // MEGABYTE} MB.")
    return raw


def read_text(path: Path, limit_bytes: int) -> str:
    return decode_text(read_bytes(path, limit_bytes))


def parse_json(text: str, path: Path) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found and found[key] != value:
                raise InputError(f"{path} gives two different values for the key {key!r}.")
            found[key] = value
        return found

    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path} is not valid JSON: {error.msg} (line {error.lineno}, column {error.colno})."
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path} holds JSON that is nested too deep or too long.") from error


def read_json(path: Path, limit_bytes: int) -> Any:
    return parse_json(read_text(path, limit_bytes), path)


def as_bytes(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else encode_text(content)


def holds(path: Path, content: str | bytes) -> bool:
    return path.is_file() and path.read_bytes() == as_bytes(content)


def write_files(files: Mapping[Path, str | bytes]) -> None:
    """Write every file beside its place first, so that a failure there changes none of them."""
    scratch: dict[Path, Path] = {}
    staged: dict[Path, Path] = {}
    try:
        with ExitStack() as held:
            for path, content in files.items():
                if path.is_dir():
                    raise InputError(f"cannot write {path}: it is a folder.")
                if holds(path, content):
                    continue  # an untouched file does not trigger the user's rebuild
                if path.parent not in scratch:
                    scratch[path.parent] = held.enter_context(scratch_folder(path.parent))
                staged[path] = scratch[path.parent] / str(len(staged))
                staged[path].write_bytes(as_bytes(content))
            for path, temporary in staged.items():
                temporary.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}.") from error
    for untouched in {path.parent for path in files} - scratch.keys():
        remove_abandoned(untouched)
