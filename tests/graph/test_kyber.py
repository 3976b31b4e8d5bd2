import networkx as nx
import pytest

from kemgen.graph.catalogue import load_scheme
from kemgen.graph.dependencies import dag


@pytest.mark.parametrize("name", ["kyber768", "kyber768-90s"])
def test_variants_give_a_name_one_meaning(name):
    work = {}
    for graph in load_scheme(name).graphs:
        for task in graph.tasks:
            assert work.setdefault((graph.operation, task.name), task.work) == task.work


@pytest.mark.parametrize("name", ["kyber768", "kyber768-90s"])
def test_it_says_that_it_is_no_standard_and_does_not_check_ek(name):
    scheme = load_scheme(name)
    assert "not a standard" in scheme.caveat
    graphs = (
        g for operation in ("encaps", "prepare_ek") for g in scheme.operation(operation).variants
    )
    assert not any(task.kernel.may_fail for graph in graphs for task in graph.tasks)


def test_an_engine_can_take_all_of_the_symmetric_work():
    for operation in load_scheme("kyber768-90s").operations:
        for task in operation.variants[0].tasks:
            symmetric = any(word in task.kernel.function for word in ("sha", "aes", "sample"))
            assert (task.on_engine is not None) == symmetric, task.name


def test_software_expands_each_key_once_and_hashes_rows_as_they_come():
    keygen = load_scheme("kyber768-90s").operation("keygen")
    graph = next(graph for graph in keygen.variants if graph.variant == "software")
    functions = [task.kernel.function for task in graph.tasks]
    assert functions.count("kemgen_aes256_expand") == 2 and "kemgen_aes256_ctr" not in functions
    index = {task.name: number for number, task in enumerate(graph.tasks)}
    needed = nx.ancestors(dag(graph), index["H bytes 384-767"])
    assert index["encode t[1]"] in needed and index["parse A[2][0]"] not in needed


def test_a_prepared_key_leaves_no_matrix_to_sample():
    for name in ("encaps_prepared", "decaps_prepared"):
        (graph,) = load_scheme("kyber768-90s").operation(name).variants
        assert not [task.name for task in graph.tasks if task.stage == "gen_matrix"]
