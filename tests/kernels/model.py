"""The parts of FIPS 203 that the kernels compute, in plain integers."""

import hashlib
import struct

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

N, Q = 256, 3329
R = -(2**32) % Q
BIAS = 4 * Q

ZETAS = [pow(17, int(f"{i:07b}"[::-1], 2), Q) for i in range(128)]
GAMMAS = [17 * zeta * zeta % Q for zeta in ZETAS]


def halves(values):
    return struct.pack(f"<{len(values)}H", *values)


def coefficients(data):
    return list(struct.unpack(f"<{len(data) // 2}H", data))


def reduced(f, factor=1):
    return [x * factor % Q for x in f]


def add(f, g):
    return [x + y for x, y in zip(f, g, strict=True)]


def encode(f, d):
    return sum(x << d * i for i, x in enumerate(f)).to_bytes(len(f) * d // 8, "little")


def decode(data, d):
    number = int.from_bytes(data, "little")
    return [(number >> shift) % 2**d for shift in range(0, 8 * len(data), d)]


def compress(f, d):
    return [((x % Q << d + 1) + Q) // (2 * Q) % 2**d for x in f]


def decompress(f, d):
    return [(2 * Q * y + 2**d) >> d + 1 for y in f]


def accept(data):
    return [x for x in decode(data, 12) if x < Q]


def xof(rho, j, i, blocks):
    return hashlib.shake_128(rho + bytes([j, i])).digest(168 * blocks)


def sample_ntt(rho, j, i):
    return accept(xof(rho, j, i, blocks=5))[:N]


def prf(seed, n, size):
    return hashlib.shake_256(seed + bytes([n])).digest(size)


def cbd(data, eta):
    sums = [field.bit_count() for field in decode(data, eta)]
    return [x - y for x, y in zip(sums[::2], sums[1::2], strict=True)]


def ntt(f):
    f, zetas = list(f), iter(ZETAS[1:])
    for size in (128, 64, 32, 16, 8, 4, 2):
        for start in range(0, N, 2 * size):
            zeta = next(zetas)
            for j in range(start, start + size):
                t = zeta * f[j + size]
                f[j], f[j + size] = (f[j] + t) % Q, (f[j] - t) % Q
    return f


def inverse_ntt(f):
    f, zetas = list(f), reversed(ZETAS)
    for size in (2, 4, 8, 16, 32, 64, 128):
        for start in range(0, N, 2 * size):
            zeta = next(zetas)
            for j in range(start, start + size):
                f[j], f[j + size] = f[j] + f[j + size], zeta * (f[j + size] - f[j]) % Q
    return reduced(f, 3303)


def dot(a, b):
    """The inner product of two vectors of polynomials, with the kernels' factor 1 / R."""
    total = [0] * N
    for i in range(0, len(a), 2):
        total[i % N] += a[i] * b[i] + a[i + 1] * b[i + 1] * GAMMAS[i % N // 2]
        total[i % N + 1] += a[i] * b[i + 1] + a[i + 1] * b[i]
    return reduced(total, pow(R, -1, Q))


def aes_ctr(key, nonce, size, first_block=0):
    counter = nonce.ljust(12, b"\0") + first_block.to_bytes(4, "big")
    return Cipher(algorithms.AES(key), modes.CTR(counter)).encryptor().update(bytes(size))
