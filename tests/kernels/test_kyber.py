"""kemgen_kyber.h and kemgen_kyber_90s.h. The rare long samplings are sought out, or forced."""

import hashlib

import pytest

from tests.kernels import model
from tests.kernels.builds import SIMULATED, Buffer, blank, poly
from tests.kernels.model import N, Q

GIVEN = 504  # the bytes of its 512 that parse can use


def seed_of(random, *, lucky):
    """One for which the given bytes of XOF(rho, 1, 2) are enough, or one for which they are not."""
    while True:
        rho = random.randbytes(32)
        if (len(model.accept(model.aes_ctr(rho, b"\1\2", GIVEN))) >= N) == lucky:
            return rho


def test_g_takes_d_alone(build, random):
    d = Buffer(random.randbytes(32), 1)
    build.call("kyber_g_seed", rho := blank(32, 3), sigma := blank(32), d)
    assert rho.data + sigma.data == hashlib.sha3_512(d.data).digest()


@pytest.mark.parametrize("lucky", [True, False])
def test_the_three_ways_to_sample_agree_with_the_model(build, random, lucky):
    rho = seed_of(random, lucky=lucky)
    stream = model.aes_ctr(rho, b"\1\2", 768)
    expected = model.accept(stream)[:N]

    build.call("kyber_90s_parse", a := blank(2 * N), Buffer(stream[:512]), Buffer(rho, 1), 1, 2)
    assert a.values == expected
    build.call("kyber_90s_sample_ntt", a := blank(2 * N), Buffer(rho, 2), 1, 2)
    assert a.values == expected

    before, b = random.choices(range(3 * Q), k=N), random.choices(range(2**15), k=N)
    total = poly(before, output=True)
    build.call("kyber_90s_sample_multiply_add", total, Buffer(rho), 1, 2, poly(b))
    assert total.values == model.add(before, model.dot(expected, b))


# So many of the 336 candidates fail that one more or less changes what parse must do.
@pytest.mark.parametrize("rejected", [0, 80, 81, 82, 335, 336])
@pytest.mark.parametrize("place", ["host-c", "esp32-assembly"])
@pytest.mark.parametrize("order", [1, -1], ids=["late", "early"])
def test_parse_goes_on_where_the_given_stream_ends(built, random, place, rejected, order):
    rho = random.randbytes(32)
    candidates = random.choices(range(Q), k=336 - rejected) + [Q] * rejected
    given, rest = model.encode(candidates[::order], 12), model.aes_ctr(rho, b"\3\0", 1200)[GIVEN:]
    xof = Buffer(given + rest[:8])
    built(place).call("kyber_90s_parse", a := blank(2 * N), xof, Buffer(rho), 3, 0)
    assert a.values == model.accept(given + rest)[:N]


@pytest.mark.parametrize("place", SIMULATED)
def test_the_rare_case_needs_no_stack_that_a_profile_would_miss(built, place):
    call, rho = built(place).call, Buffer(bytes(32))
    rare = call("kyber_90s_parse", blank(2 * N), Buffer(b"\xff" * 512), rho, 0, 0)
    usual = call("kyber_90s_sample_ntt", blank(2 * N), rho, 0, 0)
    assert rare.stack_bytes <= usual.stack_bytes + 32  # half of the margin that stacks are given
