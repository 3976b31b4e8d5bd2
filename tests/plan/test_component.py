"""--ram bounds a component of several schemes as a whole."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kemgen import Graph
from kemgen.check.scheme import check_budget
from kemgen.errors import CheckError
from kemgen.plan.component import plan_component
from kemgen.plan.model import Case, component_bytes
from kemgen.plan.planner import OverBudget, plan_scheme
from kemgen.plan.request import Request
from tests.toys import cipher, move, toy_case


def case(name, kernel=move, branches=1, scratch_bytes=16, stack_bytes=100):
    """Each branch is worth a core, and has a buffer of its own."""
    graph = Graph("f")
    given_bytes, outputs = graph.input("given", 4), graph.output("out", 4 * branches)
    for number, out in enumerate(outputs.split(branches)):
        scratch = graph.buffer(f"scratch{number}", scratch_bytes)
        graph.task(f"there {number}", kernel, scratch, given_bytes)
        graph.task(f"back {number}", move, out, scratch)
    scheme, profile, target = toy_case(graph.finish(), move=50_000, cipher=90_000, by_aes=9_000)
    sizes = replace(profile.runtime_bytes, task_stack=stack_bytes)
    return Case(replace(scheme, name=name), replace(profile, runtime_bytes=sizes), target)


LARGE = case("large", scratch_bytes=4000)


@pytest.mark.parametrize(
    "other", [case("on_an_engine", cipher), case("on_two_cores", branches=2)], ids=["aes", "worker"]
)
def test_one_schemes_stacks_count_beside_anothers_workspace(other):
    apart = [plan_scheme(*one, Request(2, ram_bytes=10**6)) for one in (LARGE, other)]
    budget = max(plan.ram_bytes for plan in apart)
    with pytest.raises(CheckError, match=f"more than --ram {budget}"):
        check_budget(apart, budget)

    tight = plan_component([LARGE, other], Request(2, ram_bytes=budget))
    check_budget(tight, budget)
    assert tight[1].predicted_cycles > apart[1].predicted_cycles
    roomy = plan_component([LARGE, other], Request(2, ram_bytes=component_bytes(apart)))
    assert roomy[1].predicted_cycles == apart[1].predicted_cycles


def test_where_only_one_fits_the_engine_or_the_worker_that_gains_more_stays():
    cases = [LARGE, case("on_an_engine", cipher), case("on_two_cores", branches=2)]
    both = component_bytes(plan_component(cases, Request(2)))
    plans = plan_component(cases, Request(2, ram_bytes=both - 1))
    # The engine would save 81,000 cycles, and the worker nearly 100,000.
    assert (plans[1].engines, plans[2].cores) == (set(), 2)


SHAPES = st.tuples(
    st.sampled_from([move, cipher]), st.integers(1, 2), st.integers(1, 3000), st.integers(0, 900)
)


@settings(max_examples=25)
@given(
    st.lists(SHAPES, min_size=2, max_size=3),
    st.integers(1, 2),
    st.sampled_from(["off", "auto", "force"]),
    st.integers(0, 8000),
)
def test_any_mix_fits_from_the_least_budget_that_a_refusal_names(shapes, cores, engines, spare):
    cases = [case(f"s{number}", *shape) for number, shape in enumerate(shapes)]

    def within(budget):
        request = Request(cores, ram_bytes=budget, accelerators=engines)
        return component_bytes(plan_component(cases, request))

    with pytest.raises(OverBudget, match="s0 with s1") as refusal:
        within(1)
    least = refusal.value.least_bytes
    with pytest.raises(OverBudget):
        within(least - 1)
    assert within(least) == least
    assert within(least + spare) <= least + spare
