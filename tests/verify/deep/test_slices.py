"""Kernels that leave the slices that they declare are named, on every simulator."""

import json
import re
import shutil
from pathlib import Path

import pytest

from kemgen.emit.manifest import FILE_NAME, FORMAT, load_manifest
from kemgen.errors import InputError
from kemgen.records import dump_record
from kemgen.targets.simulator.guard import Guard, Right
from kemgen.targets.simulator.memory import Access
from kemgen.targets.toolchain.find import routes
from kemgen.verify.deep import avr_slices, leaks, slices
from kemgen.verify.deep.checks import run_jobs
from kemgen.verify.outcomes import rows
from tests.support import missing_tool, require_simavr, target_with_compiler
from tests.verify.deep.components import edited, faults, scheduled_files, subject_of, usual_files

HERE = Path(__file__).parent
GCC = "Debian's GCC"

# For each operation of own/graph.py that is at fault: the access, its function, and the reason.
TRESPASSES = {
    "overruns": ("stores 1 byte", "one_too_many", "1 byte past the end of argument 1, of which"),
    "overruns_inline": ("stores 1 byte", "inline_overrun", "1 byte past the end of argument 1"),
    "reads_a_neighbour": ("loads 1 byte", "smooth", "1 byte before the start of argument 2"),
    "writes_its_input": ("stores 1 byte", "clear_input", "byte 2 of argument 2, of which it reads"),
    "reads_its_output": ("loads 1 byte", "accumulate", "has not yet written byte 0 of argument 1"),
    "keeps_state": ("stores 1 byte", "through_static", "static data that can change"),
}


def checked(files, compiler=GCC, defines=()):
    with subject_of(files) as subject:
        component, [name] = subject.component, subject.names
        target = target_with_compiler(component.manifest.target)
        if target.isa.name == "avr":
            require_simavr()
            return list(avr_slices.on_simavr(component, name, target))
        route = routes(target, component.manifest.flags)[compiler]
        if isinstance(route, str):
            missing_tool(route)
        return list(
            slices.on_simulator(component, [name], subject.driver, compiler, route, defines)
        )


@pytest.mark.parametrize(
    ("chip", "compiler"),
    [
        ("esp32", GCC),
        pytest.param("esp32c3", "GCC", marks=pytest.mark.full),
        pytest.param("rp2040", "zig", marks=pytest.mark.full),
        pytest.param("atmega2560", "", marks=pytest.mark.full),
    ],
)
def test_a_users_kernels(tmp_path, chip, compiler):
    outcomes = checked(scheduled_files(HERE / "own/graph.py", chip, tmp_path), compiler)
    found = {re.search(r"(\w+)(, misaligned)?$", o.label)[1]: o.fault for o in outcomes if o.fault}
    assert found.keys() == TRESPASSES.keys()
    for operation, (access, function, reason) in TRESPASSES.items():
        pattern = (
            rf"the task 'tested' \({function}\) {access} at 0x[0-9a-f]+.*, by the instruction at "
            rf"0x[0-9a-f]+ \(\w*{function}[\w.$]*\+0x[0-9a-f]+\): .*{reason}"
        )
        assert re.match(pattern, found[operation]), found[operation]


@pytest.mark.parametrize(
    "defines", [(), pytest.param(("KEMGEN_FORCE_C", "KEMGEN_PORT_NONE"), marks=pytest.mark.full)]
)
def test_our_kernels_stay_in_their_slices(defines):
    own, controls = rows(checked(usual_files(), defines=defines))
    assert own.passed >= 20 and controls.passed == 3 and not own.failures + controls.failures


@pytest.mark.full
def test_an_overrun_in_assembly_is_named():
    file = "src/xtensa/mlkem_subtract.S"
    store = re.findall(r"s(?:16|32)i(?:\.n)? +a\d+, a\d+, ", usual_files()[file])[-1]
    [message] = faults(checked(edited(file, store, store + "4 + "))).values()
    assert "(kemgen_mlkem_subtract+0x" in message and "past the end of argument 1" in message


@pytest.mark.full
def test_a_pointer_that_is_not_the_plans_is_named():
    damaged = edited("src/mlkem512.c", "kemgen_at(kg, 0);", "kemgen_at(kg, 4);")
    [message] = faults(checked(damaged)).values()
    assert re.search(r"is given 0x\w+ \(context\+\w+\) as argument \d, and its plan says", message)


@pytest.mark.full
def test_a_task_that_is_missing_from_the_c_is_noticed():
    damaged = edited(
        "src/mlkem512.c", "    kemgen_mlkem_g_seed(", "    if (0) kemgen_mlkem_g_seed("
    )
    [message] = faults(checked(damaged)).values()
    assert "does not call the tasks that kemgen.json lists" in message


def test_what_an_engine_touches_for_a_task_is_checked():
    guard = Guard(range(100, 200))
    guard.allow(range(110, 120), Right.STORE)
    for stores in (True, False):
        guard.check(Access(range(110, 120), stores), pc=1)
    guard.check(Access(range(50, 60), stores=False), pc=2)  # a constant
    assert guard.trespass is None
    guard.check(Access(range(118, 122), stores=True), pc=3)
    assert guard.trespass == (Access(range(118, 122), True), 120, 3)


def test_a_damaged_line_is_refused():
    manifest = json.loads(usual_files()[FILE_NAME])
    manifest["schemes"]["ml-kem-512"]["tasks"]["keygen"]["G"] = "0 f(); w:+0:32"
    with pytest.raises(InputError, match="is damaged: the line of the task 'G' cannot be read"):
        checked({**usual_files(), FILE_NAME: json.dumps(manifest)})


def test_a_manifest_without_tasks_opens_whole_and_its_row_says_why_it_is_skipped(tmp_path):
    """The first release wrote the fixture, for examples/filter_bank.py."""
    stored = HERE / "kemgen_without_tasks.json"
    shutil.copy(stored, tmp_path / FILE_NAME)
    assert dump_record(load_manifest(tmp_path), FORMAT) == stored.read_text()
    with subject_of({FILE_NAME: stored.read_text()}) as subject:
        jobs = [job for job in leaks.simulator_jobs(subject) if slices.SUITE in job.args]
        [row] = rows(run_jobs(jobs))
    assert (row.scheme, row.passed, row.skipped) == ("filter_bank", 0, 1)
    assert "an earlier kemgen wrote it. Run `kemgen schedule` again" in row.note
