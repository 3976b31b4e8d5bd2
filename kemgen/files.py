"""Reading text as people save it, and writing it so that a failure loses nothing."""

import io
import json
import logging
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from kemgen.errors import InputError
from kemgen.scratch import remove_abandoned, scratch_folder

if TYPE_CHECKING:
    from bs4.dammit import UnicodeDammit

MEGABYTE = 1 << 20

_SAMPLE_BYTES = 1 << 16


def _decoded(raw: bytes, likely: Sequence[str]) -> "UnicodeDammit":
    """The library tries a byte-order mark, then the `likely` encodings, then chardet's guess.

    ASCII is ruled out in favour of UTF-8, because `raw` may be only a sample of the file.
    """
    from bs4.dammit import UnicodeDammit  # slow to import, and most commands do not need it

    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of every empty file
    return UnicodeDammit(raw, user_encodings=likely, exclude_encodings=["ascii"])


def _boundary_near(line_end: int) -> int:
    """Return where to cut a sample so that no character of UTF-16 or UTF-32 is split."""
    return max(line_end, 0) // 4 * 4


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode_text(raw: bytes) -> str:
    """Return the text with LF line ends, whichever editor or shell saved it."""
    return _with_lf(_decoded(raw, ["utf-8"]).unicode_markup or "")


def decode_log(raw: bytes) -> str:
    """Return the text of a serial log, which may hold any bytes between its lines.

    The later lines decide the encoding, since a boot's noise can look like a byte-order mark.
    """
    sample = raw[_boundary_near(raw.find(b"\n", len(raw) // 3)) :]
    return raw.decode(str(_decoded(sample, []).original_encoding), "replace")


@contextmanager
def opened_table(path: Path) -> Iterator[TextIO]:
    """Open a CSV file that is too long to hold in memory. Its first rows decide the encoding."""
    try:
        with io.BufferedReader(io.FileIO(path), _SAMPLE_BYTES) as file:
            start = file.peek()
            sample = start[: _boundary_near(start.rfind(b"\n")) or None]
            # Digits are no evidence for a guess, and Windows' code pages agree on the micro sign.
            encoding = _decoded(sample, ["utf-8", "cp1252"]).original_encoding
            yield io.TextIOWrapper(file, encoding, "replace")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error


def read_source(path: Path) -> str:
    """Read code that is to be copied, without guessing at a code page.

    Converting it would change its string literals, so `encode_text` gives back each byte that is
    not UTF-8. Only UTF-16 and UTF-32, which compilers refuse, are converted. The standard library
    tells those apart in its json module.
    """
    raw = read_bytes(path, 16 * MEGABYTE)
    return _with_lf(raw.decode(json.detect_encoding(raw), "surrogateescape"))


def encode_text(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def read_bytes(path: Path | None, limit_bytes: int) -> bytes:
    """Read a file, or standard input if there is no path."""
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
    """Like `decode_text`, but refuse to lose a byte, since two names could then become one."""
    found = _decoded(read_bytes(path, limit_bytes), ["utf-8"])
    if found.unicode_markup and found.contains_replacement_characters:
        raise InputError(f"{path} is not text in any one encoding. Save it as UTF-8.")
    return _with_lf(found.unicode_markup or "")


def parse_json(text: str | bytes, path: Path, *, any_case: bool = False) -> Any:
    """With `any_case`, keys come back in lower case and without spaces around them."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for spelling, value in pairs:
            key = spelling.strip().lower() if any_case else spelling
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
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not valid JSON: byte {error.start} is not text.") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path} holds JSON that is nested too deep or too long.") from error


def read_json(path: Path, limit_bytes: int) -> Any:
    """Read JSON that a program wrote, which is in one of Unicode's encodings."""
    return parse_json(read_bytes(path, limit_bytes), path)


def as_bytes(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else encode_text(content)


def holds(path: Path, content: str | bytes) -> bool:
    return path.is_file() and path.read_bytes() == as_bytes(content)


def write_files(files: Mapping[Path, str | bytes]) -> None:
    """Write all files to scratch folders and then rename them, so a full disk changes none."""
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
