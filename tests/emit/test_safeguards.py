"""The generators, the self-tests, and the needs that the header states."""

import re
import subprocess
from contextlib import closing
from hashlib import shake_256
from pathlib import Path

import pytest

from kemgen.locations import FIRMWARE
from kemgen.run.build import Build, Component, build_firmware
from kemgen.targets.toolchain import Program
from kemgen.targets.toolchain.find import find_toolchain
from kemgen.targets.toolchain.image import read_image
from kemgen.targets.transports.launch import launch
from tests.support import ROOT, target_with_compiler

HERE = Path(__file__).parent
COMPONENT = Component.at(ROOT / "generated" / "esp32")
ESP_IDF_MAIN_STACK_BYTES = 3584
PORT_STATIC_BYTES = 8  # the guard's spin lock


def built(target, sources, defines=()):
    folders = (COMPONENT.folder / "include", COMPONENT.folder / "src", FIRMWARE / "main")
    program = Program(tuple(sources), folders, defines, ("-fno-strict-aliasing",))
    return find_toolchain(target).build(program)


def host_output(sources):
    program = built(target_with_compiler("host"), [*sources, HERE / "safeguards_test.c"])
    return subprocess.run([program], capture_output=True, text=True).stdout


class Drbg:
    key = bytes(32)

    def seed(self, length):
        self.key = shake_256(self.key + b"\0" + bytes(range(length))).digest(32)

    def draw(self, length):
        drawn = b""
        while len(drawn) < length:
            block = shake_256(self.key + b"\1").digest(64)
            self.key, drawn = block[:32], drawn + block[32:]
        return drawn[:length].hex()


def test_generators_and_self_tests():
    model = Drbg()
    model.seed(32)
    expected = [model.draw(64), model.draw(1)]
    model.seed(103)
    model.seed(256)
    assert host_output(COMPONENT.sources).splitlines() == [*expected, model.draw(100)]


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("keccak_f1600.c", "0x000000008000808B", "0x000000008000808A"),
        ("mlkem768.c", "key, key_bar, 32", "key, key, 32"),
    ],
    ids=["a flipped constant", "no rejection"],
)
def test_the_self_test_finds_damage(tmp_path, name, right, wrong):
    text = (COMPONENT.folder / "src" / name).read_text()
    (tmp_path / name).write_text(text.replace(right, wrong))
    sources = [tmp_path / name if path.name == name else path for path in COMPONENT.sources]
    assert host_output(sources) == "the self-test fails\n"


def test_they_cost_nothing_unless_called():
    image = build_firmware(COMPONENT, target_with_compiler("esp32"), Build(("ml-kem-768",)))
    names = {symbol.name for symbol in read_image(image).symbols}
    assert "kemgen_mlkem768_keygen" in names
    assert not [name for name in names if re.search("kemgen.*(drbg|random|_test)", name)]


@pytest.fixture(scope="module", params=[(), ("KEMGEN_FORCE_C",)], ids=["assembly", "C"])
def found(request):
    target = target_with_compiler("esp32")
    sources = [*COMPONENT.sources, FIRMWARE / "main" / "stack.c", HERE / "needs_test.c"]
    with closing(launch(target, built(target, sources, request.param))) as board:
        return {name: int(value, 16) for name, value in map(str.split, iter(board.receive, "end"))}


def test_the_drbg_leaves_no_secret_on_the_stack(found):
    assert found["residue_1"] == found["residue_2"]


def test_the_header_states_true_needs(found):
    def deepest(*names):
        return max(found[name] for name in names)

    call, extra = found["CALL"], found["EXTRA"]
    assert found["failures"] == 0
    assert call - 64 <= deepest("init", "keygen", "encaps", "decaps") <= call
    assert deepest("self_test", "seed", "keygen_with_drbg") <= call + extra
    assert found["pairwise_with_drbg"] <= call + 2 * extra + found["CT"]
    assert found["pairwise_with_drbg"] < ESP_IDF_MAIN_STACK_BYTES
    if found["ASSEMBLY"]:
        header = (COMPONENT.folder / "include" / "kemgen.h").read_text()
        total = found["context"] + call + PORT_STATIC_BYTES
        assert f"ML-KEM-1024. Alone it needs {total:,} bytes" in header
