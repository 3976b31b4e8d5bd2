"""Tells when a board had no power, since its marker pin then floats and makes pulses of its own.

A board that sleeps draws about as little as one that is off, so a low current between runs shows
nothing by itself. The sign is a low current while the marker is high.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kemgen.energy.trace import Stretch, Trace

LEAST_RUNNING_MA = 0.01
# A board that is off may still leak through its pins, but far less than it draws in a run.
_MOST_LEAKING_MA, _LEAKING_SHARE = 1.0, 0.02
# The current may follow the marker a little late, so a drop that is shorter than this is ignored.
_LAG_SAMPLES, _LAG_SHARE = 10, 0.1


@dataclass(frozen=True)
class Power:
    running_ma: float  # any lower current is too low for a run
    lag_ms: float
    # The spans in which the board is off or asleep, in order.
    starts_ms: Sequence[float]
    ends_ms: Sequence[float]

    def is_off_in(self, pulse: Stretch) -> bool:
        return pulse.sum_ma / pulse.samples < self.running_ma

    def is_down_between(self, first_ms: float, last_ms: float) -> bool:
        """Tell whether the board is off or asleep for that whole time."""
        index = bisect_right(self.starts_ms, first_ms) - 1
        return index >= 0 and self.ends_ms[index] >= last_ms

    def is_down_within(self, gap: Stretch) -> bool:
        index = bisect_right(self.starts_ms, gap.last_ms) - 1
        return index >= 0 and self.ends_ms[index] > gap.first_ms

    def is_down_at_an_end_of(self, pulse: Stretch) -> bool:
        first, last = pulse.first_ms, pulse.last_ms
        part = max(self.lag_ms, _LAG_SHARE * (last - first))
        return self.is_down_between(first, first + part) or self.is_down_between(last - part, last)

    def goes_down_after(self, pulse: Stretch) -> bool:
        return self.is_down_between(pulse.last_ms + self.lag_ms, pulse.last_ms + 2 * self.lag_ms)


def power_of(trace: Trace, pulses: Sequence[Stretch]) -> Power:
    """Find when the board is off. With --threshold no pin can float, so it counts as always on."""
    lag_ms = _LAG_SAMPLES * trace.period_ms
    if trace.reading.threshold_ma is not None:
        return Power(-np.inf, lag_ms, (), ())
    leaking_ma = min(_MOST_LEAKING_MA, _LEAKING_SHARE * _usual_ma(pulses))
    running_ma = max(LEAST_RUNNING_MA, leaking_ma)
    outline = trace.outline
    edges = np.flatnonzero(np.diff(outline.most_ma < running_ma, prepend=False, append=False))
    end_ms = trace.stretches[-1].last_ms + trace.period_ms
    is_inside = edges < len(outline.time_ms)
    edges_ms = np.where(is_inside, outline.time_ms.take(edges, mode="clip"), end_ms)
    starts_ms, ends_ms = edges_ms[::2], edges_ms[1::2]
    lasting = ends_ms - starts_ms >= lag_ms
    return Power(running_ma, lag_ms, starts_ms[lasting].tolist(), ends_ms[lasting].tolist())


def _usual_ma(pulses: Sequence[Stretch]) -> float:
    """Return the pulses' median current, weighted by their charge.

    Neither many pulses without power nor a single inrush of current can move that median.
    """
    rising = sorted(pulses, key=lambda pulse: pulse.sum_ma / pulse.samples)
    charges = np.cumsum([max(pulse.sum_ma, 0) for pulse in rising])
    middle = rising[int(np.searchsorted(charges, charges[-1] / 2))]
    return middle.sum_ma / middle.samples
