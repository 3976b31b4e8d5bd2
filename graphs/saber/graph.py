"""Saber, to be read beside its round 3 specification. It is not a standard.

The matrix is one run of SHAKE128, so it is generated just in time: each entry is squeezed,
multiplied and forgotten before the next. A schedule with RAM to spare lets the hash run ahead.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial

from kemgen import Graph
from kemgen.graph import key_checks
from kemgen.graph.library import STATE_WORDS, compare, copy, select
from kemgen.graph.model import Scheme, Slice, identifier

from ..common.kem import DECAPS_SUMMARY, not_a_standard, operation
from ..common.key_forms import with_key_forms
from ..ml_kem.symmetric import SHA3, in_blocks
from . import kernels
from .products import Kronecker, Multiplier, Ntt, polynomial

EPSILON_Q, EPSILON_P = 13, 10
Q_BYTES, P_BYTES = 32 * EPSILON_Q, 32 * EPSILON_P  # of a polynomial
# These bytes of s hold 39 coefficients, which are all 0 or all -1 in under one key in 2^64.
CHECKED_BYTES = 64


@dataclass(frozen=True)
class Parameters:
    rank: int
    mu: int
    epsilon_t: int

    @property
    def ek_bytes(self) -> int:
        return P_BYTES * self.rank + 32

    @property
    def dk_bytes(self) -> int:
        return Q_BYTES * self.rank + self.ek_bytes + 64

    @property
    def ct_bytes(self) -> int:
        return P_BYTES * self.rank + 32 * self.epsilon_t

    def split_ek(self, ek: Slice) -> tuple[list[Slice], Slice]:
        """The rows of b, and the matrix's seed."""
        return ek[:-32].split(self.rank), ek[-32:]

    def split_dk(self, dk: Slice) -> tuple[list[Slice], Slice, Slice, Slice]:
        """The rows of s, ek, its hash, and z."""
        end = Q_BYTES * self.rank
        return dk[:end].split(self.rank), dk[end:-64], dk[-64:-32], dk[-32:]

    def split_ct(self, c: Slice) -> list[Slice]:
        """The rows of b', and then c_m."""
        end = P_BYTES * self.rank
        return [*c[:end].split(self.rank), c[end:]]


class Variant(Enum):
    NTT = "ntt"
    RECOMPUTED = "recomputed"  # s' is kept as bytes, and transformed again for each product
    KRONECKER = "kronecker"

    def multiplier(self, g: Graph) -> Multiplier:
        return Kronecker(g) if self is Variant.KRONECKER else Ntt(g)


class Xof:
    """SHAKE128 of a seed, with a task for each piece that is taken."""

    def __init__(self, g: Graph, name: str, seed: Slice, stage: str, *, secret: bool) -> None:
        self._g, self._stage, self._secret, self._taken = g, stage, secret, 0
        self._state = g.buffer(identifier(f"xof {name}"), STATE_WORDS, "uint32_t", secret=secret)
        g.task(f"XOF {name}", kernels.xof_begin, self._state, seed, stage=stage)

    def take(self, name: str, size: int) -> Slice:
        out = self._g.buffer(identifier(f"{name} bytes"), size, secret=self._secret)
        arguments = out, self._state, self._taken % kernels.XOF_RATE
        self._g.task(f"XOF {name}", kernels.squeeze, *arguments, stage=self._stage)
        self._taken += size
        return out


