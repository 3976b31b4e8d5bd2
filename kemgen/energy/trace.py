"""Summarises a recording while it is read, since its samples may not fit in memory.

A stretch is a run of samples in which the marker pin keeps one level. The outline is a thinned copy
of the current, for plots.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kemgen.energy.layout import Level
from kemgen.energy.reader import Reading, Samples, read_samples
from kemgen.errors import InputError

USUAL_RATE_HZ = 100_000
MOST_STRETCHES = 400_000
OUTLINE_POINTS = 1 << 20
_POINTS_AT_ONCE = 1 << 16

# Noise can cross a threshold. When a threshold stands in for the pin, a stretch of fewer samples
# than this is joined to the stretch before it.
_STEADY_SAMPLES = 10
_MOST_REPEATED_TIMES = 0.01


class Stretch(NamedTuple):
    level: Level
    first_ms: float
    last_ms: float
    samples: int
    sum_ma: float

    def joined(self, later: "Stretch") -> "Stretch":
        samples, sum_ma = self.samples + later.samples, self.sum_ma + later.sum_ma
        return Stretch(self.level, self.first_ms, later.last_ms, samples, sum_ma)


@dataclass(frozen=True)
class Outline:
    """The least and the most current from each time to the next, so that no peak is lost."""

    time_ms: NDArray[np.float64]
    least_ma: NDArray[np.float64]
    most_ma: NDArray[np.float64]

    def grouped(self, starts: NDArray[np.intp]) -> "Outline":
        return Outline(
            self.time_ms[starts],
            np.minimum.reduceat(self.least_ma, starts),
            np.maximum.reduceat(self.most_ma, starts),
        )

    def thinned(self, factor: int) -> "Outline":
        return self.grouped(np.arange(0, len(self.time_ms), factor))

    def between(self, start_ms: float, end_ms: float) -> "Outline":
        after_start, last = np.searchsorted(self.time_ms, (start_ms, end_ms), side="right")
        part = slice(max(after_start - 1, 0), last)
        return Outline(self.time_ms[part], self.least_ma[part], self.most_ma[part])


class _Outliner:
    """Builds an outline in one fixed array, and halves its detail whenever that is full."""

    def __init__(self) -> None:
        self._points = np.empty((3, OUTLINE_POINTS))
        self._count, self._samples_a_point = 0, 1

    @property
    def outline(self) -> Outline:
        return Outline(*self._points[:, : self._count])

    def add(self, time_ms: NDArray[np.float64], current_ma: NDArray[np.float64]) -> None:
        while self._count + len(time_ms) / self._samples_a_point > OUTLINE_POINTS:
            full = self._points[:, : self._count]
            self._count, self._samples_a_point = 0, 2 * self._samples_a_point
            for start in range(0, full.shape[1], _POINTS_AT_ONCE):  # in pieces, to spare memory
                self._append(Outline(*full[:, start : start + _POINTS_AT_ONCE]).thinned(2))
        self._append(Outline(time_ms, current_ma, current_ma).thinned(self._samples_a_point))

    def _append(self, part: Outline) -> None:
        start, self._count = self._count, self._count + len(part.time_ms)
        for row, values in enumerate((part.time_ms, part.least_ma, part.most_ma)):
            self._points[row, start : self._count] = values


@dataclass(frozen=True)
class Trace:
    path: Path
    reading: Reading
    stretches: list[Stretch]
    outline: Outline
    period_ms: float
    rate_is_assumed: bool


def read_trace(path: Path, reading: Reading) -> Trace:
    stretches: list[Stretch] = []
    outliner = _Outliner()
    periods: list[float] = []
    count, timed = 0, False
    nominal_ms = 1000 / (reading.rate_hz or USUAL_RATE_HZ)
    for samples in read_samples(path, reading):
        time_ms = samples.time_ms
        if time_ms is None:
            time_ms = (count + np.arange(len(samples.level), dtype=np.float64)) * nominal_ms
        else:
            timed = True
            periods += _period(path, time_ms)
        count += len(time_ms)
        _extend(stretches, _stretches(time_ms, samples), reading)
        if len(stretches) > MOST_STRETCHES:
            raise InputError(
                f"{path}: the marker changes more than {MOST_STRETCHES:,} times, which is the "
                "limit. Is that the right pin or threshold? If so, export a shorter range."
            )
        outliner.add(time_ms, samples.current_ma)
    if count < 2:
        raise InputError(f"{path} has a header, but no samples, or only one.")
    _settle(stretches, reading)
    # Six digits, since differences of large timestamps are not exact.
    period_ms = float(f"{np.median(periods):.6g}") if periods else nominal_ms
    assumed = not timed and reading.rate_hz is None
    return Trace(path, reading, stretches, outliner.outline, period_ms, assumed)


def _period(path: Path, time_ms: NDArray[np.float64]) -> list[float]:
    steps = np.diff(time_ms)
    if np.count_nonzero(steps == 0) > max(1, _MOST_REPEATED_TIMES * len(steps)):
        raise InputError(
            f"{path}: the timestamps repeat from {time_ms[np.argmin(steps)]:g} ms on, so they have "
            "been rounded. Use the original export, or give the sampling rate with --rate."
        )
    return [float(np.median(steps[steps > 0]))] if steps.any() else []


def _stretches(time_ms: NDArray[np.float64], samples: Samples) -> Iterable[Stretch]:
    starts = np.flatnonzero(np.diff(samples.level, prepend=-1))
    counts = np.diff(starts, append=len(time_ms))
    return map(
        Stretch,
        map(tuple(Level).__getitem__, samples.level[starts].tolist()),
        time_ms[starts].tolist(),
        time_ms[starts + counts - 1].tolist(),
        counts.tolist(),
        np.add.reduceat(samples.current_ma, starts).tolist(),
    )


def _extend(stretches: list[Stretch], more: Iterable[Stretch], reading: Reading) -> None:
    for stretch in more:
        if stretches and stretches[-1].level != stretch.level:
            _settle(stretches, reading)
        if stretches and stretches[-1].level == stretch.level:
            stretch = stretches.pop().joined(stretch)
        stretches.append(stretch)


def _settle(stretches: list[Stretch], reading: Reading) -> None:
    """Join the last stretch, which has just ended, to the one before it if it is only noise."""
    is_noise = reading.threshold_ma is not None and stretches[-1].samples < _STEADY_SAMPLES
    if is_noise and len(stretches) > 1:
        stretches[-2:] = [stretches[-2].joined(stretches[-1])]
