import pytest

from tests.energy.traces import export, measure, refusal, samples

RUN, HALF = ("1", 200, 40_000), ("1", 100, 40_000)
IDLE, ASLEEP, OFF, BOOT = ("0", 150, 10_000), ("0", 150, 2), ("0", 150, 0.1), ("0", 300, 70_000)
FLOATING = [OFF, ("1", 80, 0.1), OFF, ("1", 300, -0.2), OFF]
LEAKING = [("0", 150, 300), ("1", 80, 300), ("0", 150, 300)]
TWO_RUNS = [IDLE, RUN, IDLE, RUN, IDLE]


def of(kemgen, stretches):
    return measure(kemgen, export(samples(stretches)), "--no-plot")


def assert_runs(row, runs, idle_ma):
    assert (row["runs"], row["energy_mj"]) == pytest.approx((runs, 0.264))
    assert row["net_energy_mj"] == pytest.approx(0.264 - 3.3 * 0.002 * idle_ma, abs=1e-5)


@pytest.mark.parametrize(
    ("stretches", "runs", "pulses"),
    [
        ([*FLOATING, BOOT, *TWO_RUNS], 2, 2),
        ([*TWO_RUNS, *FLOATING], 2, 2),
        ([*TWO_RUNS, *FLOATING, *FLOATING, BOOT, *TWO_RUNS], 4, 4),
        ([*LEAKING, *TWO_RUNS], 2, 1),
        ([*FLOATING, RUN, IDLE], 1, 2),
        ([("1", 50, 0.1), OFF, *TWO_RUNS, OFF, ("1", 50, 0.1)], 2, 2),
    ],
    ids=["start", "end", "middle", "leaking", "one run", "at the trace's ends"],
)
def test_pulses_without_power_are_left_out_and_counted(kemgen, stretches, runs, pulses):
    row = of(kemgen, stretches)
    assert_runs(row, runs, 10)
    assert [one["reason"] for one in row["left_out"]] == ["the board had no power"] * pulses
    output = kemgen("energy", "trace.csv", "--voltage", "3.3", "--no-plot").stdout
    assert f"no power are left out: {pulses}." in output and "Left out the run" not in output


@pytest.mark.parametrize(
    "stretches",
    [
        [*TWO_RUNS, HALF, ("1", 100, 0.1), OFF],
        [OFF, ("1", 100, 0.1), ("1", 100, 70_000), *TWO_RUNS],
        [*TWO_RUNS, HALF, OFF],
        [IDLE, RUN, IDLE, HALF, OFF, BOOT, RUN, IDLE],
    ],
    ids=["floats high after", "floats high before", "falls", "falls, and the board starts again"],
)
def test_a_run_that_had_power_for_a_part_is_left_out(kemgen, stretches):
    row = of(kemgen, stretches)
    assert (row["runs"], row["energy_mj"]) == pytest.approx((2, 0.264))
    assert ["only a part" in one["reason"] for one in row["left_out"]] == [True]


def test_time_without_power_is_not_idling(kemgen):
    assert_runs(of(kemgen, [*TWO_RUNS, OFF, OFF, OFF, IDLE, RUN, IDLE]), 3, 10)


def test_a_sleeping_board_keeps_its_runs_and_its_idle_current(kemgen):
    assert_runs(of(kemgen, [*FLOATING, BOOT, *[ASLEEP, RUN] * 3, ASLEEP, *FLOATING]), 3, 0.002)


@pytest.mark.parametrize(
    "stretches",
    [
        [ASLEEP, RUN, ASLEEP, HALF, ASLEEP, RUN, ASLEEP],
        [*TWO_RUNS, RUN, ASLEEP],
        [ASLEEP, *[("1", 200, 150), ASLEEP] * 3],
        [ASLEEP, RUN, ASLEEP, ("1", 5, 2), RUN, ASLEEP, HALF, ("1", 99, 2), HALF, ASLEEP],
        [ASLEEP, *[RUN, ("1", 100, 2), ASLEEP] * 3],
        [IDLE, ("1", 200, 400_000), IDLE, ("1", 200, 2_000), IDLE, RUN, IDLE],
    ],
    ids=["unlike", "sleeps at last", "frugal", "wakes late", "sleeps in each", "radio"],
)
def test_real_runs_are_never_left_out(kemgen, stretches):
    row = of(kemgen, stretches)
    assert (row["runs"], row["left_out"]) == (3, [])


def test_a_board_that_never_has_power_is_refused(kemgen):
    assert "under 10 uA in all 2 pulses" in refusal(kemgen, export(samples(FLOATING)))
