from dataclasses import replace

import pytest

from kemgen import writes
from kemgen.check.engines import check_engine_times
from kemgen.check.plan import UnsafePlan, check_plan
from kemgen.errors import CheckError
from kemgen.plan.model import Plan
from kemgen.schedule.steps import Give, Schedule, Take
from kemgen.schedule.timing import Slot, Timetable
from tests.toys import cipher, collect, digest, independent, library, move, start

APART = {"bignum": "bignum", "aes": "aes", "sha256": "sha256"}
SHARED = dict.fromkeys(APART, "all")
FORK, JOIN = Give(1), Take(1)

JOB_AND_CIPHER = independent(start, collect, cipher.on_engine, move)
TWO_JOBS = independent(start, collect, start, collect)


def check(graph, locks, caller, worker=None):
    shares = (caller, (Take(0), *worker, Give(0))) if worker else (caller,)
    check_plan(Plan.of(graph, Schedule(shares)), locks)


@pytest.mark.parametrize(
    ("locks", "caller", "worker"),
    [
        (APART, (0, 2, 3, 1), None),
        (APART, (FORK, 0, JOIN, 1), (2, 3)),
        (SHARED, (0, 3, 1, 2), None),
        (SHARED, (FORK, 0, 3, 1, JOIN), (2,)),  # the holder waits for nothing
        (SHARED, (FORK, 0, JOIN, 1, 2), (3,)),  # it waits for a core that wants no lock
    ],
)
def test_safe_uses_of_a_lock_pass(locks, caller, worker):
    check(JOB_AND_CIPHER, locks, caller, worker)


@pytest.mark.parametrize(
    ("locks", "caller", "worker", "fault"),
    [
        (APART, (0, FORK, 2, 3, JOIN), (1,), "'collect 1' is on another core"),
        (APART, (1, 0, 2, 3), None, "'collect 1' collects before 'start 0' starts"),
        (SHARED, (0, 2, 1, 3), None, "'by_aes 2' needs the lock all between 'start 0' and"),
        (SHARED, (0, FORK, JOIN, 1, 3), (2,), "may deadlock, since core 0 waits while 'start 0'"),
        (SHARED, (FORK, 0, JOIN, 1, 3), (2,), "may deadlock"),
        ({"aes": "aes"}, (0, 1, 2, 3), None, "'start 0' needs the bignum engine, which is off"),
        (None, (0, 1, 2, 3), None, "is off or not on this chip"),
    ],
)
def test_unsafe_uses_of_a_lock_are_refused(locks, caller, worker, fault):
    with pytest.raises(UnsafePlan, match=fault):
        check(JOB_AND_CIPHER, locks, caller, worker)


def test_a_job_is_collected_before_the_next_starts():
    with pytest.raises(UnsafePlan, match="'start 2' needs the lock bignum between"):
        check(TWO_JOBS, APART, (0, 2, 1, 3))
    with pytest.raises(UnsafePlan):
        check(TWO_JOBS, APART, (0, 3, 2, 1))


def test_two_locks_taken_in_opposite_orders_are_refused():
    begin = library.kernel("begin", {}, starts="aes")
    end = library.kernel("end", {"out": writes()}, collects="aes", wait="idle")
    graph = independent(start, begin, end, collect, begin, start, collect, end)
    check(graph, APART, (0, 1, 2, 3, FORK, JOIN), (4, 5, 6, 7))
    with pytest.raises(UnsafePlan, match="may deadlock"):
        check(graph, APART, (FORK, 0, 1, 2, 3, JOIN), (4, 5, 6, 7))


def test_the_one_core_order_may_not_put_a_locks_user_inside_a_job():
    plan = Plan.of(JOB_AND_CIPHER, Schedule.serial(4))
    with pytest.raises(UnsafePlan, match="needs the lock all between"):
        check_plan(replace(plan, alone=Schedule(((0, 2, 1, 3),))), SHARED)


@pytest.mark.parametrize(
    ("locks", "changes", "fault"),
    [
        (SHARED, {}, None),
        (APART, {3: Slot(0, 130, 140)}, None),
        (SHARED, {3: Slot(0, 130, 140)}, "'by_aes 2' and 'by_sha 3' hold the lock all at once"),
        (SHARED, {2: Slot(1, 50, 60)}, "'start 0' and 'by_aes 2' hold the lock all at once"),
        (APART, {1: Slot(0, 109, 119)}, "'collect 1' collects before its engine is done"),
        ({}, {}, "needs the bignum engine"),
    ],
)
def test_timetables(locks, changes, fault):
    graph = independent(start, collect, cipher.on_engine, digest.on_engine)
    slots = [Slot(0, 0, 10), Slot(0, 110, 120), Slot(1, 120, 150), Slot(0, 150, 160)]
    times = Timetable(tuple((dict(enumerate(slots)) | changes).values()), 160)
    if fault is None:
        check_engine_times(graph, times, locks, {1: 100})
    else:
        with pytest.raises(CheckError, match=fault):
            check_engine_times(graph, times, locks, {1: 100})
