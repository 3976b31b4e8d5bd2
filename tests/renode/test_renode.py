"""Our Xtensa simulator against Renode, with which it shares no code."""

from contextlib import closing
from dataclasses import replace

import pytest

from kemgen.graph.catalogue import load_scheme
from kemgen.targets.transports.launch import launch
from tests.renode.comparison import (
    Case,
    Result,
    build_cases,
    disagreements,
    fastest_variants,
    run_cases,
)
from tests.renode.driver import Playback, Recorder, find_renode, renode_replies
from tests.support import target_with_compiler


def compare(renode, target, cases, our_image, renodes_image):
    with closing(launch(target, our_image)) as board:
        recorder = Recorder(board)
        ours = run_cases(recorder, cases)
    replies = renode_replies(renode, renodes_image, recorder.requests)
    return disagreements(cases, ours, run_cases(Playback(replies), cases))


@pytest.mark.parametrize("defines", [(), ("KEMGEN_FORCE_C",)], ids=["assembly", "c"])
@pytest.mark.slow
def test_same_outputs_and_same_instructions_for_every_task(defines):
    renode, target = find_renode(), target_with_compiler("esp32")
    schemes = [load_scheme("768"), *(fastest_variants(load_scheme(n)) for n in ("512", "1024"))]
    image, cases = build_cases(schemes, target, defines)
    assert len(cases) >= 30
    assert compare(renode, target, cases, image, image) == []


@pytest.mark.full
def test_renode_running_other_code_is_noticed():
    renode, target = find_renode(), target_with_compiler("esp32")
    schemes = [fastest_variants(load_scheme("512"))]
    in_assembly, cases = build_cases(schemes, target)
    in_c, _ = build_cases(schemes, target, ["KEMGEN_FORCE_C"])
    found = compare(renode, target, cases, in_assembly, in_c)
    assert len(found) > len(cases)
    assert all("instructions on our simulator" in complaint for complaint in found)


CASE = Case("toy", None, ("hash", "pack"), {}, {"ss": b"\1\2"})
RIGHT = Result(0, {"ss": b"\1\2"}, 100, (30, 40))


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        ({"status": -7}, "status -7 on Renode"),
        ({"outputs": {"ss": b"\1\3"}}, "the outputs on Renode are not kyber-py's"),
        ({"instructions": 101}, "the whole call takes 100 instructions on our simulator and 101"),
        ({"task_instructions": (30, 41)}, "pack takes 40 instructions on our simulator and 41"),
        ({"task_instructions": (30,)}, "not every task was counted on Renode"),
    ],
)
def test_one_difference_is_named(damage, complaint):
    assert disagreements([CASE], [RIGHT], [RIGHT]) == []
    (found,) = disagreements([CASE], [RIGHT], [replace(RIGHT, **damage)])
    assert found.startswith(f"toy: {complaint}")


@pytest.mark.parametrize("damage", [{"outputs": {"ss": b"\0\0"}}, {"task_instructions": (0, 0)}])
def test_being_wrong_alike_is_not_agreement(damage):
    wrong = replace(RIGHT, **damage)
    assert len(disagreements([CASE], [wrong], [wrong])) == 2
