from dataclasses import replace

import pytest

from kemgen import Graph, writes
from kemgen.check.plan import UnsafePlan, check_plan
from kemgen.plan.model import Plan
from kemgen.schedule.steps import Give, Schedule, Take
from tests.toys import diamond, library, make, move, planned

CALLER, WORKER = (0, Give(1), 1, Take(1), 3), (Take(0), 2, Give(0))
GOOD = Plan.of(diamond(), Schedule((CALLER, WORKER)))


def test_a_good_plan_passes_and_keeps_concurrent_buffers_apart():
    check_plan(GOOD)
    assert GOOD.layout.size_bytes == 48


@pytest.mark.parametrize(
    ("shares", "fault"),
    [
        (((Give(1), 0, 1, Take(1), 3), WORKER), "'right' may not wait for 'source'"),
        (((0, Give(1), 1, 3, Take(1)), WORKER), "'join' may not wait for 'right'"),
        (((0, Give(1), 1, 3), WORKER), "core 0 misses a give of core 1"),
        (((0, Take(1), Give(1), 1, 3), WORKER), "deadlocks at step 1 of core 0"),
        (((0, Give(1), Take(1), 3), WORKER), "'left' runs 0 times"),
        ((CALLER, (Take(0), 2, 1, Give(0))), "'left' runs 2 times"),
        (((*CALLER, 9), WORKER), "no task number 9"),
        ((CALLER, (2, Take(0), Give(0))), "core 1 is not forked and joined"),
        ((CALLER, (Take(0), Give(0), 2)), "core 1 is not forked and joined"),
        (((*CALLER, Give(2)), WORKER), "core 0 syncs with core 2"),
    ],
)
def test_damaged_schedules(shares, fault):
    with pytest.raises(UnsafePlan, match=fault):
        check_plan(replace(GOOD, schedule=Schedule(shares)))


def test_the_one_core_order_is_checked_too():
    with pytest.raises(UnsafePlan, match="'join' may not wait for 'right'"):
        check_plan(replace(GOOD, alone=Schedule(((0, 1, 3, 2),))))


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"offsets": {"source": 0, "left": 16, "right": 28}}, "left and right overlap"),
        ({"offsets": {"source": 0, "left": 16, "right": 0}}, "source and right overlap"),
        ({"offsets": {"source": 0, "left": 16, "right": 36}}, "right is outside"),
        ({"offsets": {"source": 0, "left": 16}}, "right is outside"),
        ({"offsets": {"source": 1, "left": 16, "right": 32}}, "source is misaligned"),
        ({"wiped": ((0, 32),)}, "right is not wiped"),
        ({"wiped": ((0, 64),)}, "wiped range is outside"),
    ],
)
def test_damaged_layouts(changes, fault):
    with pytest.raises(UnsafePlan, match=fault):
        check_plan(replace(GOOD, layout=replace(GOOD.layout, **changes)))


def test_random_bytes_are_live_from_the_start():
    graph = Graph("g")
    first, second = graph.output("out", 8).split(2)
    early, coins = graph.buffer("early", 16), graph.random("coins", 16)
    graph.task("fill", make, early)
    graph.task("use it", move, first, early)
    graph.task("use the coins", move, second, coins)
    plan = Plan.of(graph.finish(), Schedule.serial(3))
    check_plan(plan)
    shared = replace(plan.layout, offsets={"early": 0, "coins": 0})
    with pytest.raises(UnsafePlan, match="early and coins overlap"):
        check_plan(replace(plan, layout=shared))


def test_two_holders_of_a_resource_must_be_ordered():
    graph = Graph("g")
    engine = library.kernel("engine", {"out": writes()}, resource="sha")
    for name, half in zip("ab", graph.output("out", 8).split(2), strict=True):
        graph.task(name, engine, half)
    worker = (Take(0), 1, Give(0))
    check_plan(Plan.of(graph.finish(), Schedule(((0, Give(1), Take(1)), worker))))
    with pytest.raises(UnsafePlan, match="'a' and 'b' may hold sha together"):
        check_plan(Plan.of(graph.finish(), Schedule(((Give(1), 0, Take(1)), worker))))


@pytest.mark.slow
def test_every_sync_of_ml_kem_is_needed():
    """Removing a give together with its take leaves a plan that runs, and that is refused."""
    for one in planned("ml-kem-768").reported:
        shares = one.plan.schedule.shares
        for giver, taker in ((0, 1), (1, 0)):
            gives = [i for i, step in enumerate(shares[giver]) if isinstance(step, Give)]
            takes = [i for i, step in enumerate(shares[taker]) if isinstance(step, Take)]
            assert gives
            for give, take in zip(gives, takes, strict=True):
                fewer = [list(share) for share in shares]
                del fewer[giver][give], fewer[taker][take]
                with pytest.raises(UnsafePlan):
                    check_plan(replace(one.plan, schedule=Schedule(tuple(map(tuple, fewer)))))
