"""Keccak-f[1600] (FIPS 202, section 3) for RV32I.

The layouts, the complemented lanes and chi's circuits are those of keccak.py. What differs is the
use of 28 registers. The arithmetic of a round is fixed, so all that can be saved is loads and
stores: parities are summed while chi's results are at hand, and a lane that is made late in one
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
    Lane,
    Layout,
    chi_gates,
    pi_source,
    rho_offsets,
    round_constants,
)

Word = tuple[int, int, int]  # (x, y, half)

# Any choice of these four is correct. A search found the ones that need the fewest instructions.
PLANE_ORDER = (4, 3, 2, 1, 0)
# For each plane, the order in which it makes the lanes of B.
LANE_ORDERS = ((2, 1, 4, 0, 3), (0, 2, 1, 4, 3), (4, 1, 2, 3, 0), (3, 0, 1, 4, 2), (3, 4, 0, 2, 1))
# For each column and half, how many planes go by before its parity is summed as chi goes.
# The words of those planes are loaded again at the end of the round.
PLANES_SUMMED_LATE = ((4, 3), (0, 0), (0, 0), (0, 4), (4, 3))
# The lanes that pass from round to round as values, and are stored only if they must be spilled.
RESIDENT = ((0, 1), (0, 3), (2, 0), (3, 0), (3, 1), (4, 0), (4, 2))

WORDS = [(x, y, h) for x, y in POSITIONS for h in range(2)]
COLUMNS = list(product(range(5), range(2)))


def _name(x: int, y: int, h: int) -> str:
    return f"A[{x},{y}].{HALVES[h]}"


class _Permutation(Builder):
    """A block that works on the state. Parities and resident lanes pass from block to block."""

    def __init__(self, machine: Machine, name: str, *, first: bool = False) -> None:
        self.state = Value("state")
        self.parities = {(x, h): Value(f"C[{x}].{HALVES[h]}") for x, h in COLUMNS if not first}
        self.resident = {w: Value(_name(*w)) for w in WORDS if w[:2] in RESIDENT and not first}
        super().__init__(machine, name, self.carried())
        self.keep(self.state)

    def carried(self) -> list[Value]:
        held = (*sorted(self.parities.items()), *sorted(self.resident.items()))
        return [self.state, *(value for _, value in held)]

    def binary(self, opcode: str, left: Value, right: Value, name: str = "") -> Value:
        return self.compute(opcode + " {result}, {0}, {1}", left, right, name=name)

    def unary(self, opcode: str, source: Value, number: int, name: str = "") -> Value:
        return self.compute(f"{opcode} {{result}}, {{0}}, {number}", source, name=name)

    def cell(self, layout: Layout, word: Word) -> Cell:
        x, y, h = word
        return Cell(self.state, layout.offsets[x, y] + 4 * h)

    def read(self, layout: Layout, word: Word) -> Value:
        return self.load(self.cell(layout, word), _name(*word))

    def write(self, value: Value, layout: Layout, word: Word) -> None:
        if word[:2] in RESIDENT:
            self.resident[word] = value
        else:
            self.store(value, self.cell(layout, word))

    def add_to_parity(self, value: Value, x: int, h: int) -> None:
        if (x, h) in self.parities:
            value = self.binary("xor", self.parities[x, h], value, f"C[{x}].{HALVES[h]}")
        self.parities[x, h] = value

    def rotate_left(self, lane: Lane, amount: int, name: str = "") -> Lane:
        if amount == 0:
            return lane
        low, high = lane[::-1] if amount > 32 else lane
        up, down = amount % 32, -amount % 32
        names = [f"{name}.{half}" if name else "" for half in HALVES]
        stays, leaves = self.unary("slli", low, up), self.unary("srli", low, down)
        return (
            self.binary("or", stays, self.unary("srli", high, down), names[0]),
            self.binary("or", self.unary("slli", high, up), leaves, names[1]),
        )

    def theta_effect(self) -> Mapping[int, Lane]:
        """D[x] = C[x-1] ^ rot(C[x+1], 1). Going by twos frees each C as soon as can be."""
        parities, self.parities = self.parities, {}

        def effect(x: int) -> Lane:
            rotated = self.rotate_left(tuple(parities[(x + 1) % 5, h] for h in range(2)), 1)
            return tuple(
                self.binary("xor", rotated[h], parities[(x - 1) % 5, h], f"D[{x}].{HALVES[h]}")
                for h in range(2)
            )

        return {x: effect(x) for x in (0, 2, 4, 1, 3)}

    def chi(self, lanes: Mapping[int, Lane], before: Layout, after: Layout, y: int) -> None:
        words = {("input", x, h): lanes[x][h] for x, h in COLUMNS}

        def word(signal: Signal, h: int) -> Value:
            key = signal.source, signal.x, h
            if key not in words:
                words[key] = self.unary("xori", lanes[signal.x][h], -1)
            return words[key]

        for h, gate in product(range(2), chi_gates(before, after, y)):
            x, left, right = gate.x, word(gate.left, h), word(gate.right, h)
            if gate.is_direct:
                bracket = self.binary("or" if gate.is_or else "and", left, right)
            else:
                differ = self.binary("xor", left, right)
                bracket = self.binary("and", differ, left if gate.left.complemented else right)
            result = self.binary("xor", bracket, word(gate.linear, h), _name(x, y, h))
            words["output", x, h] = result
            if (x, y) == (0, 0):
                result = self.iota(result, h, second=after is HOME)
            self.write(result, after, (x, y, h))
            if PLANE_ORDER.index(y) >= PLANES_SUMMED_LATE[x][h]:
                self.add_to_parity(result, x, h)

    def iota(self, word: Value, h: int, *, second: bool) -> Value:
        table = self.load(NEXT_CONSTANT, "address of RC")
        constant = self.load(Cell(table, 8 * second + 4 * h), f"RC.{HALVES[h]}")
        return self.binary("xor", word, constant, _name(0, 0, h))

    def round(self, before: Layout, after: Layout, title: str) -> None:
        self.section = f"{title}: theta's effect D"
        effect = self.theta_effect()
        resident, self.resident = self.resident, {}

        def theta_rho_pi(x: int, y: int) -> Lane:
            source = pi_source(x, y)
            words = ((*source, h) for h in range(2))
            lane = tuple(
                self.binary("xor", resident.get(w) or self.read(before, w), d, f"{_name(*w)} ^ D")
                for w, d in zip(words, effect[source[0]], strict=True)
            )
            return self.rotate_left(lane, rho_offsets()[source], f"B[{x},{y}]")

        for y in PLANE_ORDER:
            self.section = f"{title}, plane {y}: theta, rho and pi"
            lanes = {x: theta_rho_pi(x, y) for x in LANE_ORDERS[y]}
            self.section = f"{title}, plane {y}: chi" + (" and iota" if y == 0 else "")
            self.chi(lanes, before, after, y)

        self.section = f"{title}: the rest of the parities C"
        for x, h in COLUMNS:
            for y in PLANE_ORDER[: PLANES_SUMMED_LATE[x][h]]:
                self.add_to_parity(
                    self.resident.get((x, y, h)) or self.read(after, (x, y, h)), x, h
                )


def _enter(machine: Machine) -> Block:
    code = _Permutation(machine, "enter", first=True)
    code.section = "Point at the round constants, complement some lanes, and sum the parities C"
    table = code.compute(rv32.address_text(CONSTANTS), name="address of RC")
    code.store(table, NEXT_CONSTANT)
    code.store(code.unary("addi", table, 8 * len(round_constants()), "end of RC"), END_OF_CONSTANTS)
    for x, y, h in WORDS:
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
    code.section = "Store the resident lanes, and undo the complements"
    for word in WORDS:
        if word[:2] in (*HOME.complemented, *RESIDENT):
            value = code.resident.get(word) or code.read(HOME, word)
            if word[:2] in HOME.complemented:
                value = code.unary("xori", value, -1, _name(*word))
            code.store(value, code.cell(HOME, word))
    return code.finish([])


def _describe(body: Listing) -> str:
    home, scattered, resident = (
        " ".join(f"[{x},{y}]" for x, y in lanes)
        for lanes in (HOME.complemented, SCATTERED.complemented, RESIDENT)
    )
    return f"""\
Keccak-f[1600] (FIPS 202) for RV32I.

    void {SYMBOL}(uint32_t state[50]);

Lane A[x,y] is state[2 * (x + 5 * y)] and, for its high half, the word after it. B, C and D
are as in the Keccak team's pseudocode: the lanes after pi, the column parities, theta's effect.

- The state is permuted in place. Each plane of chi is stored over the five lanes that it came
  from. One round scatters the lanes and the next brings them home, so the loop holds two.
- A round sums the next one's C, and passes it on in registers. With it go these lanes, whose
  places in the state are not used meanwhile: {resident}
- Some lanes are held complemented, which spares chi most NOTs. Comments ignore the complements.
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
