"""The inner loops of SHA-256 and SHA-512 (FIPS 180-4) for Xtensa.

A rotation is an SRC after an SSAI, which compilers repeat for every one. Here those by one amount
stand together, and a rotation of 64 bits is two SRCs.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from kemgen.asm.code import Block, Cell, Machine, Value
from kemgen.asm.xtensa import XtensaBuilder, repeat_until_equal, word

Wide = Sequence[Value]  # the high half, then the low half

_END = Cell(None, 0)  # where the running loop's first pointer stops
_STATE = Cell(None, 4)


class _Sum(NamedTuple):
    """As in sha512.c, but `top` starts with the 15 that its carry needs."""

    high: Value
    low: Value
    top: Value


class _Words(XtensaBuilder):
    def add(self, first: Value, *others: Value, name: str = "") -> Value:
        return reduce(lambda left, right: self.binary("add", left, right, name), others, first)

    def shift(self, x: Value, amount: int) -> Value:
        if amount < 16:
            return self.compute(f"srli {{result}}, {{0}}, {amount}", x)
        return self.compute(f"extui {{result}}, {{0}}, {amount}, {32 - amount}", x)

    def rotate(self, x: Value, amount: int) -> Value:
        return self.funnel_shift(x, x, amount)

    def choose(self, x: Value, y: Value, z: Value) -> Value:
        return self.xor(z, self.binary("and", x, self.xor(y, z)), name="Ch")

    def majority(self, y: Value, x_y: Value, y_z: Value) -> Value:
        """Compute Maj from the middle word and its XORs with the other two."""
        return self.xor(y, self.binary("and", x_y, y_z), name="Maj")

    def set_end(self, pointer: Value, words: int) -> None:
        self.store(self.add_immediate(pointer, 4 * words, "end"), _END)

    def until_end(self, pointers: Sequence[Value], words: int, carried: Sequence[Value]) -> Block:
        """Closes a loop, which moves each pointer on by that many words."""
        for pointer in pointers:
            self.advance(pointer, 4 * words)
        return self.finish(carried, repeat_until_equal(pointers[0], self.load(_END, "end")))


class _Sha256(_Words):
    def small_sigmas(self, xs: Sequence[Value], i: int, j: int, shift: int) -> list[Value]:
        sums = [self.xor(self.shift(x, shift), self.rotate(x, i)) for x in xs]
        return [self.xor(s, self.rotate(x, j), name="sigma") for s, x in zip(sums, xs, strict=True)]

    def schedule(self, w: Value, count: int) -> None:
        """Extend the message from word 16 on, two at a time, as neighbours are independent."""

        def at(t: int) -> Value:
            return self.load(word(w, t), f"W[t{t - 16:+}]")

        sigmas = self.small_sigmas([at(t + 1) for t in range(count)], 7, 18, 3)
        sums = [self.add(s, at(t), at(t + 9)) for t, s in enumerate(sigmas)]
        for t in range(0, count, 2):
            amounts = (19, 17) if t % 4 else (17, 19)
            for u, s in enumerate(self.small_sigmas([at(t + 14), at(t + 15)], *amounts, 10), t):
                self.store(self.add(sums[u], s, name=f"W[t+{u}]"), word(w, u + 16))

    def big_sigmas(self, a: Value, e: Value, *, backwards: bool) -> tuple[Value, Value]:
        """Sigma 0 has rotations by 2, 13 and 22, and Sigma 1 by 6, 11 and 25. Nested, both have one
        by 11. Every other round goes `backwards`, and starts with the amount that is set."""
        of_e = self.rotate(e, 6) if backwards else None
        inner_e = self.xor(e, self.rotate(e, 14))
        inner_a = self.xor(a, self.rotate(a, 9))
        inner_e, inner_a = self.rotate(inner_e, 11), self.rotate(inner_a, 11)
        sigma_0 = self.rotate(self.xor(a, inner_a), 2)
        return sigma_0, self.xor(inner_e, of_e or self.rotate(e, 6), name="Sigma 1")

    def rounds(self, variables: Sequence[Value], w: Value, k: Value) -> list[Value]:
        """Emit eight rounds, after which each working variable is back in its own register."""
        a, b, c, d, e, f, g, h = variables
        b_c = self.xor(b, c)
        for t in range(8):
            self.section = f"Round 8 i + {t}"
            t1 = self.add(h, self.load(word(w, t), "W"))
            t1 = self.add(self.add(t1, self.load(word(k, t), "K")), self.choose(e, f, g))
            sigma_0, sigma_1 = self.big_sigmas(a, e, backwards=t % 2 == 1)
            t1 = self.add(t1, sigma_1, name="T1")
            new_e, new_a, a_b = self.add(d, t1, name="e"), self.add(t1, sigma_0), self.xor(a, b)
            new_a = self.add(new_a, self.majority(b, a_b, b_c), name="a")
            a, b, c, d, e, f, g, h, b_c = new_a, a, b, c, new_e, e, f, g, a_b
        return [a, b, c, d, e, f, g, h]


def sha256_rounds(machine: Machine) -> list[Block]:
    """void kemgen_sha256_rounds(uint32_t state[8], uint32_t w[64], const uint32_t k[64]);

    SHA-256's message schedule and 64 rounds. No branch or address depends on the data.
    """
    state, w, k = Value("state"), Value("w"), Value("k")

    def block(name: str, *inputs: Value) -> _Sha256:
        code = _Sha256(machine, f"sha256_{name}", inputs)
        code.keep(w, k)
        return code

    enter = block("enter", state, w, k)
    enter.store(state, _STATE)
    enter.set_end(w, 48)
    schedule = block("schedule", w, k)
    schedule.schedule(w, 4)

    load = block("load", w, k)
    load.set_end(w, 16)
    load.advance(w, -4 * 48)
    before = [load.load(word(load.load(_STATE, "state"), i), x) for i, x in enumerate("abcdefgh")]
    loop = block("eight_rounds", w, k, *before)
    after = loop.rounds(before, w, k)

    leave = block("leave", w, k, *after)
    for i, value in enumerate(after):
        cell = word(leave.load(_STATE, "state"), i)
        leave.store(leave.add(leave.load(cell, ""), value), cell)
    return [
        enter.finish([w, k]),
        schedule.until_end([w], 4, [w, k]),
        load.finish([w, k, *before]),
        loop.until_end([w, k], 8, [w, k, *after]),
        leave.finish([]),
    ]


class _Sha512(_Words):
    def get(self, base: Value, place: int, name: str) -> Wide:
        return [self.load(word(base, 2 * place + half), name) for half in range(2)]

    def plus(self, s: _Sum | None, x: Wide) -> _Sum:
        high, low = x
        if s is None:
            return _Sum(high, low, self.add_immediate(self.shift(low, 4), 15))
        return _Sum(
            self.add(s.high, high), self.add(s.low, low), self.add(s.top, self.shift(low, 4))
        )

    def put(self, base: Value, place: int, s: _Sum) -> None:
        carry = self.shift(self.binary("sub", s.top, self.shift(s.low, 4)), 28)
        self.store(s.low, word(base, 2 * place + 1))
        self.store(self.add(s.high, carry), word(base, 2 * place))

    def sigma(self, x: Wide, rotations: Sequence[int], shift: int = 0) -> Wide:
        high, low = x
        total = [self.shift(high, shift), self.funnel_shift(high, low, shift)] if shift else []
        for amount in rotations:
            upper, lower = (high, low) if amount < 32 else (low, high)
            turned = [
                self.funnel_shift(*pair, amount % 32) for pair in ((lower, upper), (upper, lower))
            ]
            total = list(map(self.xor, total, turned)) if total else turned
        return total

    def schedule(self, w: Value) -> None:
        s = self.plus(None, self.sigma(self.get(w, 1, "W[t-15]"), (1, 8), 7))
        s = self.plus(s, self.sigma(self.get(w, 14, "W[t-2]"), (19, 61), 6))
        s = self.plus(s, self.get(w, 9, "W[t-7]"))
        self.put(w, 16, self.plus(s, self.get(w, 0, "W[t-16]")))

    def round(self, v: Value, k: Value) -> None:
        def at(name: str) -> Wide:
            return self.get(v, "hgfedcbaW".index(name), name)

        t = self.plus(None, self.sigma(at("e"), (14, 18, 41)))
        t = self.plus(t, list(map(self.choose, at("e"), at("f"), at("g"))))
        t = self.plus(self.plus(t, at("h")), at("W"))
        t = self.plus(t, self.get(k, 0, "K"))
        self.put(v, 4, self.plus(t, at("d")))
        t = self.plus(t, self.sigma(at("a"), (28, 34, 39)))
        halves = zip(at("a"), at("b"), at("c"), strict=True)
        t = self.plus(t, [self.majority(b, self.xor(a, b), self.xor(b, c)) for a, b, c in halves])
        self.put(v, 8, t)


def sha512_rounds(machine: Machine) -> list[Block]:
    """void kemgen_sha512_rounds(uint32_t v[176], const uint32_t k[160]);

    SHA-512's message schedule and 80 rounds, on the array that sha512.c describes. No branch or
    address depends on the data: a sum's carries are found by adding up its low halves / 16 too.
    """
    v, k = Value("v"), Value("k")
    enter, schedule, rewind, loop = blocks = [
        _Sha512(machine, f"sha512_{name}", (v, k))
        for name in ("enter", "schedule", "rewind", "round")
    ]
    for code in blocks:
        code.keep(v, k)
    enter.advance(v, 8 * 8)
    enter.set_end(v, 2 * 64)
    schedule.schedule(v)
    rewind.advance(v, -8 * (8 + 64))
    rewind.set_end(v, 2 * 80)
    loop.round(v, k)
    return [
        enter.finish([v, k]),
        schedule.until_end([v], 2, [v, k]),
        rewind.finish([v, k]),
        loop.until_end([v, k], 2, [v, k]),
    ]
