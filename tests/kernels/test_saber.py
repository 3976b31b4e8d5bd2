"""Saber's kernels, and both ways of multiplying against the schoolbook's."""

import hashlib
import struct
from functools import cache

import pytest

from tests.kernels.builds import Buffer, blank
from tests.kernels.inputs import polynomials, strings

N, Q = 256, 7456**2 + 1
FACTOR_BYTES = 192


def poly(values, *, output=False):
    return Buffer(struct.pack(f"<{N}I", *(value % 2**32 for value in values)), output=output)


def signed(buffer):
    return list(struct.unpack(f"<{N}i", buffer.data))


def encoded(values, d):
    return sum(value % 2**d << d * i for i, value in enumerate(values)).to_bytes(32 * d, "little")


def decoded(data, d):
    return [int.from_bytes(data, "little") >> d * i & 2**d - 1 for i in range(N)]


@cache
def schoolbook(a, s):
    return [sum(a[k - i] * s[i] * (1 if i <= k else -1) for i in range(N)) for k in range(N)]


def operands(random, largest):
    """Among them, the pairs whose products are the largest of either sign."""
    public, secret = polynomials(random, 0, 8191), polynomials(random, -largest, largest)
    pairs = [(public[1], secret[0]), (public[1], secret[1]), ([4096] * N, secret[0])]
    pairs += [([4095] * N, secret[0]), *list(zip(public, secret, strict=True))[::3]]
    return [(tuple(a), tuple(s)) for a, s in pairs]


def transformed(build, values):
    build.call("saber_ntt", f := poly(values, output=True))
    assert max(map(abs, signed(f))) < 10 * Q
    return Buffer(f.data)


@pytest.mark.parametrize(("rank", "largest"), [(2, 5), (3, 4), (4, 3)])
def test_the_ntt_gives_the_exact_sum_of_products(build, random, rank, largest):
    for a, s in operands(random, largest):
        a_hat, s_hat = transformed(build, a), transformed(build, s)
        total = Buffer(a_hat.data, output=True)
        build.call("saber_multiply", total, total, s_hat)
        assert max(map(abs, signed(total))) < 2 * Q
        for _ in range(rank - 1):
            build.call("saber_multiply_add", total, a_hat, s_hat)
        build.call("saber_inverse_ntt", total)
        assert signed(total) == [rank * value for value in schoolbook(a, s)]


def test_the_inverse_takes_its_whole_range(build, random):
    for before in polynomials(random, 1 - 8 * Q, 8 * Q - 1):
        build.call("saber_inverse_ntt", wide := poly(before, output=True))
        build.call("saber_inverse_ntt", narrow := poly((x % Q for x in before), output=True))
        assert wide.data == narrow.data
        assert max(map(abs, signed(wide))) <= Q // 2


def split(build, values):
    factors, signs = blank(9 * FACTOR_BYTES), blank(4)
    build.call("kronecker_split", factors, signs, poly(values))
    starts = range(0, len(factors.data), FACTOR_BYTES)
    numbers = [int.from_bytes(factors.data[at : at + FACTOR_BYTES], "little") for at in starts]
    return numbers, Buffer(signs.data)


def test_kronecker_substitution_gives_the_product(build, random):
    for a, s in operands(random, 7):
        (left, a_signs), (right, s_signs) = split(build, a), split(build, s)
        pairs = zip(left, right, strict=True)
        products = Buffer(b"".join((x * y).to_bytes(2 * FACTOR_BYTES, "little") for x, y in pairs))
        build.call("kronecker_join", total := blank(4 * N), products, a_signs, s_signs)
        assert encoded(signed(total), 13) == encoded(schoolbook(a, s), 13)
        build.call("kronecker_join_add", total, products, a_signs, s_signs)
        assert encoded(signed(total), 13) == encoded((2 * x for x in schoolbook(a, s)), 13)


@pytest.mark.parametrize("misalign", [0, 1])
def test_the_xof_in_pieces(build, random, misalign):
    seed, state, output = random.randbytes(32), blank(200), b""
    build.call("saber_xof_begin", state, Buffer(seed, misalign))
    for size in (168, 4, 164, 416, 416):
        build.call("saber_squeeze", out := blank(size, misalign), size, state, len(output) % 168)
        output += out.data
    assert output == hashlib.shake_128(seed).digest(len(output))


def test_hashes(build, random):
    m, h = random.randbytes(32), random.randbytes(32)
    build.call("saber_matrix_seed", seed := blank(32, 1), Buffer(m, 1))
    assert seed.data == hashlib.shake_128(m).digest(32)
    build.call("saber_g", key := blank(32, 1), r := blank(32), Buffer(m, 3), Buffer(h, 2))
    assert key.data + r.data == hashlib.sha3_512(m + h).digest()


@pytest.mark.parametrize("mu", [6, 8, 10])
def test_cbd(build, random, mu):
    for data in (*strings(random, 32 * mu), encoded([2 ** (mu // 2) - 1] * N, mu)):
        build.call(f"saber_cbd{mu}", s := blank(4 * N), Buffer(data))
        halves = (divmod(bits, 2 ** (mu // 2)) for bits in decoded(data, mu))
        assert signed(s) == [low.bit_count() - high.bit_count() for high, low in halves]


@pytest.mark.parametrize("misalign", [0, 1])
def test_decoding_and_rounding(build, random, misalign):
    for d in (10, 13):
        for data in strings(random, 32 * d):
            build.call(f"saber_decode{d}", f := blank(4 * N), Buffer(data, misalign))
            assert signed(f) == decoded(data, d)
    for values in polynomials(random, -Q // 2, Q // 2)[-4:]:
        expected = encoded((value + 4 >> 3 for value in values), 10)
        build.call("saber_round", out := blank(320, misalign), poly(values))
        build.call("saber_round", in_place := poly(values, output=True), in_place)
        assert out.data == in_place.data[:320] == expected


def test_a_secret_is_stored_in_13_bits(build, random):
    values = random.choices(range(-5, 6), k=N)
    build.call("saber_encode_secret", out := blank(416, 1), poly(values))
    assert out.data == encoded(values, 13)
    build.call("saber_decode_secret", s := blank(4 * N), Buffer(out.data, 1))
    assert signed(s) == values


@pytest.mark.parametrize("d", [3, 4, 6])
def test_hiding_and_recovering_a_message(build, random, d):
    v, m = random.choices(range(-Q // 2, Q // 2), k=N), random.randbytes(32)
    hidden = [x + 4 - (bit << 9) >> 10 - d for x, bit in zip(v, decoded(m, 1), strict=True)]
    build.call(f"saber_hide{d}", f := poly(v, output=True), f, Buffer(m, 1))
    assert f.data[: 32 * d] == encoded(hidden, d)

    data, h2 = random.randbytes(32 * d), 2**8 - 2 ** (9 - d) + 4
    build.call(f"saber_recover{d}", out := blank(32, 1), poly(v), Buffer(data, 1))
    pairs = zip(v, decoded(data, d), strict=True)
    assert out.data == encoded((x + h2 - (c << 10 - d) >> 9 for x, c in pairs), 1)
