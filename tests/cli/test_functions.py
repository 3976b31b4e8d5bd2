"""bench --function."""

import subprocess
from pathlib import Path

import pytest

from kemgen.locations import cache_folder
from kemgen.run.user_bench import quartiles, unwrapped
from kemgen.targets.toolchain.host import host_compiler
from tests.engines.mbedtls import LEGACY, PSA
from tests.support import ROOT, missing_tool, target_with_compiler

# Call n spins n times as long as the first, in 1,000 bytes of stack.
GROWING = """
#include "step.h"
static int calls = -100;
int prepare(void) { calls = 0; return 0; }
static void work(void)
{
    volatile char room[1000];
    calls++;
    for (int i = 0; i < STEP * calls; i++) room[i & 511] = room[999] = 1;
}
int main(void) { return 1; }
"""
RSA = ("--function", "rsa_keygen", "--setup", "rsa_setup", "--published", "rsa-2048")
RSA += ("--source", ROOT / "examples" / "rsa_keygen.c")


def written(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return name


def timing(text, function="f"):
    return "bench", "--function", function, "--source", written("own.c", text)


def growing():
    written("head ers/step.h", "#define STEP (100 * SCALE)\n")
    options = ("--include", "head ers", "--define", "SCALE=10", "--setup", "prepare")
    return *timing(GROWING, "work"), *options, "--runs", 5


@pytest.mark.parametrize(
    "name",
    ["esp32", *(pytest.param(n, marks=pytest.mark.full) for n in ("rp2040", "atmega2560"))],
)
def test_a_simulator_gives_the_spread_and_the_stack(kemgen, name):
    target_with_compiler(name)
    [row] = kemgen.rows(*growing(), "--target", name)
    assert (row["function"], row["source"], row["runs"]) == ("work", "simulated", 5)
    order = ("min", "lower_quartile", "measured", "upper_quartile", "max")
    assert [row[f"{one}_cycles"] for one in order] == row["samples_cycles"]
    expected = [n * row["min_cycles"] for n in range(1, 6)]
    assert row["samples_cycles"] == pytest.approx(expected, rel=0.03)
    assert 1000 <= row["stack_bytes"] < 1150


def test_the_host_is_the_default_and_links_a_library_afresh(kemgen):
    def library(result):
        written("lib.c", f"int result(void) {{ return {result}; }}")
        subprocess.run([*host_compiler().command, "-c", "lib.c", "-o", "lib.o"], check=True)

    command = *timing("int result(void);\nint f(void) { return result(); }"), "--library", "lib.o"
    library(0)
    assert "f, measured on this host" in kemgen(*command, "--library", "m").stdout
    library(-7)
    assert "f returned -7" in kemgen(*command, "--library", "m", status=1).stderr
    assert kemgen.rows(*command, "--ignore-result")[0]["runs"] == 101


def test_a_long_fails_too_whatever_its_low_bits(kemgen):
    command = timing("long f(void) { return -__LONG_MAX__ - 1; }")
    assert "f returned" in kemgen(*command, status=1).stderr


@pytest.mark.parametrize(
    ("text", "function", "message"),
    [
        ("void work(void) {}", "wrok", "no function wrok in own.c. Did you mean work?"),
        ("void f(int n) {}", "f", "can have no parameters"),
        ("\nvoid f(void) { oops }", "f", "own.c:2:"),
        ("void f(void);", "f", "by --source or --library"),
        ("#include <absent.h>\nvoid f(void) {}", "f", "absent.h was not found"),
    ],
)
def test_code_that_cannot_be_built_is_explained(kemgen, text, function, message):
    assert message in kemgen.refuses(*timing(text, function))


@pytest.mark.parametrize(
    "more",
    [
        ("--function", "f(); g"),
        ("--function", "f\n"),
        ("--setup", ""),
        ("--define", 'A=")'),
        ("--library", "-Wl,x"),
        ("--library", "absent.a"),
        ("--idf-component", "a) b("),
        ("--include", "absent"),
        ("--source", "absent.c"),
        ("--source", "own.h"),
        ("--published", "dsa"),
        ("--target", "wasm"),
        ("768",),
    ],
)
def test_bad_options_are_refused_before_any_build(kemgen, monkeypatch, more):
    monkeypatch.setattr("kemgen.run.user_code.find_toolchain", None)
    assert kemgen.refuses(*timing("void f(void) {}"), *more)


def test_its_options_need_each_other(kemgen):
    assert "--source" in kemgen.refuses("bench", "--function", "f")
    assert "--function" in kemgen.refuses("bench", "--runs", 3)


def test_a_failed_setup_or_a_crash_is_a_failed_check(kemgen):
    command = timing("int s(void) { return 3; }\nvoid f(void) { __builtin_trap(); }")
    assert "s returned 3" in kemgen(*command, "--setup", "s", status=1).stderr
    assert "the firmware died" in kemgen(*command, status=1).stderr


@pytest.mark.parametrize("cycles", [5, 2**32 - 5, 2**32 + 5, 11_000_000_000])
@pytest.mark.parametrize("error_ms", [-10, 10])
def test_a_counter_that_wrapped_is_restored(cycles, error_ms):
    rough = max(0, cycles // 240_000 + error_ms)
    assert unwrapped(cycles % 2**32, rough, 240_000_000) == cycles


def test_quartiles_of_few_runs_stay_within_them():
    assert (quartiles([7]), quartiles([0, 100])) == ((7, 7), (25, 75))


@pytest.mark.full
def test_a_call_may_outlast_the_counter_but_not_the_timeout(kemgen):
    command = timing("#include <unistd.h>\nvoid f(void) { static int n; sleep(n++ ? 0 : 5); }")
    assert kemgen.rows(*command, "--runs", 1)[0]["measured_cycles"] >= 5 * 10**9
    assert "no answer in 1 seconds" in kemgen(*command, "--timeout", 1, status=1).stderr


@pytest.mark.parametrize("version", [LEGACY, pytest.param(PSA, marks=pytest.mark.full)], ids=str)
def test_the_rsa_example_runs_on_the_host(kemgen, version):
    prefix = cache_folder() / str(version)
    if not prefix.is_dir():
        missing_tool(f"Mbed TLS {version.major} is not in {prefix}; .ci/run installs it")
    found = ("--include", prefix / "include", "--library", prefix / f"lib/lib{version.library}.so")
    ours, *theirs = kemgen.rows("bench", *RSA, *found, "--runs", 2)
    assert (ours["source"], len(ours["samples_cycles"])) == ("host", 2)
    assert [row["source"] for row in theirs] == ["published"] * 2


def test_on_a_simulator_the_rsa_example_shows_only_what_was_published(kemgen):
    target_with_compiler("esp32s3")
    result = kemgen("bench", *RSA, "--target", "esp32s3")
    assert "was not measured" in result.stderr
    assert "Published means, not measured here" in result.stdout
    assert "1,396.064" in result.stdout
