"""On AVR a kernel gives what its C gives on the host, in cycles that no secret changes."""

import struct
from functools import cache
from random import Random

import pytest

from tests.kernels.builds import Buffer, Build

Q = 4591
FAMILIES = {
    "keccak": ("keccak_f1600.*",),
    "mlkem": ("mlkem_*", "bytes.c", "sha3.c", "keccak_f1600.*"),
    "f25519": ("f25519*",),
    "sntrup": ("sntrup_[eims]*", "bytes.c"),
}


def numbers(code, count, low, high):
    """Makes the least of them all, the greatest, or random ones."""

    def make(kind, random):
        values = [(low, high, random.randint(low, high))[min(kind, 2)] for _ in range(count)]
        return Buffer(struct.pack(f"<{count}{code}", *values), output=True)

    return make


def octets(count):
    return numbers("B", count, 0, 255)


def halves(count, below):
    return numbers("H", count, 0, below - 1)


def small(kind, random):
    codes = [(0, 2, random.randrange(3))[min(kind, 2)] for _ in range(761)]
    return Buffer(sum(code << 2 * i for i, code in enumerate(codes)).to_bytes(191, "little"))


def step(kind, random):
    factors = ((0, 0), (Q - 1, Q), random.choices(range(Q), k=2))[min(kind, 2)]
    fractions = (((factor << 32) // Q + 1) % 2**32 for factor in factors)
    return Buffer(struct.pack("<3I", *fractions, kind % 2 * 0xFFFFFFFF))


POLY, ANY, PUBLIC = halves(256, 2**15), halves(256, 2**16), halves(256, 2**12)
LIMBS, RQ = numbers("i", 10, -(2**25), 2**25), halves(761, Q)

# Each kernel's arguments, and the most cycles that it may take.
KERNELS = {
    "keccak_f1600": ([octets(200)], 93_100),
    "mlkem_add_cbd2": ([POLY, octets(128)], 8_000),
    "mlkem_add_message": ([POLY, octets(32)], 26_000),
    "mlkem_add_to_product": ([ANY, POLY], 46_000),
    "mlkem_cbd2": ([ANY, octets(128)], 6_000),
    "mlkem_cbd3": ([ANY, octets(192)], 12_000),
    "mlkem_compress1": ([octets(32), ANY], 16_000),
    "mlkem_compress10": ([octets(320), ANY], 18_000),
    "mlkem_decode12_checked": ([ANY, octets(384), 384], 7_000),
    "mlkem_decompress10": ([ANY, octets(320)], 13_000),
    "mlkem_dot2": ([ANY, halves(512, 2**12), halves(512, 2**15)], 43_000),
    "mlkem_encode12": ([octets(384), ANY], 13_000),
    "mlkem_encode12_sum": ([octets(48), ANY, ANY, 32], 12_000),
    "mlkem_inverse_ntt": ([halves(256, 4 * 3329)], 56_000),
    "mlkem_multiply_add": ([POLY, PUBLIC, POLY], 28_000),
    "mlkem_ntt": ([numbers("H", 256, 4 * 3329, 5 * 3329)], 48_000),
    "mlkem_subtract": ([numbers("H", 256, 2**15, 2**16 - 1), POLY], 7_000),
    "f25519_multiply": ([LIMBS, LIMBS, LIMBS], 9_000),
    "f25519_scale_add": ([LIMBS, LIMBS, numbers("i", 10, -(2**24), 2**24)], 3_500),
    "f25519_square": ([LIMBS, LIMBS], 8_500),
    "f25519_store": ([octets(32), numbers("i", 10, -(2**24), 2**24)], 9_000),
    "sntrup_begin_product": ([RQ, RQ, numbers("b", 1521, -2, 2)], 60_000),
    "sntrup_diagonals": ([octets(1521), small], 60_000),
    "sntrup_eliminate": ([RQ, RQ, numbers("B", 768, 0, 8), 126, step], 80_000),
    "sntrup_encode": ([octets(1158), RQ], 300_000),
    "sntrup_series": ([octets(1528), small], 80_000),
    "sntrup_short_from_keys": ([octets(191), octets(3044)], 30_000),
    "sntrup_short_keys": ([octets(3044), octets(3044)], 120_000),
    "sntrup_small_random": ([octets(191), octets(3044)], 300_000),
    "sntrup_sort": ([octets(400), 100], 400_000),
}
# These may leave another residue than the host does, and tests/kernels checks which.
CONGRUENT = {
    "mlkem_ntt",
    "mlkem_inverse_ntt",
    "f25519_multiply",
    "f25519_scale_add",
    "f25519_square",
}
RETURNING = {"mlkem_decode12_checked", "sntrup_eliminate"}


@pytest.fixture(scope="module")
def built(mega, tmp_path_factory):
    return cache(lambda name, family: Build(name, tmp_path_factory.mktemp(name), FAMILIES[family]))


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.full] * (name != "keccak_f1600")) for name in KERNELS],
)
def test_a_kernel_agrees_with_the_host_in_constant_time(built, name):
    makers, most_cycles = KERNELS[name]

    def run(place, kind):
        random = Random(kind)
        arguments = [make(kind, random) if callable(make) else make for make in makers]
        call = built(place, name.partition("_")[0]).call(name, *arguments)
        outputs = [one.data for one in arguments if isinstance(one, Buffer)]
        return call, (outputs, call.result if name in RETURNING else None)

    cycles = set()
    for kind in range(4):
        call, found = run("atmega2560-assembly", kind)
        assert name in CONGRUENT or found == run("host-c", kind)[1]
        cycles.add(call.cycles)
    assert len(cycles) == 1
    assert cycles.pop() <= most_cycles
