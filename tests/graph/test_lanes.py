"""Pairing tasks into vector lanes."""

from dataclasses import replace

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kemgen.emit.component import component_files
from kemgen.graph.catalogue import load_scheme
from kemgen.graph.dependencies import dag
from kemgen.graph.lanes import in_lanes, paired, with_pairs
from kemgen.graph.library import with_lane
from kemgen.graph.model import Operation, Scheme
from kemgen.plan.planner import plan_scheme
from kemgen.plan.request import Request
from kemgen.targets.description import load_target
from tests.toys import graphs, independent, move, toy_case


@given(graphs(), st.data())
def test_pairs_keep_every_task_and_every_edge(graph, data):
    def laned(task):
        steps = data.draw(st.integers(0, 3))
        return replace(task, kernel=with_lane(task.kernel, lambda _: steps))

    graph = replace(graph, tasks=tuple(map(laned, graph.tasks)))
    tasks = paired(graph).tasks
    place = {part.name: n for n, task in enumerate(tasks) for part in task.parts or [task]}
    assert sorted(place) == sorted(task.name for task in graph.tasks)
    assert len(tasks) + sum(map(in_lanes, tasks)) == len(graph.tasks)
    for earlier, later in dag(graph).edges:
        assert place[graph.tasks[earlier].name] < place[graph.tasks[later].name]

    edges = dag(paired(graph))
    left = [n for n, task in enumerate(tasks) if task.steps]
    assert all(nx.has_path(edges, a, b) for a in left for b in left if a < b)


@pytest.mark.parametrize(("operation", "shared"), [("keygen", 15), ("encaps", 20), ("decaps", 20)])
def test_most_of_ml_kems_permutations_are_shared(operation, shared):
    graph = with_pairs(load_scheme("768")).operation(operation).variants[-1]
    assert sum(min(p.steps for p in task.parts) for task in graph.tasks if task.parts) >= shared


def test_pairing_twice_changes_nothing():
    once = with_pairs(load_scheme("512"))
    assert with_pairs(once) == once != load_scheme("512")


@pytest.mark.parametrize(("other_pair", "runs", "cycles"), [(150, 2, 270), (250, 1, 320)])
def test_only_a_pair_that_pays_runs_in_lanes(other_pair, runs, cycles):
    graph = independent(*[with_lane(move, lambda _: 1)] * 4)
    scheme = Scheme("toy", "Toy", (Operation((graph,)),))
    _, profile, _ = toy_case(graph, paired(graph), move=100, kemgen_lanes_run=120)
    tasks = dict(profile.tasks["f"])
    tasks["move 2 with move 3"] = replace(tasks["move 0"], median=other_pair, max=other_pair)
    profile = replace(profile, target="wasm", tasks={"f": tasks})

    plan = plan_scheme(scheme, profile, load_target("wasm"), Request(1))
    assert sum(slot.end - slot.start for slot in plan.operations[0].timetable.slots) == cycles
    text = component_files([plan], load_target("host"), "")["src/toy.c"]
    assert text.count("kemgen_lanes_run(lanes);") == runs
    assert text.count("move_lane(&lanes[") == 2 * runs and text.count(" move(") == 4 - 2 * runs
