"""A missing wait is noticed, wherever it was."""

import json
import re

import pytest
from click.testing import CliRunner

from kemgen.cli import main
from kemgen.run.build import temporary_component
from kemgen.verify.deep import races
from tests.verify.deep.components import NAME, edited, faults, usual_files

SOURCE = "src/mlkem512.c"


def raced(files, suite):
    with temporary_component(files) as component:
        return faults(races.run_suite(component, [NAME], suite))


def without_each_wait():
    text = usual_files()[SOURCE]
    for wait in re.finditer(r"kemgen_take\(.*?\);", text):
        yield {**usual_files(), SOURCE: text[: wait.start()] + text[wait.end() :]}


def without_a_sync():
    """The wait goes with its signal, so the counts still agree."""
    text = usual_files()[SOURCE]
    head, mark, tail = text.partition("static int decaps_core0")
    signal = re.escape("(kg, KEMGEN_SIGNAL_TO_WORKER(1));")
    start, rest = re.match(rf"(.*?kemgen_give{signal})(.*)", tail, re.DOTALL).groups()
    for call in ("kemgen_give", "kemgen_take"):
        rest, count = re.subn(call + signal, "", rest)
        assert count
    return {**usual_files(), SOURCE: head + mark + start + rest}


def test_the_emitted_code_survives_stalls():
    assert raced(usual_files(), "random stalls") == {}


def test_a_deleted_wait_fails():
    assert raced(next(without_each_wait()), "random stalls")


@pytest.mark.full
def test_every_deleted_wait_fails():
    results = [raced(files, "random stalls") for files in without_each_wait()]
    assert len(results) >= 6 and all(results)


@pytest.mark.full
@pytest.mark.parametrize(
    ("suite", "message"), [("random stalls", "not that of one"), ("ThreadSanitizer", "data race")]
)
def test_a_deleted_sync_fails(suite, message):
    assert message in raced(without_a_sync(), suite)[suite]


@pytest.mark.full
def test_undefined_behaviour_fails():
    files = edited("src/sha3.c", "(uint32_t)in[3] << 24", "(uint32_t)(in[3] << 24 << 8 >> 8)")
    assert "runtime error" in raced(files, "ASan and UBSan")["ASan and UBSan"]


@pytest.mark.full
def test_the_whole_command():
    with temporary_component(usual_files()) as component:
        arguments = ["verify", "--deep", "--json", "--from", str(component.folder)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    results = {row["suite"]: row for row in json.loads(result.stdout)["results"]}
    assert [row["failures"] for row in results.values() if row["failed"]] == []
    assert result.exit_code == 0
    assert results["accumulated, 10,000"]["passed"] == 10_000
    assert all(row["passed"] or row["note"] for row in results.values())
    assert results.keys() >= {"nist-kat", "no division", "wiping (ESP32)", *races.SUITES}
