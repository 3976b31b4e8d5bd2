"""A graph names a Python function or stored vectors, and `verify` holds the C to them."""

import json
from hashlib import sha3_256
from pathlib import Path

import pytest

from kemgen.errors import InputError
from kemgen.graph.catalogue import load_scheme

GRAPH = """
import hashlib
from kemgen import Graph
from kemgen.graph.key_checks import refuse_blank_key
from kemgen.graph.sha3 import sha3_256

g = Graph("tag", reference={reference})
tag, key = g.output("tag", 32), g.input("key", {size})
refuse_blank_key(g, key)
g.task("hash", sha3_256, tag, key)
"""
KEY = bytes(range(16))
GOOD = {"key": KEY.hex(), "tag": sha3_256(KEY).hexdigest()}
BLANK = {"key": "00" * 16, "must fail": True}
HOST = ("--target", "host")


def written(reference, cases=None, size=16):
    Path("cases.json").write_text(json.dumps(cases))
    Path("tagger.py").write_text(GRAPH.format(reference=reference, size=size))
    return "tagger.py"


def verified(kemgen, status, *graph):
    kemgen("schedule", written(*graph), *HOST)
    rows = kemgen.rows("verify", *HOST, status=status)
    return next(row for row in rows if row["suite"] == "agrees with its reference")


@pytest.mark.full
def test_a_function(kemgen):
    assert verified(kemgen, 0, "lambda key: hashlib.sha3_256(key).digest()")["passed"] == 8
    wrong = verified(kemgen, 1, "lambda key: hashlib.sha256(key).digest()")
    assert wrong["failed"] == 8
    assert "tag, case 1: tag differs at byte" in wrong["failures"][0]


@pytest.mark.slow
def test_stored_vectors(kemgen):
    wrong = [{**GOOD, "key": "01" * 16}, {**BLANK, "key": KEY.hex()}, {**GOOD, "key": "00" * 16}]
    row = verified(kemgen, 1, "'cases.json'", [GOOD, BLANK, *wrong])
    assert row["passed"] == 2
    faults = ("tag differs", "it succeeded, and must fail", "it returned error status -7")
    assert all(fault in found for fault, found in zip(faults, row["failures"], strict=True))


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (("3",), "tagger.py:7: a reference must be a function"),
        (("lambda key: 1 / 0",), "tagger.py:7: ZeroDivisionError"),
        (("lambda key: 'text'",), "must return bytes"),
        (("lambda key: key",), "returned 16 bytes, and must return 32 for tag"),
        (("lambda key: key[:32]", None, 2**20), "limit of 1 MB"),
        (("'absent.json'",), "absent.json"),
        (("'cases.json'", []), "a JSON list of cases"),
        (("'cases.json'", [{"key": KEY.hex()}]), "case 1: tag is missing"),
        (("'cases.json'", [GOOD, {**GOOD, "tag": "0g"}]), "case 2: tag is not a string of hex"),
        (("'cases.json'", [{**GOOD, "key": "00"}]), "key has 1 bytes, not 16"),
        (("'cases.json'", [{**GOOD, "must fail": True}]), "'tag' would not be checked"),
    ],
)
def test_a_faulty_reference_is_refused(kemgen, graph, message):
    with pytest.raises(InputError, match=message):
        load_scheme(written(*graph))
