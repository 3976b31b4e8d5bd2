"""Bounds and proofs against brute force, and `optimal` on ML-KEM."""

import signal
import threading
from dataclasses import replace
from itertools import combinations, permutations, product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ortools.sat.python import cp_model

from kemgen.check.plan import check_plan
from kemgen.graph.catalogue import load_schemes
from kemgen.plan.model import Plan
from kemgen.plan.operation import problem_of
from kemgen.plan.workspace import Placer
from kemgen.profile.model import Costs, RuntimeCycles
from kemgen.schedule import quick, solver, thorough
from kemgen.schedule.draft import draft, to_schedule
from kemgen.schedule.steps import Give, Schedule, Take
from kemgen.schedule.strategies import STRATEGIES, Settings, listed, optimal
from kemgen.schedule.timing import predict
from kemgen.targets.description import load_target
from kemgen.taskfiles import PlainGraph
from kemgen.taskfiles.check import check_timetable
from tests.toys import shipped_profile

RUNTIMES = st.builds(
    RuntimeCycles, *[st.just(0)] * 2, *[st.integers(0, 6)] * 5, st.sampled_from([0, 30, 400])
)


@st.composite
def graphs(draw, most_tasks, most_delay):
    count = draw(st.integers(1, most_tasks))
    pairs = [pair for pair in combinations(range(count), 2) if draw(st.integers(0, 2)) == 2]
    return PlainGraph(
        "g",
        "graph",
        names=tuple(map(str, range(count))),
        cycles=tuple(draw(st.sampled_from([7, 0, 1, 12, 20, 33])) for _ in range(count)),
        edges=tuple((*pair, draw(st.integers(0, most_delay))) for pair in pairs),
        stages=tuple(draw(st.sampled_from("ab")) for _ in range(count)),
        resources=tuple(draw(st.sampled_from([None, None, "aes", "sha"])) for _ in range(count)),
    )


