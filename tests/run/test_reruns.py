"""A graph that draws once, and whose worker may ask for a rerun while the caller's check fails."""

from dataclasses import replace

from kemgen import Graph, length, reads
from kemgen.graph.library import copy, require_equal
from kemgen.plan.model import Plan
from kemgen.plan.planner import plan_scheme
from kemgen.plan.request import Request
from kemgen.run.build import Build, build_firmware, started
from kemgen.schedule.steps import Give, Schedule, Take
from tests.run.quick import WARNINGS, emitted
from tests.support import target_with_compiler
from tests.toys import library, toy_case

ERR_CHECK, ERR_RERUN = -7, -9


def on_two_cores():
    pair = {"a": reads(), "b": reads(), "length": length("a")}
    graph = Graph("f")
    out, wanted, checked = graph.output("out", 1), graph.input("wanted", 1), graph.input("both", 2)
    coins = graph.random("coins", 1)
    graph.task("copy", copy, out, coins)
    graph.task("check", require_equal, *checked)
    graph.task("ask", library.kernel("kemgen_differ", pair, reruns=True), coins, wanted)
    plan = plan_scheme(*toy_case(graph.finish(), kemgen_copy=9, kemgen_differ=9), Request(1))
    [one] = plan.operations
    schedule = Schedule(((Give(1), 0, 1, Take(1)), (Take(0), 2, Give(0))))
    return replace(plan, operations=(replace(one, plan=Plan.of(one.plan.graph, schedule)),))


def test_a_request_from_a_worker_overrides_a_failed_check_and_is_not_remembered():
    host = target_with_compiler("host")
    with emitted(on_two_cores()) as component:
        entry = component.manifest.schemes["toy"].operations["f"]
        image = build_firmware(component, host, Build(flags=WARNINGS, trace_marks=16))
    with started(image, host) as firmware:
        for derandomised in (False, True):
            for coins, both, status, out in (
                (b"x", b"aa", ERR_RERUN, b"\0"),
                (b"w", b"aa", 0, b"w"),
                (b"x", b"ab", ERR_RERUN, b"\0"),
                (b"w", b"ab", ERR_CHECK, b"\0"),
            ):
                inputs = {"wanted": b"w", "both": both, "coins": coins}
                result = firmware.call(entry, inputs, derandomised=derandomised)
                assert (result.status, result.outputs["out"]) == (status, out)
