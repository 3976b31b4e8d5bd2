"""Stack depths and sizes are those of the code that is emitted, whatever profile is stored."""

import json
import re
import shutil
from pathlib import Path

import pytest

from kemgen.plan.ram import STACK_MARGIN_BYTES
from tests.cli.test_tune import edit
from tests.support import ROOT, target_with_compiler

GRAPH = "examples/filter_bank.py"
PROFILE = Path("profiles/esp32/filter_bank.json")
TUNING = PROFILE.with_suffix(".tuning.json")
LARGER_FRAME = """
    volatile uint8_t frame[1200];

    for (size_t i = 0; i < sizeof frame; i++) {
        frame[i] = 0;
    }
"""


def task_stack_bytes():
    config = Path("generated/esp32/include/kemgen_config.h").read_text()
    return int(re.search(r"#define KEMGEN_TASK_STACK_BYTES (\d+)", config)[1])


def enlarge_a_frame(condition="1"):
    kernels = Path("examples/dsp.c")
    opening = "taps[DSP_TAPS])\n{\n"
    added = f"{opening}#if {condition}{LARGER_FRAME}#endif\n"
    kernels.write_text(kernels.read_text().replace(opening, added))


@pytest.fixture
def from_a_board(kemgen):
    target_with_compiler("esp32")
    shutil.copytree(ROOT / "examples", "examples")
    kemgen("profile", GRAPH)
    edit(PROFILE, lambda profile: profile.update(source="board"))


def test_a_larger_frame_gets_a_larger_stack_and_the_boards_cycles_stay(kemgen, from_a_board):
    (before,) = kemgen.rows("schedule", GRAPH)
    shallow, stored = task_stack_bytes(), PROFILE.read_bytes()
    enlarge_a_frame()
    (after,) = kemgen.rows("schedule", GRAPH)
    assert task_stack_bytes() >= 1200 + STACK_MARGIN_BYTES > shallow
    assert (after["source"], after["serial_cycles"]) == ("board", before["serial_cycles"])
    assert kemgen.rows("bench")[0]["ram_bytes"] <= after["ram_bytes"]  # an overflow would fail
    assert kemgen.rows("compare", GRAPH, "--brief")[0]["ram_bytes"] == after["ram_bytes"]
    assert PROFILE.read_bytes() == stored


@pytest.mark.parametrize(
    ("difference", "named"),
    [({"fingerprint": "0" * 16}, "its fingerprint is"), ({"flags": ["-Og"]}, "its flags are")],
)
def test_an_old_profile_gets_todays_sizes_and_the_costs_of_new_tasks(
    kemgen, from_a_board, difference, named
):
    expected = kemgen.rows("schedule", GRAPH)

    def age(profile):
        profile.update(difference, runtime_bytes=dict.fromkeys(profile["runtime_bytes"], 16))
        del profile["tasks"]["analyse"]["filter 0"]

    edit(PROFILE, age)
    result = kemgen("schedule", GRAPH, "--json")
    assert json.loads(result.stdout)["results"] == expected
    assert named in result.stderr and "the cycles of 1 new task," in result.stderr


def test_without_a_compiler_only_a_shipped_profile_of_this_code_will_do(
    kemgen, from_a_board, monkeypatch, tmp_path
):
    shutil.copytree("profiles", "shipped")
    monkeypatch.setattr("kemgen.run.stale.SHIPPED_PROFILES", Path("shipped"))
    edit(PROFILE, lambda profile: profile.update(fingerprint="old"))
    monkeypatch.delenv("IDF_TOOLS_PATH", raising=False)
    for name in ("PATH", "HOME"):
        monkeypatch.setenv(name, str(tmp_path / "empty"))
    assert "taken from the shipped profile" in kemgen("schedule", GRAPH).stderr
    enlarge_a_frame()
    complaint = kemgen.refuses("schedule", GRAPH)
    assert "must be measured again" in complaint and "Install one" in complaint
    kemgen("graph", GRAPH)


def test_a_simulator_never_replaces_a_boards_profile(kemgen, from_a_board):
    stored = PROFILE.read_bytes()
    enlarge_a_frame()
    for command in ("profile", "tune"):
        assert "is from a board" in kemgen.refuses(command, GRAPH)
    assert PROFILE.read_bytes() == stored


@pytest.mark.full
def test_a_tuning_file_with_other_flags_gets_their_depths(kemgen):
    target_with_compiler("esp32")
    shutil.copytree(ROOT / "examples", "examples")
    enlarge_a_frame("defined(__OPTIMIZE_SIZE__)")
    kemgen("tune", GRAPH, "--budget", "0.01")
    assert task_stack_bytes() < 1200
    edit(TUNING, lambda data: data["entries"][0]["build"].update(flags=["-Os"]))
    assert "its flags are" in kemgen("schedule", GRAPH).stderr
    assert task_stack_bytes() > 1200
    kemgen("bench")
