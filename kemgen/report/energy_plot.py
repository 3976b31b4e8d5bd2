"""A recording as one self-contained SVG file: all of it, one run, and each run's energy."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from kemgen.energy.runs import Energy, LeftOut, Run
from kemgen.energy.trace import Trace
from kemgen.report.console import significant

_WIDTH, _LEFT, _RIGHT = 960, 72, 936
_FIRST_TOP, _PANEL_HEIGHT, _PANEL_STEP = 96, 170, 250
_STYLE = (
    "text{font:12px sans-serif;fill:#333}.title{font-size:16px;font-weight:bold}"
    ".head{font-weight:bold}.grid{stroke:#0002}.frame{fill:none;stroke:#888}"
    ".current{fill:#14508c;stroke:#14508c;stroke-linejoin:round}.run{fill:#ffe2a8}"
    ".out{fill:#d5d5d5}.idle{stroke:#b3261e;stroke-dasharray:5 4}"
    ".gross,.net{fill:none;stroke-width:5;stroke-linecap:round}"
    ".gross{stroke:#14508c}.net{stroke:#c76b00}"
)


@dataclass(frozen=True)
class _Panel:
    top: int
    xs: tuple[float, float]
    ys: tuple[float, float]

    @classmethod
    def at(cls, index: int, xs: tuple[float, float], least: float, most: float) -> "_Panel":
        least, most = min(least, 0), max(most, 0)
        room = 0.08 * (most - least) or 1
        return cls(_FIRST_TOP + index * _PANEL_STEP, xs, (least - room * (least < 0), most + room))

    def x(self, value: float) -> float:
        share = (value - self.xs[0]) / (self.xs[1] - self.xs[0])
        return round(_LEFT + min(max(share, 0), 1) * (_RIGHT - _LEFT), 1)

    def y(self, value: float) -> float:
        return round(self.top + _PANEL_HEIGHT * (self.ys[1] - value) / (self.ys[1] - self.ys[0]), 1)

    def axes(self, head: str, x_label: str, y_label: str, whole: bool = False) -> Iterator[str]:
        bottom = self.top + _PANEL_HEIGHT
        yield _text(_LEFT, self.top - 10, head, kind="head")
        for value in _ticks(*self.ys, count=5):
            yield f'<path class="grid" d="M{_LEFT} {self.y(value)}H{_RIGHT}"/>'
            yield _text(_LEFT - 6, self.y(value) + 4, f"{value:,.10g}", "end")
        for value in _ticks(*self.xs, count=10):
            if not whole or value.is_integer():
                yield f'<path class="frame" d="M{self.x(value)} {bottom}v4"/>'
                yield _text(self.x(value), bottom + 17, f"{value:,.10g}", "middle")
        yield f'<path class="frame" d="M{_LEFT} {self.top}H{_RIGHT}V{bottom}H{_LEFT}z"/>'
        yield _text((_LEFT + _RIGHT) / 2, bottom + 34, x_label, "middle")
        yield _text(_LEFT - 6, self.top - 10, y_label, "end")

    def legend(self, *entries: tuple[str, str]) -> Iterator[str]:
        marks = {"run": "m0 -5h16v10h-16z", "out": "m0 -5h16v10h-16z", "idle": "h16"}
        for index, (kind, label) in enumerate(reversed(entries), 1):
            x, y = _RIGHT - 80 * index, self.top - 14
            yield f'<path class="{kind}" d="M{x} {y}{marks.get(kind, "m12 0h0")}"/>'
            yield _text(x + 21, y + 4, label)


def plot(trace: Trace, energy: Energy) -> str:
    whole = trace.stretches[0].first_ms, trace.stretches[-1].last_ms + trace.period_ms
    ranked = sorted(enumerate(energy.runs, 1), key=lambda one: one[1].energy_mj)
    number, usual = ranked[len(ranked) // 2]
    near = usual.start_ms - usual.duration_ms / 4, usual.start_ms + 1.25 * usual.duration_ms
    means = (
        f"Mean of {len(energy.runs):,} at {energy.voltage_v:g} V: "
        f"{significant(energy.mean('duration_ms'))} ms, {significant(energy.mean('energy_mj'))} "
        f"mJ, and {significant(energy.mean('net_energy_mj'))} mJ net of the idle "
        f"{significant(energy.idle_ma)} mA"
    )
    height = _FIRST_TOP + 3 * _PANEL_STEP - 30
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" '
        f'width="{_WIDTH}" height="{height}" role="img">',
        f"<title>{means}</title><style>{_STYLE}</style>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        _text(_LEFT, 28, trace.path.name, kind="title"),
        _text(_LEFT, 48, means),
        *_current(0, "The whole trace", whole, trace, energy),
        *_current(1, f"Run {number:,}, of median energy", near, trace, energy),
        *_energies(2, energy.runs),
        "</svg>\n",
    ]
    return "\n".join(parts)


def _current(
    index: int, head: str, span_ms: tuple[float, float], trace: Trace, energy: Energy
) -> Iterator[str]:
    """Draw the current. Each column of pixels spans from its least sample to its greatest."""
    outline = trace.outline.between(*span_ms)
    edges_ms = np.linspace(*span_ms, _RIGHT - _LEFT + 1)[1:]
    starts = np.searchsorted(outline.time_ms, edges_ms)
    outline = outline.grouped(np.unique([0, *starts[starts < len(outline.time_ms)]]))
    most_ma = max(float(outline.most_ma.max()), energy.idle_ma)
    panel = _Panel.at(index, span_ms, float(outline.least_ma.min()), most_ma)
    yield _bands(panel, "run", energy.runs)
    yield _bands(panel, "out", energy.left_out)
    yield from panel.axes(head, "time, ms", "mA")
    xs = [panel.x(time) for time in outline.time_ms.tolist()]
    upper, lower = (
        [f"{x},{panel.y(value)}" for x, value in zip(xs, edge.tolist(), strict=True)]
        for edge in (outline.most_ma, outline.least_ma)
    )
    yield f'<polygon class="current" points="{" ".join(upper + lower[::-1])}"/>'
    yield f'<path class="idle" d="M{_LEFT} {panel.y(energy.idle_ma)}H{_RIGHT}"/>'
    left_out = [("out", "left out")] if energy.left_out and index == 0 else []
    yield from panel.legend(("run", "run"), *left_out, ("idle", "idle"))


def _bands(panel: _Panel, kind: str, runs: Sequence[Run | LeftOut]) -> str:
    """Shade the runs. Bands that touch are merged, so that the file stays small."""
    bands: list[tuple[float, float]] = []
    for run in runs:
        end_ms = run.start_ms + run.duration_ms
        if end_ms > panel.xs[0] and run.start_ms < panel.xs[1]:
            left = panel.x(run.start_ms)
            right = max(panel.x(end_ms), left + 0.5)
            bands.append((bands.pop()[0] if bands and left <= bands[-1][1] else left, right))
    path = "".join(f"M{a} {panel.top}H{b:.1f}v{_PANEL_HEIGHT}H{a}z" for a, b in bands)
    return f'<path class="{kind}" d="{path}"/>'


def _energies(index: int, runs: Sequence[Run]) -> Iterator[str]:
    series = {"gross": [run.energy_mj for run in runs], "net": [run.net_energy_mj for run in runs]}
    every = series["gross"] + series["net"]
    panel = _Panel.at(index, (0.5, len(runs) + 0.5), min(every), max(every))
    yield from panel.axes("Energy of each run", "run", "mJ", whole=True)
    for kind, values in series.items():
        dots = {(round(panel.x(n)), round(panel.y(value))) for n, value in enumerate(values, 1)}
        yield f'<path class="{kind}" d="{"".join(f"M{x} {y}h0" for x, y in sorted(dots))}"/>'
    yield from panel.legend(("gross", "in all"), ("net", "net"))


def _ticks(least: float, most: float, count: int) -> list[float]:
    rough = (most - least) / count
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough)
    return [n * step for n in range(math.ceil(least / step), math.floor(most / step) + 1)]


def _text(x: float, y: float, words: str, anchor: str = "start", kind: str = "label") -> str:
    printable = escape(re.sub("[\x00-\x1f\ud800-\udfff]", "?", words))
    return f'<text class="{kind}" x="{x:g}" y="{y:g}" text-anchor="{anchor}">{printable}</text>'
