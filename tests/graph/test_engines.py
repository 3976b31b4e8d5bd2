import pytest

from kemgen import Graph, Library, reads, writes
from kemgen.errors import InputError
from kemgen.graph.dependencies import dag
from kemgen.graph.engines import jobs, limited_to
from kemgen.graph.library import BYTES_FILES
from kemgen.graph.model import GraphError, Operation, Scheme

kernel = Library(*BYTES_FILES).kernel
BOTH = {"out": writes(), "data": reads()}
HARD = kernel("hard", BOTH, engine="aes")
SOFT = kernel("soft", BOTH, on_engine=HARD)
START = kernel("start", {"data": reads()}, starts="bignum")
COLLECT = kernel("collect", {"out": writes()}, collects="bignum", wait="idle")


def graph_of(*kernels, variant="default"):
    g = Graph("f", variant)
    data = g.input("data", 4)
    for number, one in enumerate(kernels):
        slices = {"data": data, "out": g.buffer(f"b{number}", 4)}
        g.task(f"t{number}", one, *(slices[name] for name, _ in one.parameters))
    return g.finish()


def test_an_engines_jobs_are_ordered_though_they_share_no_bytes():
    graph = graph_of(START, SOFT, COLLECT, START, COLLECT)
    assert jobs(graph) == [(0, 2), (3, 4)]
    assert set(dag(graph).edges) == {(0, 2), (2, 3), (3, 4)}


@pytest.mark.parametrize(
    ("kernels", "message"),
    [
        ((START,), "no task collects"),
        ((COLLECT,), "no task has started"),
        ((START, START, COLLECT), "before 't0' is collected"),
        ((START, kernel("whole", BOTH, engine="bignum"), COLLECT), "before 't0' is collected"),
    ],
)
def test_unpaired_jobs_are_refused(kernels, message):
    with pytest.raises(GraphError, match=message):
        graph_of(*kernels)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "aes", "starts": "aes"}, "may have one of"),
        ({"collects": "aes"}, "both collects and wait"),
        ({"on_engine": SOFT}, "names its engine"),
        ({"on_engine": HARD, "in_place": True}, "must be declared as"),
    ],
)
def test_contradictory_declarations_are_refused(options, message):
    with pytest.raises(GraphError, match=message):
        kernel("f", BOTH, **options)


def test_a_task_moves_to_its_engine_under_another_name():
    moved = graph_of(SOFT, SOFT).on_engines({1})
    assert [(t.name, t.kernel.function) for t in moved.tasks] == [
        ("t0", "soft"),
        ("t1 on aes", "hard"),
    ]
    assert moved.engines == {"aes"}


def test_a_chip_without_an_engine_is_offered_nothing_that_needs_it():
    needy = graph_of(START, COLLECT, variant="needy")
    scheme = Scheme("s", "S", (Operation((needy, graph_of(SOFT))),))
    assert limited_to(scheme, {"aes", "bignum"}) == scheme
    (left,) = limited_to(scheme, ()).graphs
    assert left.variant == "default"
    assert left.tasks[0].on_engine is None
    with pytest.raises(InputError, match="lacks: bignum"):
        limited_to(Scheme("s", "S", (Operation((needy,)),)), {"aes"})
