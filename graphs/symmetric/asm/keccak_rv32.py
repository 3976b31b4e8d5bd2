"""Keccak-f[1600] (FIPS 202, section 3) for RV32I.

The layouts, the complemented words and chi's circuits are those of keccak.py. What differs is the
use of 28 registers. The arithmetic of a round is fixed, so all that can be saved is loads and
stores: parities are summed while chi's results are at hand, and a word that is made late in one
round and read early in the next can stay in registers.

Bit interleaving would save 18 instructions a round, which is less than its conversions cost.
"""

from collections.abc import Mapping
from itertools import product

from kemgen.asm import rv32, xtensa
from kemgen.asm.code import Block, Builder, Cell, Instruction, Machine, Value
from kemgen.asm.listing import Listing, assemble

from .chi import Signal
from .keccak import (
    CONSTANTS,
    END_OF_CONSTANTS,
    HALVES,
    HOME,
    NEXT_CONSTANT,
    POSITIONS,
    SCATTERED,
    SYMBOL,
    Layout,
    Word,
    chi_gates,
    pi_source,
    rho_offsets,
    round_constants,
)

HalfWord = tuple[int, int, int]  # (x, y, half)

# Any choice of these four is correct. A search found the ones that need the fewest instructions.
PLANE_ORDER = (4, 3, 2, 1, 0)
# For each plane, the order in which it makes the words of B.
WORD_ORDERS = ((2, 1, 4, 0, 3), (0, 2, 1, 4, 3), (4, 1, 2, 3, 0), (3, 0, 1, 4, 2), (3, 4, 0, 2, 1))
# For each column and half, how many planes go by before its parity is summed as chi goes.
# The halves of those planes are loaded again at the end of the round.
PLANES_SUMMED_LATE = ((4, 3), (0, 0), (0, 0), (0, 4), (4, 3))
# The words that pass from round to round as values, and are stored only if they must be spilled.
RESIDENT = ((0, 1), (0, 3), (2, 0), (3, 0), (3, 1), (4, 0), (4, 2))

HALF_WORDS = [(x, y, h) for x, y in POSITIONS for h in range(2)]
COLUMNS = list(product(range(5), range(2)))


def _name(x: int, y: int, h: int) -> str:
    return f"A[{x},{y}].{HALVES[h]}"


class _Permutation(Builder):
    """A block that works on the state. Parities and resident words pass from block to block."""

    def __init__(self, machine: Machine, name: str, *, first: bool = False) -> None:
        self.state = Value("state")
        self.parities = {(x, h): Value(f"C[{x}].{HALVES[h]}") for x, h in COLUMNS if not first}
        self.resident = {w: Value(_name(*w)) for w in HALF_WORDS if w[:2] in RESIDENT and not first}
        super().__init__(machine, name, self.carried())
        self.keep(self.state)

    def carried(self) -> list[Value]:
        held = (*sorted(self.parities.items()), *sorted(self.resident.items()))
        return [self.state, *(value for _, value in held)]

    def binary(self, opcode: str, left: Value, right: Value, name: str = "") -> Value:
        return self.compute(opcode + " {result}, {0}, {1}", left, right, name=name)

    def unary(self, opcode: str, source: Value, number: int, name: str = "") -> Value:
        return self.compute(f"{opcode} {{result}}, {{0}}, {number}", source, name=name)

    def cell(self, layout: Layout, half_word: HalfWord) -> Cell:
        x, y, h = half_word
        return Cell(self.state, layout.offsets[x, y] + 4 * h)

    def read(self, layout: Layout, half_word: HalfWord) -> Value:
        return self.load(self.cell(layout, half_word), _name(*half_word))

    def write(self, value: Value, layout: Layout, half_word: HalfWord) -> None:
        if half_word[:2] in RESIDENT:
            self.resident[half_word] = value
        else:
            self.store(value, self.cell(layout, half_word))

    def add_to_parity(self, value: Value, x: int, h: int) -> None:
        if (x, h) in self.parities:
            value = self.binary("xor", self.parities[x, h], value, f"C[{x}].{HALVES[h]}")
        self.parities[x, h] = value

    def rotate_left(self, word: Word, amount: int, name: str = "") -> Word:
        if amount == 0:
            return word
        low, high = word[::-1] if amount > 32 else word
        up, down = amount % 32, -amount % 32
        names = [f"{name}.{half}" if name else "" for half in HALVES]
        stays, leaves = self.unary("slli", low, up), self.unary("srli", low, down)
        return (
            self.binary("or", stays, self.unary("srli", high, down), names[0]),
            self.binary("or", self.unary("slli", high, up), leaves, names[1]),
        )

    def theta_effect(self) -> Mapping[int, Word]:
        """D[x] = C[x-1] ^ rot(C[x+1], 1). Going by twos frees each C as soon as can be."""
        parities, self.parities = self.parities, {}

        def effect(x: int) -> Word:
            rotated = self.rotate_left(tuple(parities[(x + 1) % 5, h] for h in range(2)), 1)
            return tuple(
                self.binary("xor", rotated[h], parities[(x - 1) % 5, h], f"D[{x}].{HALVES[h]}")
                for h in range(2)
            )

        return {x: effect(x) for x in (0, 2, 4, 1, 3)}

    def chi(self, words: Mapping[int, Word], before: Layout, after: Layout, y: int) -> None:
        half_words = {("input", x, h): words[x][h] for x, h in COLUMNS}

        def half_word(signal: Signal, h: int) -> Value:
            key = signal.source, signal.x, h
            if key not in half_words:
                half_words[key] = self.unary("xori", words[signal.x][h], -1)
            return half_words[key]

        for h, gate in product(range(2), chi_gates(before, after, y)):
            x, left, right = gate.x, half_word(gate.left, h), half_word(gate.right, h)
            if gate.is_direct:
                bracket = self.binary("or" if gate.is_or else "and", left, right)
            else:
                differ = self.binary("xor", left, right)
                bracket = self.binary("and", differ, left if gate.left.complemented else right)
            result = self.binary("xor", bracket, half_word(gate.linear, h), _name(x, y, h))
            half_words["output", x, h] = result
            if (x, y) == (0, 0):
                result = self.iota(result, h, second=after is HOME)
            self.write(result, after, (x, y, h))
            if PLANE_ORDER.index(y) >= PLANES_SUMMED_LATE[x][h]:
                self.add_to_parity(result, x, h)

    def iota(self, half_word: Value, h: int, *, second: bool) -> Value:
        table = self.load(NEXT_CONSTANT, "address of RC")
        constant = self.load(Cell(table, 8 * second + 4 * h), f"RC.{HALVES[h]}")
        return self.binary("xor", half_word, constant, _name(0, 0, h))

    def round(self, before: Layout, after: Layout, title: str) -> None:
        self.section = f"{title}: theta's effect D"
        effect = self.theta_effect()
        resident, self.resident = self.resident, {}

        def theta_rho_pi(x: int, y: int) -> Word:
            source = pi_source(x, y)
            half_words = ((*source, h) for h in range(2))
            word = tuple(
                self.binary("xor", resident.get(w) or self.read(before, w), d, f"{_name(*w)} ^ D")
                for w, d in zip(half_words, effect[source[0]], strict=True)
            )
            return self.rotate_left(word, rho_offsets()[source], f"B[{x},{y}]")

        for y in PLANE_ORDER:
            self.section = f"{title}, plane {y}: theta, rho and pi"
            words = {x: theta_rho_pi(x, y) for x in WORD_ORDERS[y]}
            self.section = f"{title}, plane {y}: chi" + (" and iota" if y == 0 else "")
            self.chi(words, before, after, y)

        self.section = f"{title}: the rest of the parities C"
        for x, h in COLUMNS:
            for y in PLANE_ORDER[: PLANES_SUMMED_LATE[x][h]]:
                self.add_to_parity(
                    self.resident.get((x, y, h)) or self.read(after, (x, y, h)), x, h
                )


