"""Engines in the timing model, and what every strategy must guarantee with them."""

from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kemgen import Graph, reads, writes
from kemgen.check.plan import check_plan
from kemgen.graph.model import GraphError, Phase
from kemgen.plan.operation import problem_of
from kemgen.plan.planner import plan_scheme
from kemgen.plan.request import Request
from kemgen.profile.model import Costs
from kemgen.schedule.bounds import lower_bound
from kemgen.schedule.draft import to_schedule
from kemgen.schedule.solver import solve
from kemgen.schedule.steps import Give, Schedule, Take
from kemgen.schedule.strategies import STRATEGIES
from kemgen.schedule.timeline import timeline
from kemgen.schedule.timing import Slot, predict
from tests.toys import (
    MOVE,
    RUNTIME,
    cipher,
    collect,
    digest,
    independent,
    join,
    library,
    move,
    runtimes,
    start,
    toy_case,
)

UNSLOWED = replace(RUNTIME, slowdown_permille=0)


def problem_for(graph, cores=2, **case):
    return problem_of(graph, Costs(*toy_case(graph, **case)), cores)


def forked(caller, worker, software=()):
    return Schedule(((Give(1), *caller, Take(1)), (Take(0), *worker, Give(0))), frozenset(software))


def test_a_core_that_finds_a_lock_taken_sleeps_until_it_is_woken():
    cycles = {"cipher": 50_000, "by_aes": 20_000}
    problem = problem_for(independent(cipher, cipher), runtime=UNSLOWED, **cycles)
    woken = 21_300 - RUNTIME.give + RUNTIME.wake - RUNTIME.take
    assert predict(problem, forked([0], [1])).slots == (
        Slot(0, 1300, 21_300),
        Slot(1, woken, woken + 20_000, waited=woken - 2800),
    )
    assert predict(problem, forked([0], [1], software={1})).slots[1] == Slot(1, 2800, 52_800)


@pytest.mark.parametrize("beside", [1000, 20_000, 90_000])
def test_busy_cores_slow_each_other_and_not_the_engine(beside):
    cycles = {"start": 2000, "idle": 50_000, "collect": 700, "move": beside}
    runtime = replace(RUNTIME, slowdown_permille=500)
    problem = problem_for(independent(start, collect, move), runtime=runtime, **cycles)
    started, collected, other = predict(problem, forked([0, 1], [2])).slots
    assert collected.start - started.end == collected.waited == pytest.approx(50_000, abs=2)
    if other.end < collected.start:  # the core that polls is busy
        assert other.end - other.start == 1.5 * beside


def test_the_bound_counts_what_a_lock_cannot_serve():
    graph = independent(*[cipher] * 8)
    cycles = {"cipher": 300_000, "by_aes": 100_000, "runtime": UNSLOWED}
    assert lower_bound(problem_for(graph, **cycles)) == pytest.approx(600_000, abs=1)
    assert lower_bound(problem_for(graph.on_engines(range(8)), **cycles)) == 800_000


def test_the_solver_chooses_implementations_and_waits_for_engines():
    cycles = {"cipher": 200_000, "by_aes": 100_000, "start": 10, "idle": 150_000, "collect": 10}
    problem = problem_for(independent(*[cipher] * 3, start, collect), runtime=UNSLOWED, **cycles)
    answer = solve(problem, to_beat=290_000, effort=1)
    makespan = predict(problem, to_schedule(problem, answer.draft)).makespan
    assert len(answer.draft.software) == 1
    assert 200_000 < answer.bound <= makespan < 210_000


def test_a_task_written_inside_a_job_on_its_lock_is_refused():
    begin = library.kernel("begin", {}, starts="aes")
    end = library.kernel("end", {"out": writes()}, collects="aes", wait="idle")
    graph = independent(begin, digest, end)
    cycles = dict.fromkeys(("begin", "digest", "by_sha", "end", "idle"), 100)
    assert len(problem_for(graph, target="esp32", **cycles).jobs) == 1
    with pytest.raises(GraphError, match=r"'digest 1' needs this chip's lock sha\+aes before"):
        problem_for(graph, target="esp32s3", **cycles)


def test_each_engine_has_a_row():
    cycles = {"start": 1000, "idle": 6000, "collect": 1000, "cipher": 9000, "by_aes": 2000}
    case = toy_case(independent(start, cipher, collect, cipher), **cycles)
    (planned,) = plan_scheme(*case, Request(1, "serial")).operations
    stages = [task.stage for task in planned.plan.graph.tasks]
    drawn = timeline(stages, planned.timetable, 10, engines=planned.engine_uses)
    assert drawn.rows == ("SCC....cCC",)
    assert drawn.engines == {"aes": ".CC.....CC", "bignum": "SSSSSSSS.."}


