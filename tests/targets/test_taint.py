"""The interpreter follows secrets through every instruction, and marks no more than it must."""

import random
import struct

import pytest

from kemgen.targets.simulator.memory import Memory
from kemgen.targets.simulator.processor import Stop
from kemgen.targets.simulator.taint import Taint
from kemgen.targets.simulator.xtensa import XtensaProcessor
from kemgen.targets.toolchain.image import read_image
from tests.targets.test_instructions import CASES, KEPT, MASK, VALUES
from tests.targets.tools import ESP32S3, harness, llvm_program, program, toolchain

SECRET_BITS = [0, 0, 1, 4, 0x1F, 0xFF00, 0x8000, 2**31, MASK]

# Each level keeps its argument in a register across the call, so the first ones are spilled.
RECURSION = """
unsigned deep(unsigned kept, unsigned levels);
static __attribute__((noinline)) unsigned pass(unsigned levels) { return deep(levels, levels) & 1; }
unsigned deep(unsigned kept, unsigned levels) { return levels ? kept ^ pass(levels - 1) : kept; }
void spilled(unsigned *words) { words[2] = deep(words[0], words[1]); }
"""


class Chip:
    """Its functions take the address of three words: x, y and the result."""

    def __init__(self, built):
        self.image = read_image(toolchain(ESP32S3).build(built, library=True))
        self.memory = Memory(self.image)
        self.processor = XtensaProcessor(ESP32S3, self.image, self.memory)
        self.taint = self.processor.follow_secrets()
        self.words = self.image.address("sim_main_stack")

    def run(self, name, x, y, x_secret=0, y_secret=0):
        """The result, its secret bits, what secrets decided, and the cycles."""
        self.memory.write(self.words, struct.pack("<2I", x, y))
        self.taint.mark(self.words, struct.pack("<2I", x_secret, y_secret))
        stack = range(self.words + 16, self.image.address("sim_main_stack_end"))
        thread = self.processor.start(self.image.address(name), [self.words], stack, 0)
        stretch = thread.run(100_000)
        assert stretch.stop is Stop.RETURN
        result = int.from_bytes(self.memory.read(self.words + 8, 4), "little")
        secret = self.taint.secret_bits(range(self.words + 8, self.words + 12))
        leaks = [leak.decides for leak in self.taint.take_leaks()]
        return result, int.from_bytes(secret, "little"), leaks, stretch.cycles


def chip_of(folder, bodies):
    head = f"mov a7, a2; l32i a2, a7, 0; l32i a3, a7, 4; movi a4, {KEPT >> 8}; slli a4, a4, 8"
    functions = {f"f{n}": f"{head}; {body}; s32i a4, a7, 8" for n, body in enumerate(bodies)}
    return Chip(llvm_program(folder, functions))


def test_no_instruction_loses_a_secret(tmp_path):
    """Whatever changes with the secret bits was marked, or else a leak was reported."""
    chip, chosen = chip_of(tmp_path, CASES), random.Random(1)
    for number, body in enumerate(CASES):
        for _ in range(24):
            x, y = chosen.choices(VALUES, k=2)
            x_secret, y_secret = chosen.choices(SECRET_BITS, k=2)
            first, secret, leaks, cycles = chip.run(f"f{number}", x, y, x_secret, y_secret)
            assert x_secret or y_secret or not (secret or leaks), body
            for noise in () if leaks else (0, MASK, chosen.getrandbits(32), x ^ y):
                other = x & ~x_secret | noise & x_secret, y & ~y_secret | ~noise & y_secret
                second, _, _, other_cycles = chip.run(f"f{number}", *other)
                assert (first ^ second) & ~secret == 0 and cycles == other_cycles, (body, x, y)


# All of x is secret, and y is 5.
EXPECTED = {
    "and a4, a2, a3": (5, []),
    "xor a4, a2, a2": (0, []),
    "extui a2, a2, 0, 4; add a4, a2, a3": (0x1F, []),
    "extui a2, a2, 0, 1; ssl a3; sll a4, a2": (0x20, []),
    "ssl a2; sll a4, a3": (MASK, []),
    "movi a4, 6; movnez a4, a3, a2": (3, []),
    "movi a4, 6; movnez a4, a2, a3": (MASK, []),
    "movi a4, 6; moveqz a4, a2, a3": (0, []),
    "s8i a2, a7, 1; s8i a3, a7, 2; l32i a4, a7, 0": (0xFF00_FFFF, []),
    "l16si a4, a7, 0": (MASK, []),
    "slli a2, a2, 1; bbci a2, 0, 1f; nop; 1:": (0, []),
    "beq a2, a3, 1f; nop; 1:": (0, ["a branch"]),
    "extui a2, a2, 0, 2; loopnez a2, 1f; nop; 1:": (0, ["a branch"]),
    "extui a2, a2, 0, 2; wsr a2, lcount; movi a2, 0; wsr a2, lcount": (0, ["a branch"]),
    "extui a2, a2, 0, 1; add a2, a2, a7; l8ui a4, a2, 4": (0xFF, ["an address"]),
    "extui a2, a2, 0, 1; add a2, a2, a7; s8i a3, a2, 4": (0, ["an address"]),
    "quou a4, a2, a3": (MASK, ["a division"]),
}


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return chip_of(tmp_path_factory.mktemp("taint"), EXPECTED)


@pytest.mark.parametrize(("number", "body"), list(enumerate(EXPECTED)))
def test_what_is_secret_and_what_leaks(examples, number, body):
    assert examples.run(f"f{number}", 0x1234_5679, 5, MASK)[1:3] == EXPECTED[body]


def test_a_secret_survives_its_spill(tmp_path):
    chip = Chip(program(tmp_path, RECURSION, flags=("-Og",)))
    assert chip.run("spilled", 0, 40, 0x0FF0)[1:3] == (0x0FF0, [])
    stack = range(chip.words + 16, chip.image.address("sim_main_stack_end"))
    assert b"\xf0\x0f\0\0" in chip.taint.secret_bits(stack)


def test_following_secrets_changes_no_cycle_count(tmp_path):
    built = program(tmp_path, RECURSION, flags=("-Og",))
    plain = harness(built, ESP32S3)
    call = plain.call("spilled", plain.allocate(struct.pack("<3I", 7, 40, 0)))
    assert Chip(built).run("spilled", 7, 40, MASK)[3] == call.cycles


def test_an_engine_passes_on_the_secrets_that_it_has_read():
    taint = Taint(range(100, 116))
    taint.mark(100, b"\0\1\0\0" + b"\xff" * 12)
    accesses = [(range(104, 108), True), (range(100, 104), False), (range(108, 112), True)]
    assert taint.pass_on(accesses, secret=False)
    assert taint.secret_bits(range(104, 112)) == bytes(4) + b"\xff" * 4
