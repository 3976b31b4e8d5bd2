"""The kernels' lane forms, in every combination."""

import ctypes
import hashlib
from itertools import product

import pytest

from tests.kernels import model
from tests.kernels.builds import Buffer, blank
from tests.kernels.test_mlkem_sampling import seed_with

pytestmark = pytest.mark.parametrize("build", ["host-c", "wasm-assembly"], indirect=True)


def test_a_pair_of_permutations(build, random):
    states = [random.randbytes(200) for _ in range(2)]
    together, alone = ([Buffer(state, output=True) for state in states] for _ in range(2))
    build.call("keccak_f1600_pair", *together)
    for state in alone:
        build.call("keccak_f1600", state)
    assert [state.data for state in together] == [state.data for state in alone] != states


def jobs(build, random):
    """Each lane form, with its arguments, and what the first of those must become."""
    seed, data = random.randbytes(32), random.randbytes(500)

    def state_after(size):
        build.call("hash_begin", state := blank(200), Buffer(data), size)
        return state.data

    yield "hash_begin", [bytes(200), data, 408], state_after(408)
    yield "hash_more", [state_after(100), 100, data[100:], 20], state_after(120)
    yield "hash_more", [state_after(101), 101, data[101:], 399], state_after(500)
    yield "hash_end", [bytes(32), state_after(135), 135, 6], hashlib.sha3_256(data[:135]).digest()
    for words in (32, 48):
        yield "mlkem_prf", [bytes(4 * words), words, seed, 7], model.prf(seed, 7, 4 * words)
    for rho in (seed_with(255), seed_with(256), seed):
        expected = model.halves(model.sample_ntt(rho, 1, 2))
        yield "mlkem_sample_ntt", [bytes(512), rho, 1, 2], expected


def test_any_two_lane_forms_run_together(build, random):
    place = build.place
    lane_bytes = 200 + 5 * (4 if build.name.startswith("wasm") else ctypes.sizeof(ctypes.c_size_t))
    for pair in product(list(jobs(build, random)), repeat=2):
        lanes, outputs = place.allocate(b"\xa5" * 2 * lane_bytes, 0), []
        for number, (name, arguments, _) in enumerate(pair):
            words = [place.allocate(a + b"?", 4) if isinstance(a, bytes) else a for a in arguments]
            place.call(f"kemgen_{name}_lane", lanes + number * lane_bytes, *words)
            outputs.append(words[0])
        place.call("kemgen_lanes_run", lanes)
        for address, (name, _, expected) in zip(outputs, pair, strict=True):
            assert place.read(address, len(expected) + 1) == expected + b"?", name
