"""The simulators' engines, under the same C that a component holds."""

import hashlib
from array import array
from functools import cache
from pathlib import Path
from random import Random

import pytest

from kemgen.errors import CheckError
from kemgen.targets.description import load_target
from kemgen.targets.simulator.board import SimulatedBoard
from tests.engines.support import WARNINGS, key_stream, product, with_kernels
from tests.targets.test_board import just_over
from tests.targets.tools import PROGRAMS, toolchain

A, B = Random(1).randbytes(256), Random(2).randbytes(256)
GLUE_CYCLES = 400  # at most, for the C around the services
LOCK_CYCLES, ENABLE_CYCLES = 330 + 400, 208


class Run:
    def __init__(self, target, image, scenario, words=48, a=A, b=B, traced=False):
        self.board = board = SimulatedBoard(target, image, limit_cycles=10**7)
        for name, data in {"a": a, "b": b, "words": words.to_bytes(4, "little")}.items():
            board.memory.write(board.image.address(name), data)
        self.trace = board.tasks[0].thread.trace = array("Q") if traced else None
        board.send(scenario)
        self.figures = [int(word, 16) for word in board.receive().split()]

    def result(self, size, core=0):
        return self.board.memory.read(self.board.image.address("results") + 512 * core, size)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    source = Path(__file__).with_name("scenarios.c")
    folder = tmp_path_factory.mktemp("engines")
    program = with_kernels(folder, source, include_dirs=[PROGRAMS], flags=WARNINGS)
    image = cache(lambda name: toolchain(load_target(name)).build(program))
    return lambda chip, *given, **named: Run(load_target(chip), image(chip), *given, **named)


@pytest.mark.parametrize("chip", ["esp32", "esp32p4"])
@pytest.mark.parametrize("words", [0, 8, 64])
@pytest.mark.parametrize(("name", "cycles"), [("sha256", 10_197), ("sha512", 77_803)])
def test_a_hash_costs_the_same_at_any_length(run, chip, words, name, cycles):
    done, digest = run(chip, name, words), hashlib.new(name, A[: 4 * words]).digest()
    assert done.result(len(digest)) == digest
    assert done.figures == just_over(cycles, by=GLUE_CYCLES)


@pytest.mark.parametrize("chip", ["esp32", "esp32c3"])
@pytest.mark.parametrize(("size", "cycles"), [(96, 4_002), (192, 8_005), (384, 16_010)])
def test_aes_costs_in_proportion(run, chip, size, cycles):
    done = run(chip, "aes", size // 4)
    assert done.result(size + 4) == key_stream(size, B[:32], 1, 2, 0x3FE) + bytes(4)
    assert done.figures == just_over(cycles, by=GLUE_CYCLES + size)


def test_a_chip_without_sha512_hashes_in_software(run):
    assert run("esp32c3", "sha512", 8).result(64) == hashlib.sha512(A[:32]).digest()


@pytest.mark.parametrize("chip", ["esp32", "esp32p4"])
@pytest.mark.parametrize(
    ("words", "write", "multiply", "read"), [(48, 1203, 4966, 395), (64, 1604, 8587, 527)]
)
def test_a_product_takes_the_papers_cycles(run, chip, words, write, multiply, read):
    started, waited, collected = run(chip, "product", words).figures
    assert [started] == just_over(330 + ENABLE_CYCLES + write, by=GLUE_CYCLES)
    assert waited == pytest.approx(multiply, abs=30)
    assert [collected] == just_over(read + 400 + LOCK_CYCLES + ENABLE_CYCLES, by=GLUE_CYCLES)


@pytest.mark.parametrize("chip", ["esp32", "esp32p4", "esp32c3"])
@pytest.mark.parametrize("words", [48, 64])
@pytest.mark.parametrize(("a", "b"), [(A, B), (b"\xff" * 256,) * 2, (A, bytes(256))], ids="rfz")
def test_products_are_exact_and_leave_nothing_in_the_engine(run, chip, words, a, b):
    done = run(chip, "product", words, a, b)
    assert done.result(512) == product(a[: 4 * words], b[: 4 * words]).ljust(512, b"\0")
    assert done.board.engines.content == b""


def test_releasing_the_engine_does_not_clear_it(run):
    assert product(A[:192], A[:192]) in run("esp32", "uncleared").board.engines.content


def test_the_core_works_while_the_engine_does(run):
    [alone] = run("esp32", "no work between").figures
    assert run("esp32", "work between").figures == [pytest.approx(alone, abs=30)]


def test_a_busy_core_does_not_slow_the_engine(run):
    assert run("esp32s3", "busy neighbour").figures == [pytest.approx(4966, abs=40)]


@pytest.mark.parametrize(
    ("chip", "shared"), [("esp32", False), ("esp32s3", True), ("esp32p4", True)]
)
def test_aes_waits_for_sha_where_one_lock_covers_both(run, chip, shared):
    done = run(chip, "aes beside sha")
    sha_ended, aes_ended = done.figures
    assert aes_ended > sha_ended + 8005 if shared else aes_ended < 15_000
    assert done.result(64) == hashlib.sha512(A[:192]).digest()
    assert done.result(192, core=1) == key_stream(192, B[:32], 1, 2, 0x3FE)
    assert run(chip, "aes beside sha").figures == done.figures


@pytest.mark.parametrize("chip", ["esp32", "esp32p4"])
def test_a_second_product_waits_for_the_first(run, chip):
    done = run(chip, "two products")
    assert done.figures == [True]
    assert done.result(384) == product(A[:192], B[:192])
    assert done.result(384, core=1) == product(B[:192], B[:192])


@pytest.mark.parametrize("chip", ["esp32", "esp32c3"])
def test_a_trace_shows_lengths_and_not_data(run, chip):
    def trace(*given):
        return run(chip, "untimed", *given, traced=True).trace

    assert trace(64, A, B) == trace(64, bytes(256), b"\xff" * 256) != trace(48, A, B)


@pytest.mark.parametrize(
    ("chip", "scenario", "message"),
    [
        ("esp32", "no lock", "esp_mpi_mul_mpi_hw_op.* does not hold the lock of the bignum engine"),
        ("esp32p4", "release", "esp_mpi_disable_hardware_hw_op.* does not hold the lock"),
        ("esp32", "foreign collect", "'worker': it does not hold the lock"),
        ("esp32", "second start", "already holds the lock"),
        ("esp32", "stale", "must be enabled anew"),
        ("esp32", "idle", "has no job"),
        ("esp32", "read twice", "has no job"),
        ("esp32c3", "too long", "does not fit the engine's 3072 bits"),
        ("esp32", "odd size", "costs for 48 and 64 words, and not for 32"),
        ("esp32c3", "absent", "ESP32-C3 has no sha512 engine"),
        ("esp32", "no key", "has no key"),
    ],
)
def test_misuse_is_explained(run, chip, scenario, message):
    with pytest.raises(CheckError, match=message):
        run(chip, scenario)
