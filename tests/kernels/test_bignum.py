"""Products in a build without the engine. tests/engines has those with it."""

import pytest

from tests.engines.support import product
from tests.kernels.builds import Buffer, blank


@pytest.mark.parametrize("name", ["host-c", "rp2040-assembly"])
@pytest.mark.parametrize("words", [48, 64])
def test_collecting_multiplies(built, random, name, words):
    size = 4 * words
    numbers = [bytes(size), b"\xff" * size, random.randbytes(size), random.randbytes(size)]
    for a, b in zip(numbers, [numbers[2], numbers[1], numbers[3], numbers[1]], strict=True):
        out = blank(2 * size)
        built(name).call("bignum_collect", out, Buffer(a), Buffer(b), words)
        assert out.data == product(a, b)
