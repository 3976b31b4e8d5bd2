import pytest

from kemgen.errors import CheckError
from kemgen.schedule.timing import Slot, Timetable
from kemgen.taskfiles import PlainGraph
from kemgen.taskfiles.check import check_timetable

GRAPH = PlainGraph(
    "g", "graph", ("a", "b", "c"), (2, 3, 4), ((0, 1, 5),), ("s",) * 3, ("aes", None, "aes")
)
A, B, C = Slot(0, 0, 2), Slot(0, 2, 5), Slot(1, 2, 6)


def test_a_valid_timetable_passes():
    assert check_timetable(GRAPH, 2, Timetable((A, B, C), 6)) is None


@pytest.mark.parametrize(
    ("slots", "makespan", "fault"),
    [
        ((A, B), 5, "it has 2 tasks"),
        ((A, B, Slot(2, 2, 6)), 6, "core 2, which does not exist"),
        ((A, B, Slot(1, 2, 5)), 5, "'c' takes 4"),
        ((A, Slot(1, 6, 9), C), 9, "'b' starts before its input"),
        ((A, B, Slot(0, 4, 8)), 8, "use core 0 at once"),
        ((A, B, Slot(1, 1, 5)), 5, "use the resource 'aes' at once"),
        ((A, B, C), 5, "its last task ends at 6"),
    ],
)
def test_a_damaged_timetable_is_caught(slots, makespan, fault):
    with pytest.raises(CheckError, match=fault):
        check_timetable(GRAPH, 2, Timetable(slots, makespan))
