from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.energy.traces import (
    IDLE_UA,
    THREE_RUNS,
    assert_three_runs,
    export,
    measure,
    refusal,
    samples,
    saved,
)

IDLE = ("0", 100, 10_000)


def of(kemgen, *stretches, **how):
    return measure(kemgen, export(samples(stretches, **how)), "--no-plot")


def test_the_table_has_each_run_and_the_mean(kemgen):
    output = kemgen("energy", saved(export()), "--voltage", "3300mV").stdout
    lines = [" ".join(line.split()) for line in output.splitlines()]
    assert "1 1.00 2.000 40.00 0.2640 0.1980" in lines
    assert "mean 2.500 50.00 0.4180 0.3355" in lines


def test_runs_that_are_cut_off_are_left_out_and_reported(kemgen):
    stretches = [("-", 5, 0), ("1", 50, 90_000), *THREE_RUNS, ("1", 70, 90_000)]
    row = of(kemgen, *stretches)
    assert_three_runs(row)
    assert [one["duration_ms"] for one in row["left_out"]] == [0.5, 0.7]
    output = kemgen("energy", "trace.csv", "--voltage", "3.3").stdout
    assert "cut off by the start" in output and "cut off by the end" in output
    assert "no whole run" in refusal(kemgen, export(samples([IDLE, ("1", 9, 40_000)])))
    assert "never low" in refusal(kemgen, export(samples([("1", 9, 1)])))


def test_booting_and_switching_off_are_not_idling(kemgen):
    assert_three_runs(of(kemgen, ("0", 900, 80_000), *THREE_RUNS, ("0", 900, 0)))


def test_a_sample_with_an_edge_counts_half(kemgen):
    edge, run = ("X", 1, 25_000), ("1", 99, 40_000)
    row = of(kemgen, IDLE, edge, run, edge, IDLE, ("X", 1, 10_000), IDLE)
    assert (row["runs"], row["duration_ms"]) == (1, 1)
    assert (row["energy_mj"], row["net_energy_mj"]) == pytest.approx((0.132, 0.099))
    assert "too brief" in row["notes"][0]


def test_missing_samples_do_not_shorten_a_run(kemgen):
    half, jump = ("1", 40, 40_000), (None, 20, 0)
    lost = [half, (None, 500, 0), half]
    row = of(kemgen, IDLE, half, jump, half, IDLE, jump, IDLE, *lost, IDLE)
    assert (row["runs"], row["duration_ms"], row["energy_mj"]) == pytest.approx((1, 1, 0.132))
    assert row["per_run"][0]["missing_samples"] == 20
    assert "missing" in row["left_out"][0]["reason"]


def test_a_glitch_neither_makes_a_run_nor_splits_one(kemgen):
    run, half = ("1", 200, 40_000), ("1", 100, 40_000)
    spike, dip = ("1", 1, 10_000), ("0", 2, 40_000)
    row = of(kemgen, IDLE, run, IDLE, spike, IDLE, half, dip, ("1", 98, 40_000), IDLE)
    assert (row["runs"], row["duration_ms"], row["energy_mj"]) == pytest.approx((2, 2, 0.264))
    assert row["notes"][0].endswith("ignored: 2.")
    assert of(kemgen, IDLE, spike, IDLE, spike, IDLE)["runs"] == 2  # all its runs are so brief
    assert of(kemgen, IDLE, run, dip, run, dip, run, IDLE)["runs"] == 3  # and here all its gaps


@pytest.mark.parametrize("lost", ["-", None])
def test_runs_whose_gap_was_lost_are_left_out(kemgen, lost):
    run = ("1", 200, 40_000)
    row = of(kemgen, IDLE, run, IDLE, run, (lost, 100, 10_000), run, IDLE, run, IDLE)
    assert (row["runs"], row["energy_mj"]) == pytest.approx((2, 0.264))
    assert "hide a gap" in row["left_out"][0]["reason"]


def test_more_current_than_a_ppk2_measures_is_refused(kemgen):
    assert "40.0 A" in refusal(kemgen, export(samples([IDLE, ("1", 99, 40_000_000), IDLE])))


def test_a_lower_rate_is_read_from_the_timestamps(kemgen):
    row = of(kemgen, *THREE_RUNS, period_us=1000)
    assert (row["rate_hz"], row["duration_ms"], row["energy_mj"]) == pytest.approx((1e3, 250, 41.8))


def test_doubtful_figures_come_with_a_note(kemgen):
    notes = " ".join(of(kemgen, IDLE, ("1", 5, 9_000), IDLE, ("1", 90, 9_000), IDLE)["notes"])
    assert "not all one operation" in notes and "coarse" in notes and "busy loop" in notes


def test_a_peak_of_one_sample_survives_in_the_plot(kemgen, monkeypatch):
    monkeypatch.setattr("kemgen.energy.reader.BLOCK_CHARACTERS", 9000)
    monkeypatch.setattr("kemgen.energy.trace.OUTLINE_POINTS", 300)
    quiet = ("0", 3001, IDLE_UA)
    row = measure(kemgen, export(samples([quiet, ("0", 1, 260_000), quiet, *THREE_RUNS])))
    outline = ElementTree.parse(row["plot"]).find("{*}polygon").get("points").split()
    heights = sorted({float(point.split(",")[1]) for point in outline})
    peak, busiest, idle = heights[0], heights[1], heights[-1]
    assert (idle - peak) / (idle - busiest) == pytest.approx(250 / 50, rel=0.01)
    assert len(outline) <= 600


def test_only_our_own_plot_is_replaced(kemgen):
    plot = Path(measure(kemgen, export())["plot"])
    first = plot.read_text()
    assert measure(kemgen, export(), "--voltage", "5")["plot"] == "trace.svg"
    assert plot.read_text() != first

    plot.write_text(edited := plot.read_text() + "<!-- mine -->")
    assert measure(kemgen, export())["plot"] is None
    assert "--force" in refusal(kemgen, export(), "--plot", plot)
    assert plot.read_text() == edited
