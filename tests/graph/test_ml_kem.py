import networkx as nx
import pytest

from kemgen.errors import InputError
from kemgen.graph.catalogue import load_scheme, load_schemes
from kemgen.graph.dependencies import dag


@pytest.mark.parametrize("spelling", ["768", "MLKEM768", "ml_kem_768", "ML-KEM-768", "ml-kem768"])
def test_spellings(spelling):
    assert load_scheme(spelling).name == "ml-kem-768"


def test_an_unknown_scheme_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean ml-kem-768"):
        load_scheme("ml-kem-769")


def test_sizes_are_those_of_table_3():
    found = {s.name: [s.sizes[name] for name in ("ek", "dk", "ct", "ss")] for s in load_schemes([])}
    assert found == {
        "ml-kem-512": [800, 1632, 768, 32],
        "ml-kem-768": [1184, 2400, 1088, 32],
        "ml-kem-1024": [1568, 3168, 1568, 32],
    }


def test_hashing_ek_starts_before_its_last_row():
    graph = load_scheme("768").operation("keygen").variants[0]
    index = {task.name: number for number, task in enumerate(graph.tasks)}
    needed = nx.ancestors(dag(graph), index["H bytes 384-767"])
    assert index["encode t[1]"] in needed
    assert index["A[2][0]"] not in needed


@pytest.mark.parametrize("name", ["512", "768", "1024"])
def test_the_early_hash_leaves_two_blocks_for_the_end(name):
    graph = next(g for g in load_scheme(name).graphs if g.variant == "early-hash")
    *_, early, late, _ = (i for i, task in enumerate(graph.tasks) if task.stage == "hash_h")
    assert not any("late" in graph.tasks[i].name for i in nx.ancestors(dag(graph), early))
    _, position, _, length = graph.tasks[late].arguments
    assert (position + length) // 136 == 1  # and the padded one


def test_variants_give_a_name_one_meaning():
    for scheme in load_schemes([]):
        work = {}
        for graph in scheme.graphs:
            for task in graph.tasks:
                assert work.setdefault((graph.operation, task.name), task.work) == task.work


def test_only_values_of_the_public_key_and_ciphertext_go_unwiped():
    """A public buffer may be written only by tasks that read nothing secret, but for ek, ct and
    the verdicts on a key."""
    for graph in load_scheme("768").graphs:
        for task in (task for task in graph.tasks if task.kernel.reveals != "verdict"):
            public = [
                p.buffer for p in task.writes if p.buffer.in_workspace and not p.buffer.secret
            ]
            if any(not buffer.name.startswith("ek") for buffer in public):
                for part in task.reads:
                    is_ek_in_dk = (
                        part.buffer.name == "dk" and 1152 <= part.start < part.stop <= 2368
                    )
                    assert not part.buffer.secret or is_ek_in_dk, task.name
