"""The runs of a trace, and the energy of each: mean current x voltage x duration."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import groupby, pairwise
from statistics import fmean, median

from kemgen.energy.layout import PINS, Level
from kemgen.energy.power import LEAST_RUNNING_MA, Power, power_of
from kemgen.energy.trace import USUAL_RATE_HZ, Stretch, Trace
from kemgen.errors import InputError

CUT_BY_START = "cut off by the start of the trace"
CUT_BY_END = "cut off by the end of the trace"
MOSTLY_MISSING = "more of its samples are missing than present"
MAY_BE_SEVERAL = "it is too long for one run, and its missing samples could hide a gap"
UNPOWERED = "the board had no power"
PARTLY_POWERED = "the board had power for only a part of it"

_FEW_SAMPLES = 20
_UNLIKE_FACTOR = 2
_TOO_LONG_FACTOR = 1.5
_TOO_SHORT_FACTOR = 0.9
# A level that lasts at most the first number of samples is noise on the wire, provided that the
# marker usually keeps that level for at least the second number.
_GLITCH_SAMPLES, _STEADY_SAMPLES = 2, 50
_MOST_MILLIAMPERES = 1500  # a PPK2 measures up to 1 A


@dataclass(frozen=True)
class Run:
    start_ms: float
    duration_ms: float
    current_ma: float  # the mean
    energy_mj: float
    net_energy_mj: float  # the energy above that of idling for the same time
    missing_samples: int  # within the run, or next to its start or end


@dataclass(frozen=True)
class LeftOut:
    start_ms: float
    duration_ms: float  # as much as was recorded
    reason: str


@dataclass(frozen=True)
class Energy:
    voltage_v: float
    idle_ma: float
    runs: tuple[Run, ...]
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]

    def mean(self, figure: str) -> float:
        return fmean(getattr(run, figure) for run in self.runs)


@dataclass(frozen=True)
class _Pulse:
    """The stretches between two low ones, of which at least one is high. It may be a run."""

    before: Stretch | None
    stretches: Sequence[Stretch]
    after: Stretch | None

    @cached_property
    def highs(self) -> list[int]:
        return [index for index, one in enumerate(self.stretches) if one.level == Level.HIGH]

    @cached_property
    def body(self) -> Stretch:
        """The part of the pulse from its first high sample to its last."""
        return reduce(Stretch.joined, self.stretches[self.highs[0] : self.highs[-1] + 1])


def energy_of(trace: Trace, voltage_v: float) -> Energy:
    trace = replace(trace, stretches=_without_glitches(trace.stretches))
    pulses = list(_pulses(trace.stretches))
    if not pulses or not (pulses[0].before or pulses[0].after):
        raise InputError(f"{trace.path} has no run: {_why_none(trace)}")
    power = power_of(trace, [pulse.body for pulse in pulses])
    faults = _power_faults(pulses, power)
    if set(faults) == {UNPOWERED}:
        raise InputError(
            f"{trace.path} has no run: the board draws under {1000 * LEAST_RUNNING_MA:g} uA in "
            f"all {len(pulses):,} pulses of the marker. It has no power or another supply than "
            "the PPK2, or the marker is inverted."
        )
    idle_ma = _idle_ma(pulses, faults, power)
    found = [_measured(pulse, trace.period_ms, voltage_v, idle_ma) for pulse in pulses]
    found = [
        LeftOut(one.start_ms, one.duration_ms, fault) if fault else one
        for one, fault in zip(found, faults, strict=True)
    ]
    found = list(_without_merged(pulses, found, _inner_gaps(pulses, faults)))
    runs = tuple(one for one in found if isinstance(one, Run))
    left_out = tuple(one for one in found if isinstance(one, LeftOut))
    if not runs:
        powered = [one for one in left_out if one.reason != UNPOWERED]
        reasons = "; ".join(f"at {one.start_ms:g} ms, {one.reason}" for one in powered[:3])
        raise InputError(f"{trace.path} has no whole run ({reasons}). Record a longer range.")
    if (most_ma := max(run.current_ma for run in runs)) > _MOST_MILLIAMPERES:
        raise InputError(
            f"{trace.path} has a run of {most_ma / 1000:,.1f} A, which is more than a PPK2 "
            "measures. A spreadsheet may have lost the decimal points: use the original export."
        )
    notes = _notes(trace, runs, idle_ma, faults.count(UNPOWERED))
    return Energy(voltage_v, idle_ma, runs, left_out, tuple(notes))


def _power_faults(pulses: Sequence[_Pulse], power: Power) -> list[str]:
    """For each pulse, say why a lack of power rules it out as a run, or give "" if none does."""
    faults = [UNPOWERED * power.is_off_in(pulse.body) for pulse in pulses]
    live = {index: pulse.body for index, pulse in enumerate(pulses) if not faults[index]}
    # The marker may float high while the power comes or goes. But if every run has a low current
    # at one end, that is how the firmware behaves, and the runs are kept.
    partly = {index for index, body in live.items() if power.is_down_at_an_end_of(body)}
    if len(partly) == len(live) > 1:
        partly = set()
    # The marker may also fall when the power goes. Going to sleep looks the same, so a run counts
    # as cut off only if it is shorter than all others, and the board stays awake after those.
    whole = {i: body for i, body in live.items() if i not in partly and pulses[i].before}
    falling = {index for index, body in whole.items() if power.goes_down_after(body)}
    others = [body.samples for index, body in whole.items() if index not in falling]
    if len(others) >= max(1, len(falling)):
        least = _TOO_SHORT_FACTOR * min(others)
        partly |= {index for index in falling if whole[index].samples < least}
    return [PARTLY_POWERED if index in partly else fault for index, fault in enumerate(faults)]


def _without_glitches(stretches: list[Stretch]) -> list[Stretch]:
    """Give each glitch the level BOTH, so that it neither starts nor ends a run."""
    lengths = {
        level: [one.samples for one in stretches[1:-1] if one.level == level]
        for level in (Level.LOW, Level.HIGH)
    }
    steady = {level for level, seen in lengths.items() if seen and median(seen) >= _STEADY_SAMPLES}
    cleaned = list(stretches)
    for index, one in enumerate(stretches[1:-1], 1):
        levels = {cleaned[index - 1].level, one.level}
        is_brief = one.samples <= _GLITCH_SAMPLES and one.level in steady
        returns = cleaned[index - 1].level == stretches[index + 1].level
        if is_brief and returns and levels == {Level.LOW, Level.HIGH}:
            cleaned[index] = one._replace(level=Level.BOTH)
    return cleaned


def _without_merged(
    pulses: Sequence[_Pulse], found: Sequence[Run | LeftOut], gaps: Sequence[Stretch]
) -> Iterator[Run | LeftOut]:
    """Leave out each long run that may be two, because the samples between them were lost."""
    usual_ms = median([one.duration_ms for one in found if isinstance(one, Run)] or [0])
    gap_samples = median([gap.samples for gap in gaps] or [0])
    for pulse, one in zip(pulses, found, strict=True):
        if isinstance(one, Run) and one.duration_ms > _TOO_LONG_FACTOR * usual_ms:
            unknown = sum(s.samples for s in pulse.stretches if s.level == Level.UNKNOWN)
            if 2 * (one.missing_samples + unknown) > gap_samples:
                one = LeftOut(one.start_ms, one.duration_ms, MAY_BE_SEVERAL)
        yield one


def _pulses(stretches: Sequence[Stretch]) -> Iterator[_Pulse]:
    start = 0
    for _, group in groupby(stretches, lambda one: one.level == Level.LOW):
        inner = list(group)
        end = start + len(inner)
        if any(one.level == Level.HIGH for one in inner):
            after = stretches[end] if end < len(stretches) else None
            yield _Pulse(stretches[start - 1] if start else None, inner, after)
        start = end


def _inner_gaps(pulses: Sequence[_Pulse], faults: Sequence[str]) -> list[Stretch]:
    """Return the gaps that have a run of a powered board on both sides."""
    pairs = zip(pulses, pairwise(faults), strict=False)
    return [pulse.after for pulse, sides in pairs if pulse.after and not any(sides)]


def _idle_ma(pulses: Sequence[_Pulse], faults: Sequence[str], power: Power) -> float:
    """Return the median current of the gaps between runs.

    The time before the first run and after the last is a last resort, as the board may be booting.
    """
    gaps = _inner_gaps(pulses, faults)
    awake = [gap for gap in gaps if not power.is_down_within(gap)]
    if 2 * len(awake) >= len(gaps):  # the board does not sleep, so it was off in the other gaps
        gaps = awake
    if not gaps:
        live = [pulse for pulse, fault in zip(pulses, faults, strict=True) if fault != UNPOWERED]
        gaps = [gap for pulse in live for gap in (pulse.before, pulse.after) if gap]
        if any(faults):  # the board was off at some time, which may reach into these gaps
            gaps = [gap for gap in gaps if not power.is_down_within(gap)] or gaps
    return median(gap.sum_ma / gap.samples for gap in gaps)


def _measured(pulse: _Pulse, period_ms: float, voltage_v: float, idle_ma: float) -> Run | LeftOut:
    """Measure a pulse. A sample lasts one period, and counts half if the marker changes in it."""
    highs, body = pulse.highs, pulse.body
    rising = highs[0] > 0 and pulse.stretches[highs[0] - 1].level == Level.BOTH
    falling = any(one.level == Level.BOTH for one in pulse.stretches[highs[-1] + 1 :][:1])
    start_ms = body.first_ms - rising * period_ms / 2
    duration_ms = body.last_ms + period_ms + falling * period_ms / 2 - start_ms
    if pulse.before is None or pulse.after is None:
        return LeftOut(start_ms, duration_ms, CUT_BY_END if pulse.before else CUT_BY_START)
    between = round((pulse.after.first_ms - pulse.before.last_ms) / period_ms) - 1
    missing = max(0, between - body.samples - rising - falling)
    if missing > body.samples:
        return LeftOut(start_ms, duration_ms, MOSTLY_MISSING)
    current_ma = body.sum_ma / body.samples
    mj_per_ma = voltage_v * duration_ms / 1000
    energy_mj, net_energy_mj = current_ma * mj_per_ma, (current_ma - idle_ma) * mj_per_ma
    return Run(start_ms, duration_ms, current_ma, energy_mj, net_energy_mj, missing)


def _why_none(trace: Trace) -> str:
    levels, pin = {one.level for one in trace.stretches}, f"D{trace.reading.pin}"
    if trace.reading.threshold_ma is not None:
        least, most = trace.outline.least_ma.min(), trace.outline.most_ma.max()
        return (
            f"the current, which is from {least:.4g} to {most:.4g} mA, never stays on both sides "
            f"of --threshold {trace.reading.threshold_ma:g}."
        )
    if levels == {Level.UNKNOWN}:
        return (
            f"{pin} has no data. Turn the digital channels on and wire the logic port's VCC, "
            "or find the runs from the current with --threshold MILLIAMPERES."
        )
    if Level.BOTH in levels and Level.HIGH not in levels:
        return f"{pin} is never high for a whole sample. Record at a higher rate."
    mirrored = PINS - 1 - trace.reading.pin
    return (
        f"{pin} is never {'low' if Level.HIGH in levels else 'high'}. Name the marker's channel "
        f"with --pin. Before its version 3.1.1, the Power Profiler wrote {pin} as D{mirrored}."
    )


def _notes(trace: Trace, runs: Sequence[Run], idle_ma: float, unpowered: int) -> Iterator[str]:
    if unpowered:
        yield f"Pulses of the marker while the board had no power are left out: {unpowered:,}."
    if rate_hz := trace.reading.rate_hz:
        yield f"Times follow from --rate {rate_hz:g}, whatever timestamps the file has."
    if trace.rate_is_assumed:
        yield (
            f"The trace has no timestamps, so {USUAL_RATE_HZ:,} samples a second are assumed. "
            "If it was recorded at another rate, give --rate."
        )
    if trace.reading.threshold_ma is not None:
        yield "The runs were found from the current, so anything else that draws as much counts."
    if gapped := [run.missing_samples for run in runs if run.missing_samples]:
        yield (
            f"{sum(gapped):,} samples are missing in or beside {len(gapped):,} of the runs. "
            "Those within a run count at its mean current."
        )
    levels = [one.level for one in trace.stretches]
    triples = zip(levels, levels[1:], levels[2:], strict=False)
    if blips := sum(a == c and b == Level.BOTH for a, b, c in triples):
        yield f"Pulses or dips of the marker that are too brief to be meant are ignored: {blips:,}."
    shortest, longest = (pick(run.duration_ms for run in runs) for pick in (min, max))
    if longest > _UNLIKE_FACTOR * shortest:
        yield (
            f"The runs last from {shortest:.4g} to {longest:.4g} ms. If they are not all one "
            "operation, the means say little: export a range that holds only its runs."
        )
    if shortest < _FEW_SAMPLES * trace.period_ms:
        yield f"A run has fewer than {_FEW_SAMPLES} samples, so its figures are coarse."
    if fmean(run.current_ma for run in runs) <= idle_ma:
        yield (
            "The board draws no less between runs than in them, so the net energy means nothing. "
            "It may wait in a busy loop, or the marker may be inverted."
        )