@pytest.fixture(scope="class")
def little_effort():
    """Weak local search is quick, and leaves more to the solver."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(quick, "_EFFORT", 1000)
        patch.setattr(quick, "_PLAIN_EFFORT", 1000)
        patch.setattr(thorough, "_ROUND_EFFORT", 1000)
        yield


def is_safe(problem, schedule):
    if sum(1 for _ in schedule.walk()) < sum(map(len, schedule.shares)):
        return False
    before = schedule.precedence().before
    rivals = [
        (a, b)
        for a, b in combinations(range(len(problem)), 2)
        if problem.resources[a] and problem.resources[a] == problem.resources[b]
    ]
    return all(before[b] >> a & 1 for a, b, _ in problem.edges) and all(
        before[b] >> a & 1 or before[a] >> b & 1 for a, b in rivals
    )


def every_draft(problem):
    for order in permutations(range(len(problem))):
        if all(order.index(a) < order.index(b) for a, b, _ in problem.edges):
            for core in product(range(problem.cores), repeat=len(problem)):
                yield draft(problem, order, core)


def every_two_core_schedule(problem):
    """With a fork, a join and up to one more sync, anywhere."""
    yield Schedule.serial(len(problem))
    extras = [((), ()), ((Give(1),), (Take(0),)), ((Take(1),), (Give(0),))]
    for core, (mine, theirs) in product(product((0, 1), repeat=len(problem)), extras):
        shares = [[task for task, here in enumerate(core) if here == one] for one in (0, 1)]
        callers = dict.fromkeys(permutations([*shares[0], Give(1), Take(1), *mine]))
        for caller, worker in product(callers, permutations([*shares[1], *theirs])):
            schedule = Schedule((caller, (Take(0), *worker, Give(0))))
            if is_safe(problem, schedule):
                yield schedule


def assert_honest(problem, shortest):
    for strategy in STRATEGIES.values():
        outcome = strategy(problem, Settings())
        makespan = predict(problem, outcome.schedule).makespan
        assert outcome.lower_bound_cycles <= min(makespan, shortest)
        assert not outcome.proved_optimal or makespan <= shortest


def hard_problem():
    random = Random(1)
    edges = [(a, b, random.randrange(9)) for a, b in combinations(range(60), 2)]
    cycles = tuple(random.randrange(50, 999) for _ in range(60))
    names = tuple(map(str, range(60)))
    kept = tuple(random.sample(edges, 120))
    return PlainGraph("g", "graph", names, cycles, kept, names, (None,) * 60).problem(5)


@pytest.mark.usefixtures("little_effort")
class TestArbitraryGraphs:
    @given(graphs(5, 0) | graphs(5, 25), st.integers(1, 3))
    def test_plain_graphs_are_solved_and_proved(self, graph, cores):
        problem = graph.problem(cores)
        shortest = min(drafted.makespan for drafted in every_draft(problem))
        assert_honest(problem, shortest)
        outcome = optimal(problem, Settings())
        assert outcome.proved_optimal
        assert outcome.lower_bound_cycles == shortest

    @settings(max_examples=25)
    @given(graphs(3, 0), RUNTIMES)
    def test_no_placing_of_syncs_beats_a_bound(self, graph, runtime):
        problem = replace(graph.problem(2), runtime=runtime)
        schedules = every_two_core_schedule(problem)
        assert_honest(problem, min(predict(problem, one).makespan for one in schedules))

    @settings(max_examples=25)
    @given(graphs(4, 0), RUNTIMES)
    def test_no_draft_on_three_cores_beats_a_bound(self, graph, runtime):
        problem = replace(graph.problem(3), runtime=runtime)
        schedules = {to_schedule(problem, drafted) for drafted in every_draft(problem)}
        assert_honest(problem, min(predict(problem, one).makespan for one in schedules))

    @given(graphs(10, 25), st.integers(1, 16))
    def test_every_strategy_gives_a_valid_timetable(self, graph, cores):
        problem = graph.problem(cores)
        for strategy in STRATEGIES.values():
            check_timetable(graph, cores, predict(problem, strategy(problem, Settings()).schedule))

    @given(graphs(10, 0), st.integers(1, 16), RUNTIMES)
    def test_optimal_is_safe_and_no_worse_than_list(self, graph, cores, runtime):
        problem = replace(graph.problem(cores), runtime=runtime)
        best, start = (strategy(problem, Settings()).schedule for strategy in (optimal, listed))
        assert is_safe(problem, best) and is_safe(problem, start)
        leeway = 1.01 if start.sync_points > 2 * cores + 1 else 1  # to have fewer
        assert predict(problem, best).makespan <= leeway * predict(problem, start).makespan

    def test_a_search_that_proves_nothing_is_repeatable(self, monkeypatch):
        monkeypatch.setattr(thorough, "_FIRST_SOLVE", 0.005)
        monkeypatch.setattr(thorough, "_LAST_SOLVE", 0.01)
        outcome = optimal(hard_problem(), Settings())
        assert not outcome.proved_optimal and not outcome.timed_out
        assert outcome == optimal(hard_problem(), Settings(time_limit_seconds=1000))

    def test_a_time_limit_keeps_the_best_so_far(self):
        outcome = optimal(hard_problem(), Settings(time_limit_seconds=0))
        assert outcome == replace(listed(hard_problem(), Settings()), timed_out=True)


def test_ctrl_c_stops_the_solver(monkeypatch):
    solve, statuses = cp_model.CpSolver.solve, []

    def interrupted(self, model):
        threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
        statuses.append(solve(self, model))

    monkeypatch.setattr(cp_model.CpSolver, "solve", interrupted)
    with pytest.raises(KeyboardInterrupt):
        solver.solve(hard_problem(), to_beat=10**5, effort=1000)
    assert statuses in ([cp_model.UNKNOWN], [cp_model.FEASIBLE])


def ml_kem(size, operation, variant, strategy, budget_bytes=10**6):
    """The plan, and how far its makespan is over the bound."""
    (scheme,) = load_schemes([size])
    profile = shipped_profile(scheme.name)
    (variants,) = (one.variants for one in scheme.operations if one.name == operation)
    (graph,) = (one for one in variants if one.variant == variant)
    costs = Costs(scheme, profile, load_target(profile.target))
    problem, placer = problem_of(graph, costs, 2), Placer(graph)

    def price(order):
        size_bytes = placer.size_bytes(order)
        return 3 * size_bytes + 20 * max(0, size_bytes - budget_bytes), size_bytes <= budget_bytes

    outcome = strategy(problem, Settings(price=price))
    plan = Plan.of(graph, outcome.schedule)
    check_plan(plan)
    return plan, predict(problem, plan.schedule).makespan / outcome.lower_bound_cycles - 1


def test_list_meets_a_ram_budget_near_the_bound():
    plan, gap = ml_kem("768", "encaps", "entries", listed, budget_bytes=5000)
    assert plan.layout.size_bytes <= 5000
    assert gap < 0.02


@pytest.mark.full
@pytest.mark.parametrize("size", ["512", "768", "1024"])
@pytest.mark.parametrize("operation", ["keygen", "encaps", "decaps"])
def test_ml_kem_is_near_its_bound_with_few_syncs(size, operation):
    plan, gap = ml_kem(size, operation, "rows", optimal)
    assert plan.schedule.sync_points <= 5
    assert gap < (0.04 if operation == "keygen" else 0.013)