# A second engine with jobs, whose lock the S3 shares with SHA, and a whole call on the first.
BEGIN = library.kernel("begin", {"in": reads()}, starts="aes")
END = library.kernel("end", {"out": writes()}, collects="aes", wait="idle")
PRODUCT = library.kernel("product", MOVE, on_engine=library.kernel("whole", MOVE, engine="bignum"))
FUNCTIONS = "move join cipher by_aes digest by_sha start collect begin end idle product whole"


@st.composite
def cases(draw):
    graph = Graph("f")
    written, running = [graph.input("given", 4)], set()

    def add(kernel):
        name = f"t{len(written)}_{kernel.function}"
        sources = st.sampled_from(list(written))
        parts = [graph.buffer(name, 4) if p.writes else draw(sources) for _, p in kernel.parameters]
        graph.task(name, kernel, *parts)
        written.append(parts[0])

    pairs = {start: collect, BEGIN: END} if draw(st.booleans()) else {}
    for _ in range(draw(st.integers(1, 10))):
        kernels = [move, join, *pairs]
        kernels += [] if start in running else [PRODUCT]
        kernels += [] if BEGIN in running else [cipher, digest]
        kernel = draw(st.sampled_from(kernels))
        add(pairs[kernel] if kernel in running else kernel)
        running ^= {kernel} & pairs.keys()
    for kernel in (one for one in pairs if one in running):
        add(pairs[kernel])
    graph.task("last", move, graph.output("out", 4), written[-1])
    cycles = {f: draw(st.sampled_from([1, 600, 5000, 20000, 41000])) for f in FUNCTIONS.split()}
    target = draw(st.sampled_from(["esp32", "esp32s3"]))
    return toy_case(graph.finish(), target=target, runtime=draw(runtimes()), **cycles)


def run_with_locks(graph, shares, locks, choose):
    """Steps the cores in any order, with real mutexes, until all have ended."""
    todo, signals, owners = [list(share) for share in shares], Counter(), {}

    def can_step(core):
        step = todo[core][0]
        if not isinstance(step, int):
            return isinstance(step, Give) or signals[step.source, core]
        kernel = graph.tasks[step].kernel
        return kernel.phase is Phase.COLLECT or locks.get(kernel.engine) not in owners

    while any(todo):
        able = [core for core, share in enumerate(todo) if share and can_step(core)]
        assert able, "deadlock"
        step = todo[core := choose(able)].pop(0)
        if isinstance(step, Take):
            signals[step.source, core] -= 1
        elif isinstance(step, Give):
            signals[core, step.to] += 1
        elif (kernel := graph.tasks[step].kernel).phase is Phase.START:
            owners[locks[kernel.engine]] = core
        elif kernel.phase is Phase.COLLECT:
            assert owners.pop(locks[kernel.engine]) == core
    assert not owners


def check_guarantees(strategy, case, cores, random):
    locks, found = dict(case.target.engines), {}
    needs_one = bool(case[0].graphs[0].engines)
    for mode in ("auto", "force", *([] if needs_one else ["off"])):
        request = Request(cores, strategy, accelerators=mode)
        (planned,) = plan_scheme(*case, request).operations
        plan, found[mode] = planned.plan, planned.predicted_cycles
        check_plan(plan, {} if mode == "off" else locks)
        assert mode != "force" or not any(task.on_engine for task in plan.graph.tasks)
        assert planned.predicted_cycles >= planned.lower_bound_cycles
        run_with_locks(plan.graph, plan.alone.shares, locks, min)
        for choose in (min, max, *[random.choice] * 3):
            run_with_locks(plan.graph, plan.schedule.shares, locks, choose)
    assert found["auto"] == min(found.values())


CORES, RANDOM = st.sampled_from([1, 2, 2, 2, 3]), st.randoms(use_true_random=True)


@pytest.mark.parametrize("strategy", [name for name in STRATEGIES if name != "optimal"])
@settings(max_examples=8)
@given(cases(), CORES, RANDOM)
def test_plans_never_deadlock_and_auto_is_never_slower(strategy, case, cores, random):
    check_guarantees(strategy, case, cores, random)


@pytest.mark.full
@settings(max_examples=60)
@given(st.sampled_from(list(STRATEGIES)), cases(), CORES, RANDOM)
def test_the_same_for_every_strategy_on_more_graphs(strategy, case, cores, random):
    check_guarantees(strategy, case, cores, random)
