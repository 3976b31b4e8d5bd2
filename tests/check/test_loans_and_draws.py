"""Buffers in outputs, and random parts that are drawn late."""

from dataclasses import replace

import pytest

from kemgen import Graph, built_in, reads
from kemgen.check.plan import UnsafePlan, check_plan
from kemgen.graph.model import GraphError
from kemgen.plan.model import Plan
from kemgen.plan.planner import plan_scheme
from kemgen.plan.request import Request
from kemgen.plan.workspace import Loan
from kemgen.schedule.steps import Give, Schedule, Take
from tests.toys import join, library, make, move, toy_case

SERIAL = Schedule.serial(4)
FORKED = Schedule(((Give(1), 0, Take(1), 2, 3), (Take(0), 1, Give(0))))


def staged(lends=True):
    graph = Graph("f")
    out = graph.output("out", 48, lends=lends)
    first, second = graph.draws("coins", {"first": 64, "second": 64})
    a, b = graph.buffer("a", 16), graph.buffer("b", 16)
    graph.task("a", move, a, first)
    graph.task("b", move, b, second)
    graph.task("head", join, out[:8], a, b)
    graph.task("tail", move, out[8:], out[:8])
    return graph.finish()


GOOD = Plan.of(staged(), SERIAL, lend=True)


def test_on_one_core_parts_share_bytes_and_buffers_lie_in_the_output():
    check_plan(GOOD)
    assert GOOD.layout.loans == {"a": Loan("out", 8), "b": Loan("out", 27)}
    assert GOOD.layout.draws == {"coins_first": 0, "coins_second": 1}
    assert GOOD.layout.size_bytes == 64
    assert [(b.name, b.size_bytes) for b in GOOD.graph.parameters] == [("out", 48), ("coins", 128)]


def test_on_two_cores_all_is_drawn_first_and_nothing_is_lent():
    plan = Plan.of(staged(), FORKED, lend=True)
    check_plan(plan)
    assert (plan.layout.loans, plan.layout.draws, plan.layout.size_bytes) == ({}, {}, 160)


@pytest.mark.parametrize(
    ("lends", "budget", "lent"), [(True, 9000, 2), (True, None, 0), (False, 9000, 0)]
)
def test_lending_needs_the_outputs_consent_and_a_budget(lends, budget, lent):
    case = toy_case(staged(lends), move=100, join=100)
    [planned] = plan_scheme(*case, Request(1, ram_bytes=budget)).operations
    assert len(planned.plan.layout.loans) == lent


def test_a_part_that_is_used_late_is_still_drawn_in_its_turn():
    graph = Graph("f")
    out = graph.output("out", 8)
    first, second = graph.draws("coins", {"first": 16, "second": 16})
    graph.task("second", move, out[:4], second)
    graph.task("first", move, out[4:], first)
    plan = Plan.of(graph.finish(), Schedule.serial(2))
    check_plan(plan)
    assert (set(plan.layout.draws.values()), plan.layout.size_bytes) == ({0}, 32)
    late = replace(plan.layout, draws={"coins_first": 1, "coins_second": 0})
    with pytest.raises(UnsafePlan, match="coins_second is drawn before coins_first"):
        check_plan(replace(plan, layout=late))


@pytest.mark.parametrize(
    ("field", "change", "fault"),
    [
        ("loans", {"a": Loan("out", 7)}, "'head' may touch out while it holds a"),
        ("loans", {"b": Loan("out", 26)}, "a and b overlap"),
        ("loans", {"b": Loan("out", 30)}, "b is outside the output"),
        ("loans", {"b": Loan("a", 0)}, "b may not lie in a"),
        ("loans", {"coins_first": Loan("out", 8)}, "coins_first may not lie in out"),
        ("draws", {"coins_second": 2}, "coins_second may be used before it is drawn"),
        ("draws", {"coins_second": 0}, "coins_first and coins_second overlap"),
        ("draws", {"a": 0}, "core 0 does not draw a"),
    ],
)
def test_damaged_layouts(field, change, fault):
    layout = replace(GOOD.layout, **{field: {**getattr(GOOD.layout, field), **change}})
    with pytest.raises(UnsafePlan, match=fault):
        check_plan(replace(GOOD, layout=layout))


def test_a_worker_may_not_draw():
    plan = Plan.of(staged(), FORKED)
    with pytest.raises(UnsafePlan, match="core 0 does not draw coins_second"):
        check_plan(replace(plan, layout=replace(plan.layout, draws={"coins_second": 1})))


def test_an_output_must_consent_and_be_overwritten():
    with pytest.raises(UnsafePlan, match="a may not lie in out"):
        check_plan(replace(GOOD, graph=staged(lends=False)))
    cut, shares = replace(GOOD.graph, tasks=GOOD.graph.tasks[:3]), Schedule.serial(3)
    with pytest.raises(UnsafePlan, match="a is left behind in out"):
        check_plan(Plan(cut, shares, shares, GOOD.layout))


def test_an_included_graph_finds_its_parts_in_the_slice_that_it_is_given():
    def including(start):
        graph = Graph("outer")
        ek, dk = graph.output("ek", 1158, secret=False), graph.output("dk", 1763)
        seed = graph.random("seed", start + 6279)[start:]
        graph.include("in", built_in("sntrup761", "keygen", "schoolbook"), ek=ek, dk=dk, seed=seed)
        return {task.name: task for task in graph.finish().tasks}

    assert str(including(32)["in: copy rho"].reads[0]) == "seed[6120:6311]"
    with pytest.raises(GraphError, match="misaligned"):
        including(1)


def test_graphs_that_make_no_sense_are_refused():
    with pytest.raises(GraphError, match="one of may_fail and reruns"):
        library.kernel("both", {}, may_fail=True, reruns=True)
    graph = Graph("f")
    out = graph.output("out", 8)
    graph.task("out", make, out)
    graph.task("ask", library.kernel("ask", {"in": reads()}, reruns=True), out)
    with pytest.raises(GraphError, match="draws no random bytes"):
        graph.finish()
    with pytest.raises(GraphError, match="the bytes of each part"):
        graph.draws("coins", {})
    graph.draws("coins", {"spare": 4})
    with pytest.raises(GraphError, match="no task uses the random part coins_spare"):
        graph.finish()
    with pytest.raises(GraphError, match="already a buffer 'coins'"):
        graph.buffer("coins", 4)
