import json

import pytest

from kemgen.errors import InputError
from kemgen.graph.catalogue import load_schemes
from kemgen.report.graphs import Weighted, as_dot, as_json
from kemgen.schedule.problem import Problem
from kemgen.taskfiles import MAX_TASKS, is_plain_graph, model, read_graphs

STG = "2\n0 0 0\n1 5 1 0  # a note\n\n2 7 1 1\n3 0 2 1 2\n# the end\n"


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return read_graphs(tmp_path / name)

    return write_and_read


def weights(graph):
    return dict(zip(graph.names, graph.cycles, strict=True))


def delays(graph):
    return {(graph.names[a], graph.names[b]): delay for a, b, delay in graph.edges}


def exported(tasks, edges=()):
    return json.dumps({"results": [{"tasks": tasks, "edges": list(edges)}]}, indent=1)


def test_suffixes_count_in_any_case():
    assert all(map(is_plain_graph, ["a.dot", "a.GV", "b/a.Stg", "a.json"]))
    assert not any(map(is_plain_graph, ["ml-kem-768", "a.py", "dot"]))


def test_dot_in_its_many_spellings(read):
    text = r"""/* a { comment */ strict DiGraph "my graph" {
        graph ["Total schedule length"=61, note="a ] b\
c"]; rankdir = LR
        node [WEIGHT=2]; edge [weight="4"]
        z [Weight=3.0, Processor=1; "Start time"=9] [resource=aes, label=<<b>]</b>>]  // a note
        a -> "b \"1\"" -> z:port:n
        # another
        subgraph inner { node [Weight=1e1] c, "d" + "e" }
        a -> {c de} [Weight=7]; a -> c [Weight=1]
        f
    }"""
    (graph,) = read("work.gv", text)
    assert (graph.name, graph.operation) == ("work", "my graph")
    assert weights(graph) == {"a": 2, 'b "1"': 2, "z": 3, "c": 10, "de": 10, "f": 2}
    assert delays(graph) == {("a", 'b "1"'): 4, ('b "1"', "z"): 4, ("a", "c"): 7, ("a", "de"): 7}
    assert graph.stages[:3] == ("level_1", "level_2", "level_3")
    assert graph.resources[:3] == (None, None, "aes")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_stg_keeps_its_start_and_end(read, encoding):
    (graph,) = read("g.STG", STG.replace("\n", "\r\n"), encoding)
    assert weights(graph) == {"0": 0, "1": 5, "2": 7, "3": 0}
    assert len(graph.edges) == 4
    assert graph.problem(2).edges == ((0, 1, 0), (1, 2, 0), (2, 3, 0))


@pytest.mark.parametrize(("name", "write"), [("g.dot", as_dot), ("g.json", as_json)])
def test_reads_what_kemgen_graph_writes(read, name, write):
    (scheme,) = load_schemes(["ml-kem-512"])
    graphs = [operation.variants[0] for operation in scheme.operations]
    written = [Weighted(scheme.name, graph, range(len(graph.tasks))) for graph in graphs]
    for one, plain in zip(written, read(name, write(written)), strict=True):
        assert not plain.notes
        assert plain.operation == one.graph.operation
        assert plain.problem(2) == Problem.of(one.graph, one.cycles, 2, None)


def test_json_has_resources_and_delays_in_any_order(read):
    tasks = [{"name": "b", "cycles": 1, "resource": "sha"}, {"name": "a", "cycles": 2}]
    (graph,) = read("g.json", exported(tasks, [{"from": "a", "to": "b", "delay": 3}]))
    assert (graph.names, graph.resources, graph.edges) == (("a", "b"), (None, "sha"), ((0, 1, 3),))


TWO = [{"name": "a", "cycles": 1}, {"name": "b", "cycles": 2}]


def joined(**keys):
    return exported(TWO, [{"from": "a", "to": "b", **keys}])


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["приём", "обмен", "вывод"]),
        ("cp866", ["приём", "обмен", "вывод"]),
        ("cp1252", ["été", "ètè", "êtê"]),
        ("shift_jis", ["入力", "計算", "出力"]),
    ],
)
def test_names_in_a_code_page_stay_apart(read, encoding, names):
    tasks = "".join(f'"{name}" [Weight={n}];\n' for n, name in enumerate(names))
    (graph,) = read("g.dot", f"digraph {{\n{tasks}}}", encoding)
    assert (graph.cycles, len(set(graph.names))) == ((0, 1, 2), 3)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.json", joined(Delay=3)),
        ("g.json", joined(delay=3).upper()),
        ("g.dot", 'digraph { a [size="1"] b [size=2] a -> b [size ="3"] }'),
        ("g.dot", "digraph { node [size=1] a -> b [delay=3, penwidth=2] b [size=2] }"),
    ],
)
def test_other_spellings_of_weights_and_delays(read, name, text):
    (graph,) = read(name, text)
    assert (graph.cycles, graph.edges, graph.notes) == ((1, 2), ((0, 1, 3),), ())


