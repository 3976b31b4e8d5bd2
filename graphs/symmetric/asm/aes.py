"""The inner loops of bitsliced AES for Xtensa. aes.c describes the planes, and has the C twins."""

from collections.abc import Sequence

from kemgen.asm.code import CONTROL, Block, Cell, Instruction, Machine, Value
from kemgen.asm.xtensa import XtensaBuilder, word

PLANES = 8
ROUNDS = 14
REDUCING_PLANES = (0, 1, 3, 4)  # those that doubling adds the highest plane to

# Planes that are rotated together, and so share each SSAI. More would not fit the registers. The
# highest is needed by others, so it is first.
GROUPS = ((7, 0, 1), (2, 3, 4), (5, 6))

# By how many columns a byte moves: the bits that stay in their byte.
LITERALS = {f".Laes_near{n}": f"0x{(0xFF >> 2 * n) * 0x01010101:08x}" for n in (1, 2, 3)}

# The circuit of Boyar and Peralta (SEA 2010) as Calik shortened it, without its constant. x0 and s0
# are the highest bits. In this order, 13 registers need 28 loads and stores.
SBOX = """
    y14 = x3 ^ x5, y13 = x0 ^ x6, t0 = x1 ^ x2, y12 = y13 ^ y14, t1 = x4 ^ y12,
    y15 = t1 ^ x5, y10 = y15 ^ t0, y9 = x0 ^ x3, y1 = t0 ^ x7, t2 = y12 & y15,
    y4 = y1 ^ x3, t5 = y4 & x7, y5 = y1 ^ x6, y20 = t1 ^ x1, t6 = t5 ^ t2,
    y8 = x0 ^ x5, y3 = y5 ^ y8, y6 = y15 ^ x7, t3 = y3 & y6, t4 = t3 ^ t2,
    y11 = y20 ^ y9, t12 = y9 & y11, t15 = y8 & y10, y16 = t0 ^ y11, y19 = y10 ^ y8,
    t16 = t15 ^ t12, t18 = t6 ^ t16, y17 = y10 ^ y11, t22 = t18 ^ y19, t13 = y14 & y17,
    t14 = t13 ^ t12, t7 = y13 & y16, y21 = y13 ^ y16, t17 = t4 ^ t14, t21 = t17 ^ y20,
    t8 = y5 & y1, t9 = t8 ^ t7, t19 = t9 ^ t14, t23 = t19 ^ y21, y2 = y1 ^ x0,
    y7 = x7 ^ y11, t10 = y2 & y7, t11 = t10 ^ t7, t20 = t11 ^ t16, t26 = t21 & t23,
    y18 = x0 ^ y16, t24 = t20 ^ y18, t30 = t23 ^ t24, t31 = t22 ^ t26, t27 = t24 ^ t26,
    t32 = t31 & t30, t33 = t32 ^ t24, t34 = t23 ^ t33, t25 = t21 ^ t22, t28 = t25 & t27,
    t29 = t28 ^ t22, z14 = t29 & y2, t35 = t27 ^ t33, z5 = t29 & y7, t36 = t24 & t35,
    t37 = t36 ^ t34, z10 = t37 & y3, z1 = t37 & y6, t38 = t27 ^ t36, t39 = t29 & t38,
    t40 = t25 ^ t39, z4 = t40 & y1, t43 = t29 ^ t40, t41 = t40 ^ t37, z3 = t43 & y16,
    z13 = t40 & y5, t44 = t33 ^ t37, z0 = t44 & y15, z2 = t33 & x7, c4 = z0 ^ z2,
    c12 = z3 ^ z5, c14 = c4 ^ c12, c6 = z3 ^ z4, c5 = z1 ^ z0, z12 = t43 & y13,
    z11 = t33 & y4, t42 = t29 ^ t33, c7 = z12 ^ c4, z8 = t41 & y10, c9 = z8 ^ c7,
    t45 = t42 ^ t41, z7 = t45 & y17, c11 = c6 ^ c5, c8 = z7 ^ c6, z6 = t42 & y11,
    c16 = z6 ^ c8, c10 = c8 ^ c9, z15 = t42 & y9, z16 = t45 & y14, z9 = t44 & y12,
    c1 = z15 ^ z16, c2 = z10 ^ c1, c17 = z14 ^ c10, c3 = z9 ^ c2, s3 = c3 ^ c11,
    c21 = c2 ^ z11, c13 = z13 ^ c1, s4 = c14 ^ s3, c18 = c13 ^ c14, c20 = z15 ^ c16,
    s6 = c10 ^ c18, c26 = c17 ^ c20, s1 = s3 ^ c16, z17 = t41 & y8, s5 = c21 ^ c17,
    s2 = c26 ^ z17, s7 = z12 ^ c18, s0 = c3 ^ c16,
"""


