"""What `schedule` loads on its way to a component, and what it says of schemes that it drops."""

import shutil
import subprocess
import sys

import pytest

from kemgen import pipeline
from kemgen.errors import CheckError, InputError
from kemgen.plan.request import Request
from tests.support import ROOT
from tests.toys import shipped_case

# The counter wraps the cache, so a load that the cache answers counts too.
COUNTING_SCHEDULE = """
import sys
from kemgen.targets import description
loaded, load = [], description.load_target
description.load_target = lambda name: loaded.append(name) or load(name)
from kemgen.cli import main
main(["schedule", "512", "--json"], standalone_mode=False)
print(*loaded)
print(*sys.modules)
"""


def test_schedule_loads_its_target_once_and_neither_the_tuner_nor_a_toolchain(tmp_path):
    program = f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{COUNTING_SCHEDULE}"
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    rows, targets, modules = printed.splitlines()
    assert '"tuned": true' in rows
    assert targets.split().count("esp32") == 1
    assert not {"kemgen.tune", "elftools", "unicorn", "ortools"} & set(modules.split())


@pytest.fixture(scope="module")
def only_512():
    return pipeline.plan(pipeline.Job((shipped_case("ml-kem-512"),), Request(2)), print)


@pytest.fixture
def three_sizes(tmp_path):
    return pipeline.Output(shutil.copytree(ROOT / "generated" / "esp32", tmp_path / "out"))


def test_dropped_schemes_are_named_once(only_512, three_sizes):
    told = []
    for _ in range(2):
        pipeline.write(only_512, three_sizes, told.append)
    (message,) = told
    assert message.startswith(f"Removed ml-kem-768, ml-kem-1024 from {three_sizes.folder}.")


def test_a_check_names_the_schemes_that_its_advice_would_drop(only_512, three_sizes):
    with pytest.raises(CheckError, match="That removes ml-kem-768, ml-kem-1024,"):
        pipeline.require_up_to_date(only_512, three_sizes, print)


def test_a_refused_write_claims_no_removal(only_512, three_sizes):
    (three_sizes.folder / "include" / "kemgen.h").write_text("my edit")
    told = []
    with pytest.raises(InputError, match="Nothing was changed"):
        pipeline.write(only_512, three_sizes, told.append)
    assert told == []
