"""The committed Keccak assembly, run as machine code on the simulated ESP32."""

import hashlib
import struct

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from graphs.symmetric.asm import keccak
from kemgen.errors import ToolError
from kemgen.locations import GRAPHS
from kemgen.targets.description import load_target
from kemgen.targets.harness import Harness
from kemgen.targets.toolchain import Program
from kemgen.targets.toolchain.find import find_toolchain
from tests.support import missing_tool

SOURCE = GRAPHS / "symmetric" / "src" / "xtensa" / "keccak_f1600.S"
GUARD = bytes(range(1, 33))


def model(state):
    """FIPS 202's five steps on whole words."""

    def rotate(word, amount):
        return (word << amount | word >> 64 - amount) % 2**64

    a = dict(zip(keccak.POSITIONS, struct.unpack("<25Q", state), strict=True))
    for constant in keccak.round_constants():
        c = [a[x, 0] ^ a[x, 1] ^ a[x, 2] ^ a[x, 3] ^ a[x, 4] for x in range(5)]
        a = {(x, y): a[x, y] ^ c[x - 1] ^ rotate(c[(x + 1) % 5], 1) for x, y in a}
        b = {(y, (2 * x + 3 * y) % 5): rotate(a[x, y], keccak.rho_offsets()[x, y]) for x, y in a}
        a = {(x, y): b[x, y] ^ ~b[(x + 1) % 5, y] & b[(x + 2) % 5, y] for x, y in a}
        a[0, 0] ^= constant
    return struct.pack("<25Q", *a.values())


@pytest.fixture(scope="module")
def include_dir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("include")
    (folder / "kemgen_arch.h").write_text("#define KEMGEN_ASM_KECCAK_F1600\n")
    return folder


@pytest.fixture(scope="module")
def harness(include_dir):
    target = load_target("esp32")
    try:
        find_toolchain(target)
    except ToolError as error:
        missing_tool(str(error))
    return Harness(target, Program((SOURCE,), include_dirs=(include_dir,)))


def permute(harness, state):
    """Also checks the bytes on both sides. The state is aligned to 4 bytes and no more."""
    address = harness.allocate(GUARD + state + GUARD, misalign=4)
    call = harness.call(keccak.SYMBOL, address + len(GUARD))
    after = harness.read(address, 200 + 2 * len(GUARD))
    assert after.startswith(GUARD) and after.endswith(GUARD)
    return after[len(GUARD) : -len(GUARD)], call


@given(st.binary(max_size=167))
def test_squeezes_what_hashlib_does(harness, message):
    state = bytearray((message + b"\x1f").ljust(200, b"\0"))
    state[167] ^= 0x80
    squeezed = b""
    for _ in range(3):
        state, _ = permute(harness, bytes(state))
        squeezed += state[:168]
    assert squeezed == hashlib.shake_128(message).digest(3 * 168)


@given(st.binary(min_size=200, max_size=200))
@example(b"\xff" * 200)
def test_permutes_any_state_as_the_model_does(harness, state):
    assert permute(harness, state)[0] == model(state)


def test_takes_the_same_few_cycles_and_bytes_for_every_state(harness):
    states = [bytes(200), b"\xff" * 200, hashlib.shake_128().digest(200)]
    calls = [permute(harness, state)[1] for state in states]
    assert len({call.cycles for call in calls}) == 1
    assert calls[0].cycles <= 11_650
    assert calls[0].stack_bytes <= 64
