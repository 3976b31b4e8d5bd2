from itertools import pairwise

import pytest

from kemgen.plan.front import ram_front
from kemgen.plan.planner import OverBudget
from kemgen.plan.request import Request
from tests.toys import planned, shipped_case


@pytest.mark.parametrize("name", ["ml-kem-512", "ml-kem-1024"])
@pytest.mark.slow
def test_a_refusal_names_the_least_budget_that_works(name):
    with pytest.raises(OverBudget) as refusal:
        planned(name, ram_bytes=100)
    least = refusal.value.least_bytes
    assert f"--ram {least}" in str(refusal.value)
    assert planned(name, ram_bytes=least).ram_bytes == least
    with pytest.raises(OverBudget):
        planned(name, ram_bytes=least - 1)


def test_a_budget_with_no_room_for_a_worker_uses_one_core_and_says_so():
    plan = planned("ml-kem-512", ram_bytes=3000)
    assert plan.cores == 1
    assert "a second core does not pay within 3,000 bytes" in plan.notes[0]


@pytest.mark.parametrize("strategy", ["serial", "fork-join", "amdahl"])
def test_every_strategy_keeps_to_the_budget(strategy):
    assert planned("ml-kem-768", strategy=strategy, ram_bytes=4000).ram_bytes <= 4000


@pytest.mark.full
def test_the_front_trades_ram_for_cycles_down_to_the_least():
    points = ram_front(*shipped_case("ml-kem-512"), Request(2), print)
    assert len(points) >= 5
    for (_, large), (request, small) in pairwise(points):
        assert large.ram_bytes > request.ram_bytes >= small.ram_bytes
        cycles = [sum(one.predicted_cycles for one in plan.operations) for plan in (large, small)]
        assert cycles[0] < cycles[1]
    with pytest.raises(OverBudget):
        planned("ml-kem-512", ram_bytes=points[-1][1].ram_bytes - 1)


@pytest.mark.full
def test_a_coarse_front_finds_where_the_second_core_stops_paying():
    points = ram_front(*shipped_case("ml-kem-768"), Request(2), print, 0.3)
    assert any(plan.ram_bytes < 6500 and plan.predicted_cycles < 1_300_000 for _, plan in points)


def test_worst_case_costs_allow_for_a_slow_sample():
    usual, worst = (planned("ml-kem-512", 1, statistic=name) for name in ("median", "max"))
    for one, other in zip(usual.reported, worst.reported, strict=True):
        assert other.predicted_cycles > one.predicted_cycles + 4 * 11_000  # a block for each entry
