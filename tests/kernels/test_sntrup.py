"""sntrup761's kernels against its reference, at the edges that random keys do not reach."""

import struct

import pytest

from graphs.sntrup import reference
from graphs.sntrup.reference import P, Q, W
from tests.kernels.builds import SIMULATED, Buffer, blank

# Of x^761 - x - 1 modulo 3, lowest term first. The other two have degrees 60 and 682.
FACTOR = [-1, -1, 0, -1, -1, -1, 1, -1, 1, -1, 0, -1, 1, 1, 1, 1, -1, 0, 1, 1] + [0] * (P - 20)
ONE = [1] + [0] * (P - 1)


@pytest.fixture
def host(built):
    return built("host-c")


def packed(code, values, output=False):
    return Buffer(struct.pack(f"<{len(values)}{code}", *values), output=output)


def halves(buffer, count=P):
    return list(struct.unpack_from(f"<{count}H", buffer.data))


def small(f):
    return Buffer(reference.encode_small(f))


def smalls(random):
    """Runs of zeroes make the division steps' degrees jump."""
    yield from (ONE, ONE[::-1], [1] * P, [1] * W + [0] * (P - W), [0] * (P - W) + [-1] * W)
    for zeroes in (0, 1, 8, 100):
        yield random.choices((-1, 1, 0), (1, 1, zeroes), k=P)


@pytest.mark.parametrize("count", [0, 1, 2, 3, 33, P])
def test_sorting(build, random, count):
    edges = (0, 1, 2**31 - 1, 2**31, 2**32 - 1)
    values = [random.choice((random.getrandbits(32), random.choice(edges))) for _ in range(count)]
    build.call("sntrup_sort", keys := packed("I", values, output=True), count)
    assert keys.data == packed("I", sorted(values)).data


def eliminated(build, v, r, series, a, b, swap):
    fractions = [(x % Q << 32) // Q + 2 for x in (a, b)]
    buffers = packed("H", v, True), packed("H", r, True), Buffer(bytes(series))
    call = build.call("sntrup_eliminate", *buffers, len(r) // 6, packed("I", [*fractions, swap]))
    new = [(a * x + b * y) % Q for x, y in zip(r, v[1:], strict=True)]
    assert halves(buffers[1], len(r)) == new
    assert halves(buffers[0], len(r)) == (r if swap else v[1:])
    assert call.result == sum(x * s for x, s in zip(new, series, strict=True))
    return call


def test_a_division_step_is_exact_and_takes_one_time(build, random):
    def residues(count):
        return [random.choice((0, 1, Q - 1, random.randrange(Q))) for _ in range(count)]

    calls = [
        eliminated(build, residues(25), residues(24), random.choices(range(9), k=24), a, b, swap)
        for a, b in ((1, Q), (Q - 1, Q - 1), (1, Q - 1), (1234, 77))
        for swap in (0, 2**32 - 1)
    ]
    if build.name in SIMULATED:
        assert len({call.cycles for call in calls}) == 1


def test_inversion_modulo_q(host, random):
    for f in smalls(random):
        host.call("sntrup_series", series := blank(1528), small(f))
        host.call("sntrup_invert", v := blank(1538), blank(1538), series)
        assert reference.product(halves(v), [3 * x for x in f], Q) == ONE


def inverted3(host, g):
    host.call("sntrup_invert3", inverse := blank(191), missing := blank(1), blank(768), small(g))
    codes = int.from_bytes(inverse.data, "little")
    return None if missing.data == b"\1" else [(codes >> 2 * i & 3) - 1 for i in range(P)]


def test_inversion_modulo_3(host, random):
    for g in smalls(random):
        assert reference.product(inverted3(host, g), g, 3) == ONE
        assert inverted3(host, reference.product(g, FACTOR, 3)) is None
    assert inverted3(host, [0] * P) is None


def test_products_by_either_method(host, random):
    cases = [([Q - 1] * P, [s] * P) for s in (-1, 1, 2)]  # a damaged dk may hold a 2
    for a, s in [*cases, (random.choices(range(Q), k=P), random.choices((-1, 0, 1), k=P))]:
        expected, factor = [x % Q for x in reference.product(a, s, Q)], packed("H", a)
        host.call("sntrup_diagonals", diagonals := blank(1521), small(s))
        host.call("sntrup_multiply", out := blank(2 * P), factor, diagonals)
        assert halves(out) == expected

        large, little = ([blank(1024) for _ in range(6)] for _ in range(2))
        host.call("sntrup_y", y := blank(1024))
        host.call("sntrup_begin_product", out := blank(2 * P), factor, diagonals)
        for i in range(6):
            host.call("sntrup_strand", large[i], factor, i)
            host.call("sntrup_small_strand", little[i], diagonals, i)
        for c in reversed(range(6)):
            total = Buffer(bytes(1024), output=True)
            for i in range(6):
                host.call("saber_multiply_add", total, large[i], little[c - i])
            host.call("saber_inverse_ntt", total)
            host.call("sntrup_collect", out, total, c)
            host.call("saber_multiply", large[c], large[c], y)
        assert halves(out) == expected


@pytest.mark.parametrize(("name", "size", "step"), [("", 1158, 1), ("_rounded", 1007, 3)])
def test_any_bytes_decode_and_encode_again(host, random, name, size, step):
    moduli = [-(-Q // step)] * P
    largest = reference.encode([moduli[0] - 1] * P, moduli)
    for data in (
        bytes(size),
        b"\xff" * size,
        largest,
        *(random.randbytes(size) for _ in range(20)),
    ):
        values = reference.decode(data, moduli)
        host.call(f"sntrup_decode{name}", f := blank(2 * P), Buffer(data, misalign=1))
        assert halves(f) == [(step * x - Q // 2) % Q for x in values]
        host.call(f"sntrup_encode{name}", out := blank(size, misalign=1), f)
        assert out.data == reference.encode(values, moduli)


def test_rounding_and_tripling_of_every_residue(host):
    for start in range(0, Q, P):
        values = [(start + i) % Q for i in range(P)]
        host.call("sntrup_encode_rounded", out := blank(1007), packed("H", values, True))
        nearest = [round((x + Q // 2) % Q / 3) for x in values]
        assert out.data == reference.encode(nearest, [1531] * P)
        host.call("sntrup_triple_mod3", f := packed("H", values, True))
        centred = [(3 * x + Q // 2) % Q - Q // 2 for x in values]
        assert halves(f) == [((x + 1) % 3 - 1) % Q for x in centred]


@pytest.mark.parametrize("weight", [0, W - 1, W, W + 1, P])
def test_only_the_right_weight_is_recovered(host, weight):
    r = [0] * (P - weight) + [-1] * weight
    host.call("sntrup_recover", out := blank(191), packed("H", [(x - 300) % Q for x in r]))
    assert out.data == reference.encode_small(r if weight == W else [1] * W + [0] * (P - W))
