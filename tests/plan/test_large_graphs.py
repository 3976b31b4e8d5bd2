"""Planning a user's graph takes work in proportion to its size, and loses nothing by that."""

import sys
from random import Random

import pytest
from hypothesis import given

from benchmarks.shapes.graphs import SHAPES
from kemgen.check.plan import check_plan
from kemgen.plan import occupancy
from kemgen.plan.model import Plan
from kemgen.plan.workspace import ALIGNMENT, round_up
from kemgen.schedule.draft import draft, to_schedule
from kemgen.schedule.steps import Schedule
from tests.toys import problems


def lines_run(shape, tasks):
    """Count the lines of Python that build, place and check a graph."""
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        check_plan(Plan.of(SHAPES[shape](tasks).finish(), Schedule.serial(tasks), lend=True))
    finally:
        sys.settrace(earlier)
    return count


@pytest.mark.parametrize("shape", ["chain", "fan_out", "there_and_back"])
def test_ten_times_the_tasks_take_about_ten_times_the_work(shape):
    assert lines_run(shape, 600) < 12 * lines_run(shape, 60)


def test_occupancy_finds_what_a_look_at_every_byte_finds(monkeypatch):
    monkeypatch.setattr(occupancy, "_MOST_SEGMENTS", 4)
    random, memory, by_byte = Random(0), occupancy.Occupancy(), [0] * 4000
    for _ in range(300):
        size, tasks = random.randint(1, 20), random.randint(1, 7) << random.randrange(12)
        free = (at for at in range(4000) if not any(m & tasks for m in by_byte[at : at + size]))
        lowest = memory.lowest_free(size, tasks)
        assert lowest == next(free)
        start = lowest if random.random() < 0.8 else random.randrange(300)
        memory.occupy(start, start + size, tasks)
        by_byte[start : start + size] = [mask | tasks for mask in by_byte[start : start + size]]


@given(problems())
def test_each_buffer_lies_at_the_lowest_offset_that_is_safe(case):
    graph, problem = case
    random = Random(len(problem))
    cores = [random.randrange(problem.cores) for _ in graph.tasks]
    plan = Plan.of(graph, to_schedule(problem, draft(problem, range(len(problem)), cores)))
    before = plan.schedule.precedence().before

    def users(buffer):
        tasks = enumerate(graph.tasks)
        return [n for n, task in tasks if any(p.buffer == buffer for p, _ in task.accesses)]

    def precedes(first, second):
        pairs = ((a, b) for a in users(first) for b in users(second))
        return second.role.value != "random" and all(before[b] >> a & 1 for a, b in pairs)

    placed = {}
    used = (buffer for buffer in graph.buffers if buffer.in_workspace and users(buffer))
    for buffer in sorted(used, key=lambda buffer: -buffer.size_bytes):
        rivals = [b for b in placed if not precedes(b, buffer) and not precedes(buffer, b)]
        taken = {byte for rival in rivals for byte in placed[rival]}
        size = round_up(buffer.size_bytes, ALIGNMENT)
        offset = next(at for at in range(9999) if taken.isdisjoint(range(at, at + size)))
        assert plan.layout.offsets[buffer.name] == offset
        placed[buffer] = range(offset, offset + size)