def public_operand(g: Graph, sums: Multiplier, name: str, encoded: Slice) -> Slice:
    f = polynomial(g, name, secret=False)
    g.task(name, kernels.decode[len(encoded) // 32], f, encoded)
    return sums.operand(name, f)


def sampled(g: Graph, name: str, bits: Slice) -> Slice:
    s = polynomial(g, name)
    g.task(f"CBD {name}", kernels.cbd[len(bits) // 32], s, bits)
    return s


def keygen(p: Parameters, variant: Variant) -> Graph:
    """b = A^T s. The matrix comes by rows, so every sum is open at once, and s[i] is used up."""
    g = Graph("keygen", variant.value)
    ek = g.output("ek", p.ek_bytes, secret=False)
    dk = g.output("dk", p.dk_bytes)
    for_matrix, for_secret, z = g.random("seed", 96).split(3)
    b_bytes, matrix_seed = p.split_ek(ek)
    s_bytes, dk_ek, dk_h, dk_z = p.split_dk(dk)
    sums = variant.multiplier(g)

    g.task("matrix seed", kernels.matrix_seed, matrix_seed, for_matrix)
    g.task("copy z", copy, dk_z, z)
    matrix = Xof(g, "A", matrix_seed, "gen_matrix", secret=False)
    secret = Xof(g, "s", for_secret, "gen_secret", secret=True)
    for i in range(p.rank):
        s = sampled(g, f"s[{i}]", secret.take(f"s[{i}]", 32 * p.mu))
        g.task(f"encode s[{i}]", kernels.encode_secret, s_bytes[i], s)
        s = sums.operand(f"s[{i}]", s)
        for j in range(p.rank):
            name = f"A[{i}][{j}]"
            sums.add(f"b[{j}]", i, public_operand(g, sums, name, matrix.take(name, Q_BYTES)), s)
            if i == p.rank - 1:
                g.task(f"round b[{j}]", kernels.round_off, b_bytes[j], sums.finish(f"b[{j}]"))

    SHA3.h(g, "H", dk_h, [*b_bytes[:-1], ek[-P_BYTES - 32 :]])
    g.task("copy ek", copy, dk_ek, ek)
    return g


def secret_vector(
    g: Graph, p: Parameters, variant: Variant, sums: Multiplier, r: Slice
) -> Callable[[int, str], Slice]:
    """s', as a function that gives element j for the sum named."""
    xof = Xof(g, "s'", r, "gen_secret", secret=True)

    def made(name: str, bits: Slice) -> Slice:
        return sums.operand(name, sampled(g, name, bits))

    names = [f"s_prime[{j}]" for j in range(p.rank)]
    if variant is Variant.RECOMPUTED:
        bits = [xof.take(name, 32 * p.mu) for name in names]
        return lambda j, total: made(f"{names[j]} for {total}", bits[j])
    kept = [made(name, xof.take(name, 32 * p.mu)) for name in names]
    return lambda j, _total: kept[j]


def encrypt(
    g: Graph, p: Parameters, variant: Variant, ek: Slice, m: Slice, r: Slice, ct: Slice | None
) -> Iterator[tuple[str, Slice]]:
    """Each part of the ciphertext, with its name: in `ct`, or else over its own polynomial."""
    b_bytes, matrix_seed = p.split_ek(ek)
    sums = variant.multiplier(g)
    s = secret_vector(g, p, variant, sums, r)
    matrix = Xof(g, "A", matrix_seed, "gen_matrix", secret=False)

    def place(number: int, f: Slice, size: int) -> Slice:
        return f.as_bytes()[:size] if ct is None else p.split_ct(ct)[number]

    for i in range(p.rank):
        total = f"b_prime[{i}]"
        for j in range(p.rank):
            name = f"A[{i}][{j}]"
            entry = public_operand(g, sums, name, matrix.take(name, Q_BYTES))
            sums.add(total, j, entry, s(j, total))
        b = sums.finish(total)
        g.task(f"round {total}", kernels.round_off, out := place(i, b, P_BYTES), b)
        yield total, out

    for j, row in enumerate(b_bytes):
        sums.add("v_prime", j, public_operand(g, sums, f"b[{j}]", row), s(j, "v_prime"))
    v = sums.finish("v_prime")
    g.task("c_m", kernels.hide[p.epsilon_t], out := place(p.rank, v, 32 * p.epsilon_t), v, m)
    yield "c_m", out


def decrypt(g: Graph, p: Parameters, variant: Variant, s_bytes: list[Slice], c: Slice) -> Slice:
    *b_bytes, c_m = p.split_ct(c)
    sums = variant.multiplier(g)
    for j, (encoded, row) in enumerate(zip(s_bytes, b_bytes, strict=True)):
        s = polynomial(g, f"s[{j}]")
        g.task(f"s[{j}]", kernels.decode_secret, s, encoded)
        s = sums.operand(f"s[{j}]", s)
        sums.add("v", j, public_operand(g, sums, f"ct[{j}]", row), s)
    m = g.buffer("m", 32)
    g.task("m'", kernels.recover[p.epsilon_t], m, sums.finish("v"), c_m)
    return m


def encaps(p: Parameters, variant: Variant) -> Graph:
    g = Graph("encaps", variant.value)
    c = g.output("ct", p.ct_bytes, secret=False)
    shared = g.output("ss", 32)
    ek = g.input("ek", p.ek_bytes, secret=False, untrusted=True, key=True)
    random = g.random("m", 32)

    m, h = g.buffer("message", 32), g.buffer("h", 32, secret=False)
    key, r = g.buffer("key", 32), g.buffer("r", 32)
    SHA3.h(g, "H(m)", m, [random])
    SHA3.h(g, "H", h, in_blocks(ek))
    g.task("G", kernels.g, key, r, m, h)
    parts = [part for _, part in encrypt(g, p, variant, ek, m, r, c)]
    hc = g.buffer("hc", 32)  # public, but wiped, so that nothing left behind depends on m
    SHA3.h(g, "H(c)", hc, parts)
    SHA3.h(g, "KDF", shared, [key, hc])
    return g


def decaps(p: Parameters, variant: Variant) -> Graph:
    g = Graph("decaps", variant.value)
    shared = g.output("ss", 32)
    c = g.input("ct", p.ct_bytes, secret=False, untrusted=True)
    public = {"ek": slice(Q_BYTES * p.rank, -64), "H(ek)": slice(-64, -32)}
    s_bytes, ek, h, z = p.split_dk(g.input("dk", p.dk_bytes, key=True, public=public))
    key_checks.refuse_blank_secret(g, s_bytes[0][:CHECKED_BYTES])
    key_checks.refuse_blank_hash(g, h)
    key_checks.refuse_erased_end(g, z)

    m = decrypt(g, p, variant, s_bytes, c)
    key, r = g.buffer("key", 32), g.buffer("r", 32)
    g.task("G", kernels.g, key, r, m, h)
    differences = g.buffer("differences", p.rank + 1, "uint32_t")
    parts = encrypt(g, p, variant, ek, m, r, None)
    for (name, part), given, difference in zip(parts, p.split_ct(c), differences, strict=True):
        g.task(f"compare {name}", compare, difference, part, given)
    chosen = g.buffer("chosen", 32)
    g.task("implicit rejection", select, chosen, key, z, differences)
    hc = g.buffer("hc", 32, secret=False)
    SHA3.h(g, "H(c)", hc, in_blocks(c))
    SHA3.h(g, "KDF", shared, [chosen, hc])
    return g


def scheme(title: str, p: Parameters) -> Scheme:
    keygens = (keygen(p, variant) for variant in Variant if variant is not Variant.RECOMPUTED)
    operations = (
        replace(
            operation(keygens, "Makes a key pair. Publish ek, and keep dk secret."),
            derand_note="It is the seeds of A and s, then z, and as secret as dk.",
        ),
        operation((encaps(p, v) for v in Variant), "Makes a shared secret and its ciphertext."),
        operation((decaps(p, v) for v in Variant), DECAPS_SUMMARY),
    )
    sizes = {"ek": p.ek_bytes, "dk": p.dk_bytes, "ct": p.ct_bytes, "ss": 32, "seed": 96}
    return with_key_forms(
        Scheme(title.lower(), title, operations, sizes, caveat=not_a_standard(title))
    )


SCHEMES = {
    title.lower(): partial(scheme, title, parameters)
    for title, parameters in {
        "LightSaber": Parameters(rank=2, mu=10, epsilon_t=3),
        "Saber": Parameters(rank=3, mu=8, epsilon_t=4),
        "FireSaber": Parameters(rank=4, mu=6, epsilon_t=6),
    }.items()
}
