"""The columns of a CSV file from Nordic's Power Profiler Kit II (PPK2), and how they are spelt.

A spreadsheet that saves the file again may change its delimiter, its numbers and its pins' digits.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from io import BytesIO
from typing import Any

import pandas as pd

PINS = 8

_DELIMITERS = ",;\t|"
_MICRO = "\N{GREEK SMALL LETTER MU}"  # casefold() turns the micro sign into this too
_MILLISECONDS = {"s": 1e3, "ms": 1.0, "us": 1e-3, f"{_MICRO}s": 1e-3}
_MILLIAMPERES = {"a": 1e3, "ma": 1.0, "ua": 1e-3, f"{_MICRO}a": 1e-3, "na": 1e-6}
_THOUSANDS_SPACES = "\u00a0\u202f\u2019' "  # a point or a comma may stand there too


class Level(IntEnum):
    LOW = 0
    HIGH = 1
    BOTH = 2  # the pin changed within the sample
    UNKNOWN = 3


_LEVELS = {"0": Level.LOW, "1": Level.HIGH, "X": Level.BOTH, "-": Level.UNKNOWN}


@dataclass(frozen=True)
class Quantity:
    column: int
    scale: float  # to milliseconds or milliamperes


@dataclass(frozen=True)
class Layout:
    delimiter: str
    names: tuple[str, ...]  # in lower case and without spaces
    time: Quantity | None
    current: Quantity

    def pin_column(self, pin: int) -> int | None:
        """Prefer the pin's own column to D0-D7, whose digits a spreadsheet may have changed."""
        found = (self.names.index(name) for name in (f"d{pin}", "d0-d7") if name in self.names)
        return next(found, None)

    def cells(self, line: str) -> list[str]:
        return _cells(line, self.delimiter)


def read_rows(text: str, delimiter: str, **options: Any) -> pd.DataFrame:
    """Parse CSV. The header and the samples both come through here, so they split alike."""
    return pd.read_csv(BytesIO(text.encode()), sep=delimiter, skipinitialspace=True, **options)


def _cells(line: str, delimiter: str) -> list[str]:
    """Split one line. It has no cells if it is empty, or leaves a quote open."""
    try:
        row = read_rows(line, delimiter, header=None, dtype=str, na_filter=False)
    except (pd.errors.EmptyDataError, pd.errors.ParserError):
        return []
    return list(row.iloc[0])


def layout_of(line: str) -> Layout | None:
    """Return the layout that this line gives, or None if it is not the header."""
    for delimiter in _DELIMITERS:
        names = tuple("".join(cell.split()) for cell in _cells(line.casefold(), delimiter))
        if current := _quantity(names, "current", _MILLIAMPERES):
            time = _quantity(names, "time(?:stamp)?", _MILLISECONDS)
            return Layout(delimiter, names, time, current)
    return None


def _quantity(names: Sequence[str], word: str, units: dict[str, float]) -> Quantity | None:
    for column, name in enumerate(names):
        if (match := re.fullmatch(rf"{word}[(\[_](\w+)[)\]]?", name)) and match[1] in units:
            return Quantity(column, units[match[1]])
    return None


def decimal_mark(cells: Iterable[str], layout: Layout) -> str | None:
    """Return the decimal mark that these numbers use, or None if they have no fractions.

    Raises ValueError with a cell such as "41,234" if only a guess could tell what its mark means.
    """
    doubtful: dict[str, str] = {}
    for cell in map(str.strip, cells):
        if not (marks := re.findall("[.,]", cell)) or marks.count(marks[-1]) > 1:
            continue
        if not re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", cell):
            return str(marks[-1])
        doubtful.setdefault(marks[-1], cell)
    # The PPK2 writes three decimals after a point, and semicolons go with decimal commas.
    unusual = "." if layout.delimiter == ";" else ","
    if unusual in doubtful:
        raise ValueError(doubtful[unusual])
    return next(iter(doubtful), None)


def without_thousands(text: str, mark: str | None, delimiter: str = "") -> str:
    """Remove each thousands separator that stands where one belongs, and is not the delimiter.

    The `thousands` option of pandas would remove a separator from any place, and so read a stray
    "1.5" among decimal commas as 15.
    """
    for separator in ("." if mark == "," else ",") + _THOUSANDS_SPACES:
        if separator != delimiter and separator in text:
            sign = re.escape(separator)
            text = re.sub(rf"{sign}(?<=\d{sign})(?<!\d{{4}}{sign})(?=\d{{3}}(?!\d))", "", text)
    return text


def plain_numbers(text: str, mark: str | None) -> str:
    """Write decimal points. Among decimal commas, a stray "1.5" becomes "1?5", and so no number."""
    text = without_thousands(text, mark)
    return text.replace(".", "?").replace(",", ".") if mark == "," else text


def level_in(cell: str, position: int | None) -> Level:
    """Read a pin's own cell, or its `position` in a cell of D0-D7. Raises ValueError."""
    text = cell.strip(" \t'\"=").upper()
    if not text:
        return Level.UNKNOWN
    width = 1 if position is None else PINS
    if rounded := re.fullmatch(r"([01]\.?[01]*)E\+?0?([0-7])", text):
        digits = int(rounded[2]) + 1
        text = rounded[1].replace(".", "").ljust(digits, "?")[:digits]  # any others are lost
    # A spreadsheet takes the string for a number, which has no leading zeros and may have decimals.
    text = re.sub(r"\.0*$", "", text).zfill(width)
    if len(text) != width or text.strip("01X-?") or text[position or 0] == "?":
        raise ValueError(cell)
    return _LEVELS[text[position or 0]]
