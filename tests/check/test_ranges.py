"""The checker's shortcuts prove as much as comparing every pair would."""

from itertools import combinations

import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

from kemgen.check.ranges import Claim, Coverage, rivals

ranges = st.tuples(st.integers(0, 12), st.integers(1, 6)).map(lambda r: (r[0], r[0] + r[1]))
claims = st.builds(lambda n, r, only: Claim(n, *r, only), st.integers(0, 8), ranges, st.booleans())


@given(st.lists(claims, max_size=14))
def test_every_conflict_follows_from_the_pairs_of_rivals(listed):
    conflicts = {
        (a.rank, b.rank)
        for a, b in combinations(sorted(listed), 2)
        if a.rank != b.rank and a.start < b.stop and b.start < a.stop
        if a.exclusive or b.exclusive
    }
    found = set(rivals(listed))
    assert found <= conflicts <= set(nx.transitive_closure(nx.DiGraph(list(found))).edges)


@given(st.lists(ranges, max_size=6), ranges)
def test_coverage_is_that_of_the_bytes(listed, asked):
    covered = {byte for one in listed for byte in range(*one)}
    assert Coverage(listed).covers(*asked) == covered.issuperset(range(*asked))
