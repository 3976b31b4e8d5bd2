"""kemgen record, with the board's own platform file running on the simulator."""

from itertools import pairwise
from pathlib import Path

import pytest

pytest.importorskip("termios")

PLAN = ("schedule", "512", "--cores", "1", "--strategy", "serial")
RECORD = ("record", "512", "--operation", "decaps", "--marker", "18")
CYCLES_PER_MS = 160_000  # of the simulator's ticks


@pytest.mark.full
def test_the_marker_spans_each_call_on_real_keys_and_is_outside_its_timing(kemgen, board):
    predicted = kemgen.rows(*PLAN)[2]["predicted_cycles"]
    kemgen(*RECORD, "--runs", "3", "--gap", "50", "--port", board.device)
    edges, replies = [], []
    with board.device.open("rb") as port:
        while b" ok end " not in (line := port.readline()):
            words = line.split()
            edges += [[int(word, 16) for word in words[1:]]] if words[:1] == [b"gpio"] else []
            replies += [[int(word, 16) for word in words[4:6]]] if b" ok " in line else []
    assert [edge[:2] for edge in edges] == [[18, 1], [18, 0]] * 3
    spans = [(b[2] - a[2]) % 2**32 for a, b in pairwise(edges)]
    for (status, cycles), high in zip(replies, spans[::2], strict=True):
        assert status == 0 and cycles == pytest.approx(predicted, rel=0.01)
        assert 0 < high - cycles < 1000
    assert all(50 <= gap / CYCLES_PER_MS < 75 for gap in spans[1::2])


def test_a_project_is_written_only_where_nothing_is_lost(kemgen):
    kemgen(*PLAN)
    keygen = ("record", "--operation", "keygen", "--marker", "4")
    assert "--port or --project" in kemgen.refuses(*keygen)
    assert "Did you mean decaps?" in kemgen.refuses(
        *RECORD, "--operation", "decap", "--project", "x"
    )
    (row,) = kemgen.rows(*keygen, "--project", "recorder")
    assert (row["scheme"], row["runs"]) == ("ml-kem-512", 100)
    assert "FIRMWARE_MARKER_GPIO=4" in Path("recorder/main/generated/options.cmake").read_text()
    assert "is in use" in kemgen.refuses(*keygen, "--project", "recorder")