class _Planes(XtensaBuilder):
    def substitute(self, planes: Sequence[Value]) -> list[Value]:
        wires = {f"x{i}": plane for i, plane in enumerate(reversed(planes))}
        for gate in SBOX.split(",")[:-1]:
            name, _, left, operator, right = gate.split()
            opcode = {"^": "xor", "&": "and"}[operator]
            wires[name] = self.binary(opcode, wires[left], wires[right], name)
        return [wires[f"s{i}"] for i in reversed(range(PLANES))]

    def neighbours(self, planes: Sequence[Value], rows: int, columns: int) -> list[Value]:
        """Each byte is replaced by the one that many rows down and columns to the right."""
        amount = 8 * rows + 2 * columns
        near = [self.funnel_shift(x, x, amount) for x in planes]
        if columns == 0:
            return near
        mask, merged = self.literal(f".Laes_near{columns}", "mask"), []
        for x, y in zip(planes, near, strict=True):
            wrapped = self.funnel_shift(x, x, amount - 8)
            merged.append(self.xor(wrapped, self.binary("and", self.xor(y, wrapped), mask)))
        return merged

    def mix(self, planes: Sequence[Value], n: int, keys: Value, first_word: int) -> list[Value]:
        """With d the sum of a byte and the next: 2 d, that next byte, and the d two rows down."""
        d: dict[int, Value] = {}
        out: dict[int, Value] = {}
        for group in GROUPS:
            following = self.neighbours([planes[j] for j in group], 1, n % 4)
            for j, after in zip(group, following, strict=True):
                d[j] = self.xor(planes[j], after, name=f"d{j}")
                out[j] = self.xor(after, self.load(word(keys, first_word + j), f"key {j}"))
                if j in REDUCING_PLANES:
                    out[j] = self.xor(out[j], d[7])
                if 0 < j < 7:
                    out[j] = self.xor(out[j], d[j - 1])
            further = self.neighbours([d[j] for j in group], 2, 2 * n % 4)
            for j, below in zip(group, further, strict=True):
                out[j] = self.xor(out[j], below)
        out[7] = self.xor(out[7], d[6])
        return [out[j] for j in range(PLANES)]

    def load_planes(self, base: Value) -> list[Value]:
        return [self.load(word(base, j), f"plane {j}") for j in range(PLANES)]


def substitute(machine: Machine) -> list[Block]:
    """void kemgen_aes_substitute(uint32_t out[8], const uint32_t in[8]);

    The S-box of AES on eight planes, without its constant. No branch or address depends on them.
    """
    out, source = Value("out"), Value("in")
    code = _Planes(machine, "aes_substitute", (out, source))
    # All are loaded before any is stored, since the last gates depend on every one.
    for j, plane in enumerate(code.substitute(code.load_planes(source))):
        code.store(plane, word(out, j))
    return [code.finish([])]


def rounds(machine: Machine) -> list[Block]:
    """void kemgen_aes_rounds(uint32_t q[8], const uint32_t keys[104]);

    13 times MixColumns, AddRoundKey and SubBytes, on two blocks of fixsliced AES-256. MixColumns
    has four forms, so the loop holds four rounds, and is left after the first of them. No branch
    or address depends on the state or the keys. Spills are left for the caller to wipe.
    """
    state, keys = Value("q"), Value("keys")
    saved_state, last_keys = Cell(None, 0), Cell(None, 4)
    enter = _Planes(machine, "aes_enter", (state, keys))
    enter.store(state, saved_state)
    enter.store(enter.add_immediate(keys, 4 * PLANES * (ROUNDS - 2), "last key"), last_keys)
    planes = enter.load_planes(state)

    loop = _Planes(machine, "aes_four_rounds", (keys, *planes))
    loop.keep(keys)
    entered = enter.finish([keys, *planes])
    for n in range(1, 5):
        loop.section = f"Round 4 i + {n}: MixColumns and AddRoundKey"
        planes = loop.mix(planes, n, keys, PLANES * (n - 1))
        loop.section = f"Round 4 i + {n + 1}: SubBytes"
        planes = loop.substitute(planes)
        if n == 1:
            pointers = loop.load(saved_state, "q"), keys, loop.load(last_keys, "last key")
            stores = (f"s32i {{{3 + j}}}, {{0}}, {4 * j}" for j in range(PLANES))
            leave = "\n".join(("bne {1}, {2}, 1f", *stores, "retw", "1:"))
            loop.emit(Instruction(leave, None, (*pointers, *planes), CONTROL))
    loop.advance(keys, 4 * 4 * PLANES)
    return [entered, loop.finish([keys, *planes], Instruction("j {label}"))]
