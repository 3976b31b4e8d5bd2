"""kemgen_sha2.h against hashlib, and kemgen_aes.h against OpenSSL's AES."""

import hashlib

import pytest

from tests.kernels.builds import Buffer, blank
from tests.kernels.inputs import strings
from tests.kernels.model import aes_ctr


@pytest.mark.parametrize(("name", "block"), [("sha256", 64), ("sha512", 128)])
def test_hash(build, random, name, block):
    fits = block - block // 8 - 1  # the most that shares a block with its padding
    for length in (0, 1, 2, 3, 32, fits, fits + 1, block - 1, block, 2 * block + 5):
        for message in (b"\xff" * length, random.randbytes(length)):
            expected = hashlib.new(name, message).digest()
            out = blank(len(expected), random.randrange(4))
            build.call(name, out, Buffer(message, random.randrange(4)), length)
            assert out.data == expected


@pytest.mark.parametrize("last", [0, 32, 56, 64, 100])
def test_sha256_in_steps(build, random, last):
    message = random.randbytes(192 + last)
    build.call("sha256_begin", state := blank(32), Buffer(message[:128], 1), 128)
    build.call("sha256_more", state, Buffer(message[128:192]), 64)
    build.call("sha256_end", out := blank(32, 3), state, 192, Buffer(message[192:]), last)
    assert out.data == hashlib.sha256(message).digest()


# Odd and even ends, and carries into each byte of the counter.
@pytest.mark.parametrize(
    ("first", "blocks"),
    [(0, 0), (0, 1), (0, 12), (1, 1), (29, 6), (255, 2), (0xFFFF, 3), (0x81FFFFFE, 4)],
)
def test_aes_ctr(build, random, first, blocks):
    if first >> 16 and build.name.startswith("atmega"):
        pytest.skip("an unsigned has 16 bits there")
    for misalign, key in enumerate(strings(random, 32)[:4]):
        nonce, out = random.randbytes(2), blank(16 * blocks)
        build.call("aes256_ctr", out, 4 * blocks, Buffer(key, misalign), *nonce, first)
        assert out.data == aes_ctr(key, nonce, 16 * blocks, first)