def _enter(machine: Machine) -> Block:
    code = _Permutation(machine, "enter", first=True)
    code.section = "Point at the round constants, complement some words, and sum the parities C"
    table = code.compute(rv32.address_text(CONSTANTS), name="address of RC")
    code.store(table, NEXT_CONSTANT)
    code.store(code.unary("addi", table, 8 * len(round_constants()), "end of RC"), END_OF_CONSTANTS)
    for x, y, h in HALF_WORDS:
        value = code.read(HOME, (x, y, h))
        if (x, y) in HOME.complemented:
            value = code.unary("xori", value, -1, _name(x, y, h))
        if (x, y) in (*HOME.complemented, *RESIDENT):
            code.write(value, HOME, (x, y, h))
        code.add_to_parity(value, x, h)
    return code.finish(code.carried())


def _two_rounds(machine: Machine) -> Block:
    code = _Permutation(machine, "two_rounds")
    code.round(HOME, SCATTERED, "First round")
    code.round(SCATTERED, HOME, "Second round")
    table = code.unary("addi", code.load(NEXT_CONSTANT, "address of RC"), 16, "address of RC")
    code.store(table, NEXT_CONSTANT)
    end = code.load(END_OF_CONSTANTS, "end of RC")
    return code.finish(code.carried(), Instruction("bne {0}, {1}, {label}", None, (table, end)))


def _leave(machine: Machine) -> Block:
    code = _Permutation(machine, "leave")
    code.section = "Store the resident words, and undo the complements"
    for half_word in HALF_WORDS:
        if half_word[:2] in (*HOME.complemented, *RESIDENT):
            value = code.resident.get(half_word) or code.read(HOME, half_word)
            if half_word[:2] in HOME.complemented:
                value = code.unary("xori", value, -1, _name(*half_word))
            code.store(value, code.cell(HOME, half_word))
    return code.finish([])


def _describe(body: Listing) -> str:
    home, scattered, resident = (
        " ".join(f"[{x},{y}]" for x, y in words)
        for words in (HOME.complemented, SCATTERED.complemented, RESIDENT)
    )
    return f"""\
Keccak-f[1600] (FIPS 202) for RV32I.

    void {SYMBOL}(uint32_t state[50]);

Word A[x,y] is state[2 * (x + 5 * y)] and, for its high half, the element after it. B, C and D
are as in the Keccak team's pseudocode: the words after pi, the column parities, theta's effect.

- The state is permuted in place. Each plane of chi is stored over the five words that it came
  from. One round scatters the words and the next brings them home, so the loop holds two.
- A round sums the next one's C, and passes it on in registers. With it go these words, whose
  places in the state are not used meanwhile: {resident}
- Some words are held complemented, which spares chi most NOTs. Comments ignore the complements.
      before the first round   {home}
      before the second round  {scattered}

No branch or address depends on the state. a0 points at it throughout. The frame of
{rv32.frame_bytes(body)} bytes holds two addresses in the table of round constants, then spills,
then the saved registers. Spills derive from the state and are left for the caller to wipe."""


def source(machine: Machine, sweeps: int) -> tuple[str, list[str]]:
    """The file's opening comment, and its definitions."""
    body = assemble([_enter(machine), _two_rounds(machine), _leave(machine)], machine, sweeps)
    constants = [divmod(constant, 1 << 32)[::-1] for constant in round_constants()]
    return _describe(body), [*xtensa.table(CONSTANTS, constants), "", *rv32.function(SYMBOL, body)]
