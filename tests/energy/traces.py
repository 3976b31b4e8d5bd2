"""Exports whose energy is known by construction: made up, and of no real board."""

from pathlib import Path

import pytest

DEFAULT = "Timestamp(ms),Current(uA),D0-D7"
SEPARATE = "D0,D1,D2,D3,D4,D5,D6,D7"
IDLE_UA = 10_000.125

# At 100 kHz and 3.3 V: 2 ms at 40 mA, 3 ms at 50 mA on average, and 2.5 ms at 60 mA.
THREE_RUNS = [
    ("0", 100, IDLE_UA),
    ("1", 200, 40_000),
    ("0", 150, IDLE_UA),
    ("1", 100, 30_000.5),
    ("1", 200, 59_999.75),
    ("0", 150, IDLE_UA),
    ("1", 250, 60_000),
    ("0", 100, IDLE_UA),
]
MILLIJOULES = [0.264, 0.495, 0.495]
NET_MILLIJOULES = 0.418 - 3.3 * 2.5 * IDLE_UA / 1e6


def samples(stretches=THREE_RUNS, pin=0, start=0, period_us=10):
    """Time, current and pins. A level of None stands for samples that the exporter left out."""
    flat = [(level, current) for level, count, current in stretches for _ in range(count)]
    return [
        (
            f"{(start + n) * period_us / 1000:.10g}",
            f"{current:.3f}",
            level and "0" * pin + level + "0" * (6 - pin) + str(n // 7 % 2) * (pin < 7),
        )
        for n, (level, current) in enumerate(flat)
        if level is not None
    ]


def export(rows=None, header=DEFAULT):
    def cells(time, current, pins):
        groups = {"Timestamp": time, "Current": current, "D0-D7": pins, SEPARATE: ",".join(pins)}
        return ",".join(cell for name, cell in groups.items() if name in header)

    return "".join(f"{line}\n" for line in [header, *(cells(*row) for row in rows or samples())])


def saved(text):
    path = Path("trace.csv")
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def measure(kemgen, text, *options):
    (row,) = kemgen.rows("energy", saved(text), "--voltage", "3.3", *options)
    return row


def refusal(kemgen, text, *options):
    return kemgen.refuses("energy", saved(text), "--voltage", "3.3", *options)


def assert_three_runs(row):
    assert (row["runs"], row["duration_ms"]) == (3, pytest.approx(2.5))
    assert [run["energy_mj"] for run in row["per_run"]] == pytest.approx(MILLIJOULES)
    assert (row["energy_mj"], row["net_energy_mj"]) == pytest.approx((0.418, NET_MILLIJOULES))
