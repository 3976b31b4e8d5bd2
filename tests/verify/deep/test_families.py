"""The deep checks on the schemes that are not ML-KEM, with every engine that they can use."""

import json
from contextlib import chdir
from pathlib import Path

import pytest
from click.testing import CliRunner

from kemgen.cli import main
from kemgen.run.build import Component
from kemgen.targets.toolchain import xtensa
from kemgen.targets.toolchain.find import routes
from kemgen.verify.deep import leaks, races
from kemgen.verify.deep.driver import write_driver
from tests.support import target_with_compiler
from tests.verify.deep.components import faults

pytestmark = pytest.mark.full

ENGINES = {"kyber512": None, "kyber512-90s": "aes, sha256, sha512", "lightsaber": "bignum"}


def kemgen(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    target_with_compiler("esp32")
    with chdir(tmp_path_factory.mktemp("families")):
        kemgen("schedule", *ENGINES, "--accelerators", "force", "--strategy", "fork-join")
        return Path("generated/esp32").absolute()


def test_one_of_each_family_passes(folder, monkeypatch):
    """With one compiler, at one level, and one round of races."""
    monkeypatch.setattr(leaks, "LEVELS", ("-O2",))
    monkeypatch.setattr(xtensa, "_CLANGS", ())
    monkeypatch.setattr(races, "_ROUNDS", 1)
    rows = json.loads(kemgen("verify", "--deep", "--json", "--from", folder))["results"]
    for name, engines in ENGINES.items():
        own = {row["suite"]: row for row in rows if row["scheme"] == name}
        ran = {suite for suite, row in own.items() if row["passed"]}
        assert ran >= {"nist-kat", "accumulated, 1,000", "unchecked keys (host)", "wiping (ESP32)"}
        beyond = own.get("Mbed TLS and the engines")
        assert f"({engines})" in beyond["note"] if engines else beyond is None


def test_a_secret_left_in_the_big_number_engine_is_caught(folder, tmp_path):
    source = folder / "src/bignum.c"
    whole = source.read_text()
    zeroing = "    esp_mpi_enable_hardware_hw_op();\n    esp_mpi_disable_hardware_hw_op();\n"
    assert zeroing in whole
    component, names = Component.at(folder), ("lightsaber",)
    subject = leaks.Subject(component, names, write_driver(component, names, tmp_path))
    found = routes(target_with_compiler("esp32"), component.manifest.flags)
    compiler, route = next(pair for pair in found.items() if not isinstance(pair[1], str))
    source.write_text(whole.replace(zeroing, ""))
    try:
        failed = faults(leaks.on_simulator(subject, compiler, route, route.own_level, False))
    finally:
        source.write_text(whole)
    assert list(failed) == ["wiping (ESP32)"]
    assert "the big-number engine" in failed["wiping (ESP32)"]
