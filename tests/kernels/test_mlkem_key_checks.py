"""kemgen_key_checks.h, and the checks of kemgen_mlkem.h."""

from hashlib import sha3_256
from itertools import product

import pytest

from tests.kernels import model
from tests.kernels.builds import Buffer, blank, poly
from tests.kernels.model import Q


def verdict(build, name, *arguments):
    build.call(name, found := blank(1, 1), *arguments)
    return found.data[0]


def small(random, eta, *first):
    """The NTT of a polynomial that starts with these coefficients."""
    rest = (random.randint(-eta, eta) for _ in range(256 - len(first)))
    return model.ntt([x % Q for x in (*first, *rest)])


def damage(build, rows, eta, misalign=4):
    s_hat = Buffer(b"".join(model.encode(row, 12) for row in rows), misalign)
    return verdict(build, "mlkem_find_damage", s_hat, len(s_hat.data), eta)


def test_blank_and_erased_bytes_are_told_from_any_one_changed_bit(build):
    for byte, place in product((0x00, 0xFF), (None, *range(8))):
        data = bytes(byte ^ (i == place) << i for i in range(8))
        assert verdict(build, "find_blank", Buffer(data, 1), 8) == (place is None)
        assert verdict(build, "find_erased", Buffer(data, 1)) == (data == b"\xff" * 8)
    assert verdict(build, "find_blank", Buffer(b"\0\xff" * 4), 8) == 0


@pytest.mark.parametrize("eta", [2, 3])
def test_the_first_two_coefficients_must_be_within_eta(build, random, eta):
    good = small(random, eta)
    for number, first in enumerate(product((-eta - 1, -eta, eta, eta + 1), repeat=2)):
        rows = [good, small(random, eta, *first)][:: (-1) ** (number // 2)]
        assert damage(build, rows, eta, number % 3) == (max(map(abs, first)) > eta)


@pytest.mark.parametrize("misalign", [4, 1])
def test_q_is_refused_at_every_place_where_the_sums_are_right(build, random, misalign):
    good = small(random, 2)
    for place, value in product((*range(8), 255), (Q - 1, Q, 0xFFF)):
        row, other = list(good), 100 + place % 2
        row[place], row[other] = value, (good[other] + good[place] - value) % Q
        assert damage(build, [row], 2, misalign) == (value >= Q)


def test_the_largest_sums_do_not_overflow(build):
    minus_one_minus_x = [Q - 1] * 256
    assert damage(build, [minus_one_minus_x], 2) == 0
    assert damage(build, [[0xFFF] * 256], 2) == 1


def test_zeroes_show_only_in_a_secret_that_is_otherwise_good(build, random):
    zero, good, uniform = [0] * 256, small(random, 2), random.choices(range(Q), k=256)
    secrets = [zero, zero], [zero, good], [good, zero], [zero, uniform]
    assert [damage(build, rows, 2) for rows in secrets] == [2, 2, 2, 1]


def test_a_secret_of_zeroes_needs_a_small_t_and_the_right_hash(build, random):
    def refused(found, rows, hashed_too=b""):
        ek = b"".join(model.encode(row, 12) for row in rows) + random.randbytes(32)
        h = Buffer(sha3_256(ek + hashed_too).digest(), 1)
        arguments = Buffer(bytes([found])), Buffer(ek, 1), len(ek), h, len(ek) % 136, 2
        return build.call("mlkem_refuse_damage", blank(240), *arguments).result

    good, uniform = small(random, 2), random.choices(range(Q), k=256)
    assert [refused(found, [good, good]) for found in range(3)] == [0, 1, 0]
    assert [refused(found, [good, uniform]) for found in range(3)] == [0, 1, 1]
    assert refused(2, [good, good], b"more") == 1


@pytest.mark.parametrize("eta", [2, 3])
def test_find_large_sees_any_coefficient_in_any_lazy_form(build, random, eta):
    for place, value in product((0, 77, 255), (-eta - 1, -eta, eta, eta + 1, Q // 2)):
        f = [value if i == place else random.randint(-eta, eta) for i in range(256)]
        lazy = [x * model.R % Q + Q * random.randrange(4) for x in f]
        assert verdict(build, "mlkem_find_large", poly(lazy), eta) == (abs(value) > eta)
