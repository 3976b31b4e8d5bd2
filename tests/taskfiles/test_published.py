import csv

import pytest

from benchmarks.task_graphs import measure
from tests.support import shared

QUICK = ("InTree-Balanced-MaxBf-3_Nodes_16_CCR_10", "Random_Nodes_30", "50_rand0018")


def rows(wanted):
    table = shared("taskgraphs/optima.csv")
    return [
        measure(table.parent / row["file"], int(row["processors"]), int(row["optimal_length"]))
        for row in csv.DictReader(table.read_text().splitlines())
        if any(part in row["file"] for part in wanted)
    ]


@pytest.mark.parametrize(
    ("wanted", "count"), [(QUICK, 4), pytest.param([""], 54, marks=pytest.mark.full)]
)
def test_published_lengths_are_reached(wanted, count):
    measured = rows(wanted)
    assert len(measured) == count
    for row in measured:
        assert row.published == row.lengths["optimal"] <= row.lengths["list"] <= row.lengths["HEFT"]
    assert sum(row.lengths["list"] / row.published for row in measured) / count < 1.03
