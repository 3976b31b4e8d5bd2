"""Reading a PPK2 export a block at a time, so that its length costs no memory."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from kemgen.energy.layout import Layout, Level, decimal_mark, layout_of, level_in
from kemgen.errors import InputError
from kemgen.files import opened_text

BLOCK_CHARACTERS = 1 << 21
LONGEST_LINE = 10_000
HEADER_WITHIN_LINES = 100
LARGEST_VALUE = 1e15

_CELL_BYTES = 16
_SPACES = "\u00a0\u202f\u2019' "  # what may stand between thousands, beside a point or a comma
_EXPORT_AGAIN = "Export it again from the Power Profiler, as CSV"


@dataclass(frozen=True)
class Reading:
    """How to read a trace. A threshold stands in for the pin, and a rate for the timestamps."""

    pin: int = 0
    threshold_ma: float | None = None
    rate_hz: float | None = None


@dataclass(frozen=True)
class Samples:
    time_ms: NDArray[np.float64] | None
    current_ma: NDArray[np.float64]
    level: NDArray[np.int8]


def read_samples(path: Path, reading: Reading) -> Iterator[Samples]:
    with opened_text(path) as file:
        layout, line_number = _header(file, path)
        parser = _Parser(path, layout, reading)
        for text in _blocks(file, path, layout):
            if samples := parser.samples(text, line_number):
                yield samples
            line_number += text.count("\n")


def _header(file: TextIO, path: Path) -> tuple[Layout, int]:
    """The layout, and the number of the line after it."""
    for number in range(1, HEADER_WITHIN_LINES + 1):
        line = file.readline(LONGEST_LINE)
        if "\0" in line or line.startswith("PK\x03\x04"):
            raise InputError(
                f"{path} is not text. A saved session or a workbook will not do. {_EXPORT_AGAIN}."
            )
        if layout := layout_of(line.rstrip("\n")):
            return layout, number + 1
    raise InputError(
        f"{path} has no header with the column Current(uA) in its first {HEADER_WITHIN_LINES} "
        f"lines. {_EXPORT_AGAIN} with the timestamp, the current and the digital channels."
    )


def _blocks(file: TextIO, path: Path, layout: Layout) -> Iterator[str]:
    """Whole lines, without a last one that breaks off: a short pin string would read as low."""
    previous = rest = ""
    while text := file.read(BLOCK_CHARACTERS):
        whole, end, rest = (rest + text).rpartition("\n")
        if len(rest) > LONGEST_LINE:
            raise InputError(f"{path} has a line of more than {LONGEST_LINE:,} characters.")
        if end:
            previous = whole.rpartition("\n")[2]
            yield whole + end
    last, before = layout.cells(rest), layout.cells(previous)
    is_shortened = last[-1] != before[-1] and before[-1].startswith(last[-1])
    if len(last) >= len(before) and not is_shortened:
        yield rest + "\n"


class _Parser:
    """NumPy parses a block of regular rows. Only a block that it refuses is gone through here."""

    def __init__(self, path: Path, layout: Layout, reading: Reading) -> None:
        self._path, self._layout, self._reading = path, layout, reading
        self._time = None if reading.rate_hz else layout.time
        self._columns = {"current": layout.current.column}
        if self._time:
            self._columns["time"] = self._time.column
        self._position: int | None = None
        if reading.threshold_ma is None:
            self._columns["pin"] = column = self._pin_column()
            self._position = reading.pin if layout.names[column] == "d0-d7" else None
        self._mark: str | None = None
        self._last_ms = -np.inf

    def _pin_column(self) -> int:
        column = self._layout.pin_column(self._reading.pin)
        if column is None:
            raise InputError(
                f"{self._path} has no column for the marker pin, D{self._reading.pin} or D0-D7. "
                f"{_EXPORT_AGAIN} with the digital channels, or find the runs from the current: "
                "--threshold MILLIAMPERES, midway between idle and busy."
            )
        return column

    def samples(self, text: str, first_line: int) -> Samples | None:
        if not text.strip(f'{self._layout.delimiter}"\n\t '):
            return None
        self._mark = self._mark or self._decimal_mark(text)
        try:
            samples = self._parse(text)
        except ValueError:
            samples = self._parse_irregular(text, first_line)
        if samples.time_ms is not None:
            self._check_order(samples.time_ms, text, first_line)
        kept = ~np.isnan(samples.current_ma)  # the exporter itself leaves these out
        if self._time and not kept.all():
            assert samples.time_ms is not None
            samples = Samples(samples.time_ms[kept], samples.current_ma[kept], samples.level[kept])
        return samples if kept.any() else None

    def _decimal_mark(self, text: str) -> str | None:
        try:
            return decimal_mark(text.split("\n"), self._layout)
        except ValueError as cell:
            mark = "comma" if "," in str(cell) else "point"
            raise InputError(
                f"{self._path}: in {str(cell)!r} the {mark} may mark decimals or thousands. "
                "Save it without thousands separators: with commas between the cells and decimal "
                "points, or with semicolons and decimal commas."
            ) from None

    def _parse(self, text: str) -> Samples:
        text, delimiter = self._plain(text)
        lines = text.split("\n")
        kinds = [(name, f"S{_CELL_BYTES}" if name == "pin" else "f8") for name in self._columns]
        usecols = list(self._columns.values())
        rows = np.loadtxt(
            lines, kinds, comments=None, delimiter=delimiter, usecols=usecols, ndmin=1
        )
        if text.count(delimiter) != len(rows) * (len(self._layout.names) - 1):
            raise ValueError("the rows do not match the header")
        current = rows["current"] * self._layout.current.scale
        time = rows["time"] * self._time.scale if self._time else None
        # Without a time, a sample that has no current could not be left out.
        sound = np.abs(current if time is None else time) < LARGEST_VALUE
        if not sound.all() or (np.abs(current) >= LARGEST_VALUE).any():
            raise ValueError("a number is not finite")
        return Samples(time, current, self._levels(rows, current))

    def _plain(self, text: str) -> tuple[str, str]:
        """Without quotes or thousands separators, and with decimal points; and its delimiter."""
        delimiter = self._layout.delimiter
        if '"' in text:
            text, delimiter = _unquoted(text, delimiter), "\x1f"
        grouping = "." if self._mark == "," else "," if delimiter != "," else ""
        for separator in (one for one in grouping + _SPACES if one in text):
            mark = re.escape(separator)
            text = re.sub(rf"{mark}(?<=\d{mark})(?<!\d{{4}}{mark})(?=\d{{3}}(?!\d))", "", text)
        if self._mark == "," and delimiter != ",":
            text = text.replace(".", "?").replace(",", ".")  # a point that is left is a fault
        return text, delimiter

    def _levels(self, rows: NDArray[Any], current_ma: NDArray[np.float64]) -> NDArray[np.int8]:
        if self._reading.threshold_ma is not None:
            high = current_ma > self._reading.threshold_ma
            return np.where(high, Level.HIGH, Level.LOW).astype(np.int8)
        cells = rows["pin"]
        starts = np.flatnonzero(np.concatenate(([True], cells[1:] != cells[:-1])))
        spellings, which = np.unique(cells[starts], return_inverse=True)
        levels = [level_in(cell.decode("latin-1"), self._position) for cell in spellings]
        return np.repeat(np.array(levels, np.int8)[which], np.diff(starts, append=len(cells)))

    def _rows(self, text: str, first_line: int) -> Iterator[tuple[int, str]]:
        blank = f'{self._layout.delimiter}"\t '
        lines = enumerate(text.split("\n"), first_line)
        return ((number, line) for number, line in lines if line.strip(blank))

    def _parse_irregular(self, text: str, first_line: int) -> Samples:
        """Empty rows go, and the others get the header's number of cells."""
        delimiter, width = self._layout.delimiter, len(self._layout.names)
        rows = []
        for number, line in self._rows(text, first_line):
            line = line.rstrip(f"{delimiter} ")
            count = len(self._layout.cells(line))
            rows.append((number, line + delimiter * (width - count)))
        with suppress(ValueError):
            return self._parse("\n".join(line for _, line in rows))
        while len(rows) > 1:
            half = len(rows) // 2
            try:
                self._parse("\n".join(line for _, line in rows[:half]))
                rows = rows[half:]
            except ValueError:
                rows = rows[:half]
        number, line = rows[0]
        raise InputError(f"{self._path}, line {number}: {self._fault(line)}")

    def _fault(self, line: str) -> str:
        cells, width = self._layout.cells(line), len(self._layout.names)
        if len(cells) > width:
            return (
                f"{line[:60]!r} has {len(cells)} cells, and the header {width}. "
                "Decimal commas need semicolons between the cells, or quotes."
            )
        for name in (name for name in ("time", "current") if name in self._columns):
            cell = cells[self._columns[name]]
            with suppress(ValueError):
                if abs(float(self._plain(f'"{cell}"')[0].encode())) < LARGEST_VALUE:
                    continue
            mark = "comma" if self._mark == "," else "point"
            return (
                f"the {name} {cell[:30]!r} is not a number with a decimal {mark}. "
                "Remove that row; if a spreadsheet changed the numbers, use the original export."
            )
        if "pin" not in self._columns:
            return f"{line[:60]!r} is not a row of samples."
        return (
            f"{cells[self._columns['pin']][:30]!r} does not give the level of "
            f"D{self._reading.pin}. Levels are 0, 1, X or -, and a spreadsheet must not round them."
        )

    def _check_order(self, time_ms: NDArray[np.float64], text: str, first_line: int) -> None:
        back = np.flatnonzero(np.diff(time_ms, prepend=self._last_ms) < 0)
        if len(back):
            number, _ = list(self._rows(text, first_line))[back[0]]
            raise InputError(
                f"{self._path}, line {number}: time goes back, to {time_ms[back[0]]:g} ms. "
                "Give one recording, with its rows in their first order."
            )
        self._last_ms = time_ms[-1]


def _unquoted(text: str, delimiter: str) -> str:
    """With the unit separator in the place of each delimiter that is outside quotes."""
    codes = np.frombuffer(text.encode(), np.uint8).copy()
    is_quote = codes == ord('"')
    codes[(codes == ord(delimiter)) & ~np.logical_xor.accumulate(is_quote)] = 0x1F
    return bytes(codes[~is_quote]).decode()
