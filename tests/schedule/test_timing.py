from dataclasses import replace

from kemgen.schedule.draft import draft, to_schedule
from kemgen.schedule.problem import Problem
from kemgen.schedule.steps import Give, Schedule, Take
from kemgen.schedule.timeline import timeline
from kemgen.schedule.timing import Slot, Timetable, predict
from tests.toys import RUNTIME, diamond

UNSLOWED = replace(RUNTIME, slowdown_permille=0)
FORKED = Schedule(((0, Give(1), 1, Take(1), 3), (Take(0), 2, Give(0))))


def test_a_late_caller_takes_at_once():
    times = predict(Problem.of(diamond(), [100, 20000, 1000, 10], 2, UNSLOWED), FORKED)
    assert times.slots[2] == Slot(1, 100 + 2800, 100 + 2800 + 1000)
    assert times.makespan == 100 + 1300 + 20000 + 330 + 10


def test_an_early_caller_sleeps_and_is_woken():
    times = predict(Problem.of(diamond(), [100, 1000, 20000, 10], 2, UNSLOWED), FORKED)
    assert times.makespan == 100 + 2800 + 20000 + 200 + 2800 + 10


def test_only_the_time_when_both_are_busy_is_stretched():
    cycles = [50000, 200000, 100000, 50000]
    plain = predict(Problem.of(diamond(), cycles, 2, UNSLOWED), FORKED)
    slowed = predict(Problem.of(diamond(), cycles, 2, RUNTIME), FORKED)
    assert slowed.makespan - plain.makespan == (100000 + 200 + 400) * 3 // 100


def test_one_late_give_covers_several_edges():
    """Core 1 makes a and b early. Core 0 needs them one after the other, much later."""
    names = ("a", "b", "long", "use a", "use b")
    edges = ((0, 3, 0), (1, 4, 0))
    problem = Problem(names, (1000, 1000, 50000, 10, 10), edges, names, (None,) * 5, 2, RUNTIME)
    schedule = to_schedule(problem, draft(problem, range(5), [1, 1, 0, 0, 0]))
    assert schedule.shares == ((Give(1), 2, Take(1), 3, 4), (Take(0), 0, 1, Give(0)))


def test_timeline_shows_what_fills_each_column():
    slots = (Slot(0, 0, 60), Slot(0, 60, 100), Slot(1, 22, 68))
    drawn = timeline(["gen_matrix", "hash", "hash"], Timetable(slots, 100), 10)
    assert drawn.rows == ("MMMMMMHHHH", "..HHHHH...")
    assert drawn.legend(80) == ["M=gen_matrix  H=hash  .=idle"]
