"""The layout of a PPK2 export: its columns, and how a spreadsheet may have spelt their cells."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

PINS = 8

_DELIMITERS = ",;\t|"
_MILLISECONDS = {"s": 1e3, "ms": 1.0, "us": 1e-3}
_MILLIAMPERES = {"a": 1e3, "ma": 1.0, "ua": 1e-3, "na": 1e-6}
_MICRO = re.compile("[\u00b5\u03bc\ufffd]")  # the last is what a legacy code page's becomes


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
        """A pin's own column comes first, since a spreadsheet cannot have shifted that."""
        found = (self.names.index(name) for name in (f"d{pin}", "d0-d7") if name in self.names)
        return next(found, None)

    def cells(self, line: str) -> list[str]:
        return _cells(line, self.delimiter)


def _cells(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split(delimiter)
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def layout_of(line: str) -> Layout | None:
    """If this line is the header."""
    for delimiter in _DELIMITERS:
        cells = _cells(_MICRO.sub("u", line).lower(), delimiter)
        names = tuple(re.sub(r"[\s\ufeff]", "", cell) for cell in cells)
        if current := _quantity(names, "current", _MILLIAMPERES):
            time = _quantity(names, "time(?:stamp)?", _MILLISECONDS)
            return Layout(delimiter, names, time, current)
    return None


def _quantity(names: Sequence[str], word: str, units: dict[str, float]) -> Quantity | None:
    for column, name in enumerate(names):
        if (match := re.fullmatch(rf"{word}[(\[_](\w+)[)\]]?", name)) and match[1] in units:
            return Quantity(column, units[match[1]])
    return None


def decimal_mark(lines: Iterable[str], layout: Layout) -> str | None:
    """None if these lines have no fractions. Raises ValueError with a cell that may be either."""
    columns = [one.column for one in (layout.time, layout.current) if one]
    doubtful: dict[str, str] = {}
    sign = '"' if layout.delimiter == "," else ","  # of a comma within a cell
    for line in (one for one in lines if "." in one or sign in one):
        cells = layout.cells(line)
        for cell in (cells[column].strip() for column in columns if column < len(cells)):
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


def level_in(cell: str, position: int | None) -> Level:
    """Of a pin's own cell, or of one `position` in the string of all. Raises ValueError."""
    text = cell.strip(" '=").upper()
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
