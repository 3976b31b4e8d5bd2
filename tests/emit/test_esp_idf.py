"""generated/esp32 as ESP-IDF's tools and flags meet it."""

import shutil
import subprocess
import sys
import tarfile
from itertools import product
from pathlib import Path

import pytest

from kemgen.targets.toolchain import Program, lx106, stand_ins
from kemgen.targets.toolchain.host import host_compiler
from tests.emit.test_component import GENERATED, tool

SWITCHES = ("MLKEM512", "MLKEM768", "MLKEM1024", "FORCE_C", "IRAM")
WARNINGS = ["-Wall", "-Wextra", "-Werror", "-Wundef", "-Wshadow", "-Wstrict-prototypes"]
COMPILERS = {
    "gcc": [lx106.COMPILER, *lx106.COMPILE_OPTIONS],
    "clang": [
        *("clang-22", "--target=xtensa", "-ffreestanding"),
        *("-Xclang", "-target-feature", "-Xclang", "+windowed"),
        *("-Xclang", "-target-feature", "-Xclang", "+prid"),
    ],
}


def configured(folder, **values):
    """The header that menuconfig would write, with these settings and defaults for the rest."""
    from esp_kconfiglib import Kconfig

    menu = Kconfig(str(GENERATED / "Kconfig"))
    for name, value in values.items():
        assert menu.syms[f"KEMGEN_{name}"].set_value(value)
    menu.write_autoconf(str(folder / "menu.h"))
    assert not menu.warnings
    return folder / "menu.h"


def esp_idf_options(header, cores=2):
    return [
        *("-O2", "-fno-jump-tables", "-fno-builtin-memcpy", "-fno-builtin-memset", *WARNINGS),
        *("-DESP_PLATFORM", f"-DCONFIG_FREERTOS_NUMBER_OF_CORES={cores}", "-include", header),
        *(f"-I{GENERATED / 'include'}", "-idirafter", stand_ins.FOLDER / "include"),
    ]


def assert_no_warning(folder, compiler, dialect, cores, switches):
    name, *own = COMPILERS[compiler]
    header = configured(folder, **dict(zip(SWITCHES, switches, strict=False)))
    command = [tool(name), *own, f"-std={dialect}", *esp_idf_options(header, cores), "-S"]
    done = subprocess.run([*command, *GENERATED.glob("src/*.c")], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize(
    "case",
    [
        ("gcc", "gnu17", 2, "yyynn"),
        ("gcc", "gnu2x", 1, "nnnyy"),
        ("clang", "gnu17", 2, "nnnnn"),
        ("clang", "gnu2x", 1, "yyyyy"),
    ],
    ids=str,
)
def test_no_warning(tmp_path, case):
    assert_no_warning(tmp_path, *case)


@pytest.mark.full
@pytest.mark.parametrize("dialect", ["gnu17", "gnu2x"])
@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("cores", [1, 2])
def test_no_warning_in_any_configuration(tmp_path, compiler, dialect, cores):
    for switches in product("ny", repeat=len(SWITCHES) - 1):  # no C reads the last
        assert_no_warning(tmp_path, compiler, dialect, cores, switches)


def test_menuconfig_reaches_the_header(tmp_path):
    header = configured(tmp_path, MLKEM1024="n", WORKER_CORE="1", WORKER_PRIORITY="9")
    assert "IRAM" not in header.read_text()
    source = '#include "kemgen.h"\nKEMGEN_WITH_MLKEM768 KEMGEN_WITH_MLKEM1024 KEMGEN_CONFIG_DEFAULT'
    command = [tool("cc"), *esp_idf_options(header), "-E", "-P", "-xc", "-"]
    last = subprocess.check_output(command, input=source, text=True).splitlines()[-1]
    assert last.startswith("1 0 {")
    assert last.endswith(", 1, 9}")


def test_the_example_compiles(tmp_path):
    example = GENERATED / "examples" / "round_trip" / "main" / "main.c"
    command = [tool("cc"), *esp_idf_options(configured(tmp_path)), "-c", example]
    subprocess.run(command, cwd=tmp_path, check=True)


def test_the_component_manager_packs_every_file(tmp_path):
    folder = shutil.copytree(GENERATED, tmp_path / "kemgen")
    pack = [sys.executable, "-m", "idf_component_manager", "component", "pack", "--name", "kemgen"]
    subprocess.run([*pack, "--dest-dir", tmp_path / "dist"], cwd=folder, check=True)
    with tarfile.open(next(tmp_path.glob("dist/*.tgz"))) as archive:
        packed = {Path(member.name) for member in archive if member.isfile()}
    assert packed >= {path.relative_to(GENERATED) for path in GENERATED.rglob("*.*")}


def test_it_links_from_cpp_beside_common_names(tmp_path):
    sources = Program(tuple(GENERATED.glob("src/*.c")), (GENERATED / "include",))
    objects = host_compiler().compile(sources, ["-fno-strict-aliasing"])
    application = Path(__file__).with_name("neighbour.cpp")
    command = [tool("c++"), "-Wall", "-Wextra", "-Wpedantic", "-Werror", application, *objects]
    subprocess.run([*command, f"-I{GENERATED / 'include'}", "-pthread"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"]).returncode == 0
