"""What is kept of a recording as it streams past: each stretch of one level, and an outline."""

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

# Noise crosses a threshold, so with one a stretch that is shorter is part of the one before it.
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

    @classmethod
    def joined(cls, parts: list["Outline"]) -> "Outline":
        columns = zip(*((one.time_ms, one.least_ma, one.most_ma) for one in parts), strict=True)
        return cls(*(np.concatenate(column) for column in columns))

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
    outlines: list[Outline] = []
    periods: list[float] = []
    count, factor, timed = 0, 1, False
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
        outlines.append(Outline(time_ms, samples.current_ma, samples.current_ma).thinned(factor))
        if sum(len(one.time_ms) for one in outlines) > OUTLINE_POINTS:
            outlines, factor = [Outline.joined(outlines).thinned(2)], 2 * factor
    if count < 2:
        raise InputError(f"{path} has a header, but no samples to speak of.")
    _settle(stretches, reading)
    # Six digits, since differences of large timestamps are not exact.
    period_ms = float(f"{np.median(periods):.6g}") if periods else nominal_ms
    assumed = not timed and reading.rate_hz is None
    return Trace(path, reading, stretches, Outline.joined(outlines), period_ms, assumed)


def _period(path: Path, time_ms: NDArray[np.float64]) -> list[float]:
    steps = np.diff(time_ms)
    if np.count_nonzero(steps == 0) > max(1, _MOST_REPEATED_TIMES * len(steps)):
        raise InputError(
            f"{path}: the timestamps repeat from {time_ms[np.argmin(steps)]:g} ms on, so they have "
            "been rounded. Use the original export, or give the samples a second with --rate."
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
    """The last stretch has ended."""
    is_noise = reading.threshold_ma is not None and stretches[-1].samples < _STEADY_SAMPLES
    if is_noise and len(stretches) > 1:
        stretches[-2:] = [stretches[-2].joined(stretches[-1])]
