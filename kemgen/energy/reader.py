"""Reads a PPK2's CSV file a block at a time, so that a long file needs no more memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kemgen.energy.layout import (
    Layout,
    Level,
    decimal_mark,
    layout_of,
    level_in,
    plain_numbers,
    read_rows,
    without_thousands,
)
from kemgen.errors import InputError
from kemgen.files import opened_table

BLOCK_CHARACTERS = 1 << 19
LONGEST_LINE = 10_000
HEADER_WITHIN_LINES = 100
LARGEST_VALUE = 1e15

_NO_LEVEL = -1
_LOST_SAMPLE = ("NaN", "nan", "NAN", "-nan")
_EXPORT_AGAIN = "Export it again from the Power Profiler, as CSV"


@dataclass(frozen=True)
class Reading:
    """How to read a trace. A threshold replaces the marker pin, and a rate the timestamps."""

    pin: int = 0
    threshold_ma: float | None = None
    rate_hz: float | None = None


@dataclass(frozen=True)
class Samples:
    time_ms: NDArray[np.float64] | None
    current_ma: NDArray[np.float64]
    level: NDArray[np.int8]


def read_samples(path: Path, reading: Reading) -> Iterator[Samples]:
    with opened_table(path) as file:
        layout, line_number = _header(file, path)
        parser = _Parser(path, layout, reading)
        for text in _blocks(file, path, layout):
            if samples := parser.samples(text, line_number):
                yield samples
            line_number += text.count("\n")


def _header(file: TextIO, path: Path) -> tuple[Layout, int]:
    """Return the layout that the header gives, and the number of the line after it."""
    for number in range(1, HEADER_WITHIN_LINES + 1):
        line = file.readline(LONGEST_LINE)
        if "\0" in line or line.startswith("PK\x03\x04"):
            raise InputError(
                f"{path} is not text. A saved session or a workbook will not do. {_EXPORT_AGAIN}."
            )
        if layout := layout_of(line):
            return layout, number + 1
    raise InputError(
        f"{path} has no header with the column Current(uA) in its first {HEADER_WITHIN_LINES} "
        f"lines. {_EXPORT_AGAIN} with the timestamp, the current and the digital channels."
    )


def _blocks(file: TextIO, path: Path, layout: Layout) -> Iterator[str]:
    """Yield whole lines. A last row that breaks off is left out, or its pins would read as low."""
    previous = rest = ""
    while text := file.read(BLOCK_CHARACTERS):
        whole, end, rest = (rest + text).rpartition("\n")
        if len(rest) > LONGEST_LINE:
            raise InputError(f"{path} has a line of more than {LONGEST_LINE:,} characters.")
        if end:
            previous = whole.rpartition("\n")[2]
            yield whole + end
    last, before = layout.cells(rest), layout.cells(previous) or [""]
    if len(last) >= len(before) and (last[-1] == before[-1] or not before[-1].startswith(last[-1])):
        yield rest + "\n"


class _Parser:
    """Turns blocks of lines into samples. pandas splits the rows, which keep their line numbers."""

    def __init__(self, path: Path, layout: Layout, reading: Reading) -> None:
        self._path, self._layout, self._reading = path, layout, reading
        self._time = None if reading.rate_hz else layout.time
        self._numbers = {"time": self._time.column} if self._time else {}
        self._numbers["current"] = layout.current.column
        # A row has too many cells if it has one in the column after the header's last.
        self._columns = self._numbers | {"excess": len(layout.names)}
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
        self._mark = self._mark or self._decimal_mark(text, first_line)
        rows = self._rows(without_thousands(text, self._mark, self._layout.delimiter), first_line)
        if any(rows[name].dtype.kind not in "fi" for name in self._numbers):
            rows = rows.map(lambda cell: (cell.strip() or np.nan) if type(cell) is str else cell)
        if rows["current"].hasnans:
            rows = rows.dropna(how="all")
        if rows.empty:
            return None
        current = self._values(rows["current"]) * self._layout.current.scale
        time = self._values(rows["time"]) * self._time.scale if self._time else None
        level = self._levels(rows, current)
        kept = np.abs(current) < LARGEST_VALUE
        faults = {"excess": rows["excess"].notna().to_numpy()}
        if time is not None:
            faults["time"] = ~(np.abs(time) < LARGEST_VALUE)
        faults["current"] = ~kept
        if time is not None and not kept.all():  # only timestamps let us leave a sample out
            faults["current"] &= ~rows["current"].isin(_LOST_SAMPLE).to_numpy()
        faults["pin"] = level == _NO_LEVEL
        if found := [(int(wrong.argmax()), name) for name, wrong in faults.items() if wrong.any()]:
            row, name = min(found, key=lambda fault: fault[0])
            number = rows.index[row]
            raise self._error(number, self._fault(name, text.split("\n")[number - first_line]))
        if time is not None:
            self._check_order(time, rows.index)
            time = time[kept]
        return Samples(time, current[kept], level[kept]) if kept.any() else None

    def _rows(self, text: str, first_line: int, *, as_text: bool = False) -> pd.DataFrame:
        """Return the columns that we use, by line number. An empty or absent cell is NaN."""
        names = {column: name for name, column in self._columns.items()}
        header = (names.get(column, str(column)) for column in range(max(names) + 1))
        try:
            rows = read_rows(
                f"{self._layout.delimiter.join(header)}\n{text}",
                self._layout.delimiter,
                decimal=self._mark or ".",
                usecols=list(self._columns),
                index_col=False,
                dtype=object if as_text else {"pin": object},
                na_values=[""],
                keep_default_na=False,
                skip_blank_lines=False,
                low_memory=False,
            )
        except pd.errors.ParserError:
            rows = pd.DataFrame()
        # pandas would end a cell at a NUL, and let an open quote swallow the rows after it.
        if "\0" in text or len(rows) != text.count("\n"):
            lines = enumerate(text.split("\n"), first_line)
            broken = (number for number, line in lines if "\0" in line or line.count('"') % 2)
            raise self._error(
                next(broken, first_line),
                f"a quote is not closed, or the file is damaged. {_EXPORT_AGAIN}.",
            )
        rows.index += first_line
        return rows

    def _decimal_mark(self, text: str, first_line: int) -> str | None:
        sign_of_comma = '"' if self._layout.delimiter == "," else ","
        if "." not in text and sign_of_comma not in text:
            return None
        cells = self._rows(text, first_line, as_text=True)[list(self._numbers)].to_numpy().flat
        try:
            return decimal_mark((cell for cell in cells if isinstance(cell, str)), self._layout)
        except ValueError as cell:
            mark = "comma" if "," in str(cell) else "point"
            raise InputError(
                f"{self._path}: in {str(cell)!r} the {mark} may mark decimals or thousands. "
                "Save it without thousands separators: with commas between the cells and decimal "
                "points, or with semicolons and decimal commas."
            ) from None

    def _values(self, cells: pd.Series) -> NDArray[np.float64]:
        """Return a column as numbers, with NaN for each cell that is not one."""
        if cells.dtype.kind not in "fi":  # a cell is like "1,234.5", or is faulty
            text = plain_numbers("\n".join(map(str, cells.tolist())), self._mark)
            cells = pd.to_numeric(text.split("\n"), errors="coerce")
        return np.asarray(cells, np.float64)

    def _levels(self, rows: pd.DataFrame, current_ma: NDArray[np.float64]) -> NDArray[np.int8]:
        if self._reading.threshold_ma is not None:
            high = current_ma > self._reading.threshold_ma
            return np.where(high, Level.HIGH, Level.LOW).astype(np.int8)
        codes, spellings = pd.factorize(rows["pin"])
        levels = [*map(self._level, spellings), Level.UNKNOWN]  # an empty cell's code is -1
        return np.asarray(np.take(levels, codes), np.int8)

    def _level(self, cell: str) -> int:
        try:
            return level_in(plain_numbers(cell, self._mark), self._position)
        except ValueError:
            return _NO_LEVEL

    def _fault(self, name: str, line: str) -> str:
        cells, width = self._layout.cells(line), len(self._layout.names)
        if name == "excess":
            return (
                f"{line[:60]!r} has {len(cells)} cells, and the header {width}. "
                "Decimal commas need semicolons between the cells, or quotes."
            )
        cell = [*cells, *[""] * width][self._columns[name]][:30]
        if name == "pin":
            return (
                f"{cell!r} does not give the level of D{self._reading.pin}. "
                "Levels are 0, 1, X or -, and a spreadsheet must not round them."
            )
        mark = "comma" if self._mark == "," else "point"
        return (
            f"the {name} {cell!r} is not a number with a decimal {mark}. "
            "Remove that row; if a spreadsheet changed the numbers, use the original export."
        )

    def _check_order(self, time_ms: NDArray[np.float64], line_numbers: pd.Index) -> None:
        back = np.flatnonzero(np.diff(time_ms, prepend=self._last_ms) < 0)
        if len(back):
            raise self._error(
                line_numbers[back[0]],
                f"time goes back, to {time_ms[back[0]]:g} ms. "
                "Give one recording, with its rows in their first order.",
            )
        self._last_ms = time_ms[-1]

    def _error(self, line_number: int, problem: str) -> InputError:
        return InputError(f"{self._path}, line {line_number}: {problem}")
