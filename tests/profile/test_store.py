import json
import re
from dataclasses import replace

import pytest

from kemgen import Graph, Library, writes
from kemgen.errors import InputError
from kemgen.graph.catalogue import load_scheme, load_schemes
from kemgen.graph.model import Operation, Scheme
from kemgen.plan.fitted import fitted_to
from kemgen.profile.fingerprint import fingerprint
from kemgen.profile.model import Costs, Spread
from kemgen.profile.store import dump_profile, load_profile
from kemgen.targets.description import load_target, target_names
from kemgen.targets.isas import NATIVE
from tests.support import ROOT
from tests.toys import shipped_profile

PROFILE = shipped_profile("ml-kem-512")
TEXT = dump_profile(PROFILE)


def load(tmp_path, raw):
    (tmp_path / "p.json").write_bytes(raw)
    return load_profile(tmp_path / "p.json", "esp32", "ml-kem-512")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_profile_reads_back_however_it_is_saved(tmp_path, encoding, line_end):
    assert load(tmp_path, TEXT.replace("\n", line_end).encode(encoding)) == PROFILE


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: d.pop("clock_hz"), "clock_hz is missing"),
        (lambda d: d.update(clock_hz=0), "clock_hz is 0"),
        (lambda d: d.update(format=99), "needs a newer kemgen"),
        (lambda d: d.pop("format"), "format must be 1"),
        (lambda d: d.update(target="esp32s3"), "its target is 'esp32s3', not 'esp32'"),
        (lambda d: d.update(source="silicon"), "its source is not one of"),
        (lambda d: d.update(tasks=[]), "tasks must be an object"),
        (lambda d: d.update(flags="-O2"), "flags must be a list"),
        (lambda d: d["tasks"]["keygen"]["G"].update(median=-1), "keygen.G.median must be a whole"),
        (lambda d: d["tasks"]["keygen"]["G"].update(max=True), "keygen.G.max must be a whole"),
        (lambda d: d["runtime_cycles"].update(give=float("nan")), "give must be a whole"),
    ],
)
def test_damage_names_the_field(tmp_path, damage, message):
    data = json.loads(TEXT)
    damage(data)
    with pytest.raises(InputError, match=message):
        load(tmp_path, json.dumps(data).encode())


@pytest.mark.parametrize("raw", [b"", TEXT[:999].encode(), b"[]", b"\xff\0junk", b"[" * 100_000])
def test_wreckage_says_what_to_do(tmp_path, raw):
    with pytest.raises(InputError, match=r"p\.json.*kemgen profile"):
        load(tmp_path, raw)


@pytest.mark.parametrize("name", [name for name in target_names() if name != "host"])
def test_shipped_profiles_are_current(name):
    target = load_target(name)
    for scheme in (fitted_to(scheme, target) for scheme in load_schemes([])):
        profile = shipped_profile(scheme.name, name)
        assert profile.fingerprint == fingerprint(scheme, target.isa), "scripts/regenerate"
        assert profile.missing_task(scheme) is None


OTHERS = [
    p for p in sorted(ROOT.glob("profiles/*/*.json")) if not re.search("ml-kem|tuning", p.name)
]


@pytest.mark.parametrize("path", OTHERS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_so_are_those_of_the_other_schemes(path):
    target = load_target(path.parent.name)
    scheme, profile = (
        fitted_to(load_scheme(path.stem), target),
        shipped_profile(path.stem, target.name),
    )
    assert profile.fingerprint == fingerprint(scheme, target.isa), "scripts/regenerate"
    assert profile.missing_task(scheme) is None


def test_the_fingerprint_follows_code_and_not_layout(tmp_path):
    def of(source):
        (tmp_path / "k.h").write_bytes(source.encode())
        graph = Graph("g")
        graph.task(
            "t", Library(tmp_path / "k.h").kernel("f", {"x": writes()}), graph.output("x", 1)
        )
        return fingerprint(Scheme("s", "s", (Operation((graph.finish(),)),)), NATIVE)

    assert of("int a;\nint b;\n") == of("int a; /* why */\r\n  int b;") != of("int a;\nint c;\n")


def test_the_worst_case_of_one_task_counts_for_all_of_its_stage():
    scheme = load_scheme("512")
    tasks = {op: dict.fromkeys(names, Spread(10, 10, 10)) for op, names in PROFILE.tasks.items()}
    tasks["keygen"]["A[0][0]"] = Spread(10, 9, 25)
    graph = scheme.operation("encaps").variants[0]
    worst = Costs(scheme, replace(PROFILE, tasks=tasks), load_target("esp32"), "max").of(graph)
    assert worst == tuple(25 if task.name.startswith("A[") else 10 for task in graph.tasks)
