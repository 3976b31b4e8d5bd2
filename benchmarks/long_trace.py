"""What `kemgen energy` takes to read ten million rows: made-up ones, whose energy is known."""

import json
import math
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.common import Table

SECONDS = 100  # at 100 kHz
_CYCLE_MS, _RUN_MS = 100, 20
_IDLE_UA, _BUSY_UA, _VOLTS = 20_000, 60_000, 3.3

Spelling = Callable[[str, str, str], str]

_HEADER = "Timestamp(ms),Current(uA),D0-D7"
_FORMS: dict[str, tuple[str, Spelling]] = {
    "The default export": (f"{_HEADER}\n", lambda t, c, p: f"{t},{c},{p}\n"),
    "Every column": (
        f"{_HEADER},D0,D1,D2,D3,D4,D5,D6,D7\n",
        lambda t, c, p: f"{t},{c},{p},{','.join(p)}\n",
    ),
    "Semicolons, decimal commas, no leading zeros": (
        f"{_HEADER}\r\n".replace(",", ";"),
        lambda t, c, p: f"{t};{c};{int(p)}\r\n".replace(".", ","),
    ),
}


def _milliseconds(spelling: Spelling, seconds: int) -> Iterator[str]:
    """The noise of each millisecond sums to nothing."""

    def template(mean_ua: int, pins: str) -> str:
        noise = [round(random.Random(n).gauss(0, 1500), 3) for n in range(50)]
        currents = (mean_ua + sign * one for one in noise for sign in (1, -1))
        return "".join(spelling(f"@.{n:02}", f"{ua:.3f}", pins) for n, ua in enumerate(currents))

    idle, busy = template(_IDLE_UA, "00000000"), template(_BUSY_UA, "10000000")
    for ms in range(1000 * seconds):
        yield (busy if (ms + _CYCLE_MS // 2) % _CYCLE_MS < _RUN_MS else idle).replace("@", str(ms))


def _read(trace: Path) -> tuple[float, int]:
    """Return the processor seconds and peak megabytes of the whole command, with its plot."""
    command = [
        sys.executable,
        "-m",
        "kemgen",
        "energy",
        trace.name,
        f"--voltage={_VOLTS}",
        "--json",
    ]
    with subprocess.Popen(command, cwd=trace.parent, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        (row,) = json.load(process.stdout)["results"]
        _, _, usage = os.wait4(process.pid, 0)
    expected_mj = (_BUSY_UA - _IDLE_UA) * _VOLTS * _RUN_MS / 1e6
    if row["runs"] != 1000 * SECONDS // _CYCLE_MS or not math.isclose(
        row["net_energy_mj"], expected_mj
    ):
        raise SystemExit(f"{row['runs']} runs of {row['net_energy_mj']} mJ is the wrong answer.")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return usage.ru_utime + usage.ru_stime, round(peak_bytes / 1e6)


def long_trace() -> Table:
    table: Table = [["10 million rows", "File, MB", "Processor time, s", "Peak memory, MB"]]
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "trace.csv")
        for name, (header, spelling) in _FORMS.items():
            with trace.open("w", encoding="ascii", newline="") as file:
                file.write(header)
                file.writelines(_milliseconds(spelling, SECONDS))
            seconds, megabytes = _read(trace)
            table.append([name, round(trace.stat().st_size / 1e6), f"{seconds:.1f}", megabytes])
    return table
