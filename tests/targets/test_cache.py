"""Whatever happens to the files in the cache, what comes out of it is what was built."""

import shutil
from pathlib import Path

import pytest

from benchmarks.common import kemgen
from kemgen.targets.cache import cached
from tests.support import ROOT, target_with_compiler


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def become_a_folder(path):
    path.unlink()
    (path / "inner").mkdir(parents=True)


def become_a_file(path):
    shutil.rmtree(path)
    path.touch()


DAMAGES = {
    "truncated": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "emptied": lambda path: path.write_bytes(b""),
    "zeroed": lambda path: path.write_bytes(b"\n" + bytes(path.stat().st_size)),
    "altered": flip_a_bit,
    "removed": Path.unlink,
    "a folder": become_a_folder,
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KEMGEN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def build(key="key"):
    """Checks the product, and returns whether it had to be made."""
    made = []

    def make(path):
        made.append(path)
        path.write_text(f"code of {key}")
        path.chmod(0o755)
        path.with_suffix(".map").write_text("map")

    image = cached("images", key, "image", make)
    assert (image.read_text(), image.with_suffix(".map").read_text()) == (f"code of {key}", "map")
    assert image.stat().st_mode & 0o100
    return bool(made)


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_file_is_made_again_once(cache, damage):
    assert [build(), build()] == [True, False]
    for path in sorted(cache.glob("images/key/*")):
        DAMAGES[damage](path)
        assert [build(), build()] == [True, False], path


def test_so_is_a_product_that_lost_its_mode_or_its_folder_or_is_anothers(cache):
    folder = cache / "images" / "key"
    assert build() and build("other")
    for damage in (
        lambda: (folder / "image").chmod(0o644),
        lambda: shutil.copytree(folder.with_name("other"), folder, dirs_exist_ok=True),
        lambda: become_a_file(folder),
        lambda: become_a_file(folder.parent),
    ):
        damage()
        assert [build(), build()] == [True, False]


@pytest.mark.full
def test_verify_passes_after_every_file_is_truncated(cache, tmp_path):
    target_with_compiler("esp32")
    kemgen(tmp_path, "schedule", ROOT / "examples" / "filter_bank.py")
    kemgen(tmp_path, "verify", "--target", "esp32")
    files = [path for path in cache.rglob("[!.]*") if path.is_file()]
    assert {".o", ".so", ".elf", ".map"} <= {path.suffix for path in files}
    for path in files:
        DAMAGES["truncated"](path)
    kemgen(tmp_path, "verify", "--target", "esp32")
