"""Imports run one way, and no stage names a scheme or a chip."""

import ast
import re

import pytest

from kemgen.graph.catalogue import scheme_names
from kemgen.targets.description import target_names
from tests.support import ROOT

# Each may import only from those before it.
ORDER = (
    *(
        "version",
        "errors",
        "extras",
        "locations",
        "families",
        "scratch",
        "files",
        "records",
        "outputs",
    ),
    *("targets", "asm", "kinds"),
    *("graph", "profile", "schedule", "taskfiles", "plan", "check", "emit", "run"),
    *("verify", "stored", "pipeline", "tune", "energy", "report", "compare"),
    *("cli", "__init__", "__main__"),
)
STAGES = ("graph", "profile", "schedule", "plan", "check", "emit", "run", "stored", "tune")
# These still take a scheme's reference from verify/, and are to get it through the scheme.
EXCEPTIONS = (
    "emit/self_tests.py",
    "run/logs.py",
    "run/survey.py",
)


def sources(part):
    path = ROOT / "kemgen" / part
    return sorted(path.rglob("*.py")) if path.is_dir() else [path.with_suffix(".py")]


def imported_from_above(part, text):
    modules = set()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "a relative import would hide its package"
            modules |= {f"{node.module}.{alias.name}" for alias in node.names}
    parts = {name.split(".")[1] for name in modules if name.startswith("kemgen.")}
    return parts - set(ORDER[: ORDER.index(part) + 1])


def names_in_code(text):
    """Prose may give examples. The host, and wasm as an instruction set, are not chips."""
    known = {*scheme_names(), *target_names()} - {"host", "wasm"}
    strings = (n.value for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Constant))
    words = (re.split(r"[/.]", one.lower()) for one in strings if isinstance(one, str))
    return known.intersection(word for some in words for word in some)


def test_every_part_has_a_place():
    paths = (ROOT / "kemgen").iterdir()
    found = {p.stem for p in paths if p.suffix == ".py" or (p / "__init__.py").exists()}
    assert found == set(ORDER)


@pytest.mark.parametrize("part", ORDER)
def test_imports_run_one_way(part):
    for path in sources(part):
        allowed = {"verify"} if path.as_posix().endswith(EXCEPTIONS) else set()
        assert imported_from_above(part, path.read_text("utf-8")) <= allowed, path


@pytest.mark.parametrize("stage", STAGES)
def test_no_stage_names_a_scheme_or_a_chip(stage):
    for path in sources(stage):
        assert not names_in_code(path.read_text("utf-8")), path


def test_both_checks_can_fail():
    lazy = "def f():\n    from kemgen.emit import api\n    import kemgen.run.build"
    assert imported_from_above("plan", lazy) == {"emit", "run"}
    assert names_in_code('if target.name == "esp32s3" or s == "Saber": pass') == {
        "esp32s3",
        "saber",
    }