@pytest.mark.parametrize(
    ("name", "text", "key"),
    [
        ("g.json", joined(why="data"), "why"),
        ("g.json", joined(delay=3, weight=9), "weight"),
        ("g.json", exported([task | {"state": 1} for task in TWO]), "state"),
        ("g.dot", "digraph { a [Weight=1, size=9] }", "size"),
        ("g.dot", "digraph { node [Weight=1, alpha=0.1] a -> b }", "alpha"),
        ("g.dot", "digraph { node [Weight=1] a -> b [label=5] }", "label"),
    ],
)
def test_a_key_that_is_ignored_is_noted_once(read, name, text, key):
    ((note,),) = (graph.notes for graph in read(name, text))
    assert f"the key {key!r} is ignored" in note


def test_the_command_shows_the_notes(kemgen, tmp_path):
    (tmp_path / "g.json").write_text(joined(why="data"))
    assert "the key 'why' is ignored" in kemgen("schedule", tmp_path / "g.json").stderr


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.json", joined(weight=3), "line 15: .* key 'weight'. If it is the delay, call it"),
        ("g.json", joined(dealy="3"), "unknown key 'dealy'"),
        ("g.json", joined(delay=3, Delay=4), "two different values for the key 'delay'"),
        ("g.json", exported([TWO[0] | {"resourse": "dma"}]), "If you mean 'resource'"),
        ("g.json", exported([{"name": "\ud800", "cycles": 1}]), "'name' must be a name"),
        ("g.dot", "digraph { node [Weight=1] a b\na -> b [cost=3] }", "line 2: .* key 'cost'"),
        ("g.dot", "digraph { node [Weight=1] edge [Wieght=3] a -> b }", "unknown key 'wieght'"),
        ("g.dot", "digraph { node [Weight=1]\na [stge=x] }", "line 2: .* If you mean 'stage'"),
        ("g.dot", "digraph {\nnode [Weight=1]\na->b->c->a }", "line 3: .*'a' -> 'b' -> 'c' -> 'a'"),
        ("g.dot", "digraph { a [Weight=1]\na -> a }", "line 1: task 'a' is part of a cycle"),
        ("g.dot", "digraph { a [Weight=1]\na -> b }", "line 2: an edge names the task 'b'"),
        ("g.dot", "digraph {\na [label=x] }", "line 2: task 'a' has no weight"),
        ("g.dot", "digraph {\na [Weight=-1] }", "line 2: task 'a' .* is negative"),
        ("g.dot", "digraph {\na [Weight=nan] }", "line 2: task 'a' .* is not a number"),
        ("g.dot", "digraph {\na [Weight=1.5] }", "line 2: task 'a' .* is not whole"),
        ("g.dot", "digraph {\na [Weight=1e99] }", "line 2: task 'a' .* over the limit"),
        ("g.dot", "digraph {\na [Weight=1,5] }", "line 2: expected attributes of 'a'"),
        ("g.dot", "digraph {\na -> b [Weight=x] }", "line 2: the edge 'a' -> 'b' .* not a number"),
        ("g.dot", "digraph { a [Weight=1]", "expected '}', but found the end"),
        ("g.dot", "digraph { a -- b }", "expected a directed edge"),
        ("g.dot", "graph { a }", "expected 'digraph'"),
        ("g.dot", "digraph {}", "has no tasks"),
        ("g.dot", "digraph " + "{" * 1000, "nested too deep"),
        ("g.dot", "// nothing", "holds no task graph"),
        ("g.stg", "", "holds no task graph"),
        ("g.stg", STG.replace("2 7 1 1", "2 7 1 9"), "line 5: an edge names the task '9'"),
        ("g.stg", STG.replace("2 7 1 1", "2 7 2 1"), "line 5: task '2' should have 2 pred"),
        ("g.stg", STG.replace("2 7 1 1", "1 7 1 0"), "line 5: task '1' is already on line 3"),
        ("g.stg", STG.replace("2 7 1 1", "2 7"), "line 5: task '2' needs a weight"),
        ("g.stg", STG.replace("2 7 1 1", ""), "need 4 lines, not 3"),
        ("g.stg", f"{MAX_TASKS}\n", "more tasks than the limit of 5,000"),
        ("g.json", "[]", "is not the JSON that"),
        ("g.json", '{"schema": 2, "results": []}', "the schema is 2"),
        (
            "g.json",
            exported([{"name": "{", "cycles": 1}, {"name": "b"}]),
            "line 9: task 'b' has no",
        ),
        ("g.json", exported([{"name": "a", "cycles": True}]), "task 'a' .* is not a number"),
        ("g.json", exported([{"cycles": 1}]), "'name' is missing"),
        ("g.json", exported([3]), "'tasks' must be a list of objects"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named_with_its_line(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)


def test_reading_stops_at_the_limits(read, monkeypatch):
    many = " ".join(map(str, range(MAX_TASKS + 1)))
    with pytest.raises(InputError, match="more tasks than the limit"):
        read("g.dot", f"digraph {{ {many} and then nonsense [")
    monkeypatch.setattr(model, "MAX_EDGES", 3)
    with pytest.raises(InputError, match="more edges than the limit of 3"):
        read("g.dot", "digraph { {a b} -> {c d} and then nonsense [")
