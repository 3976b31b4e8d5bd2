"""Keccak's chi on a core that has AND, OR and XOR but no AND-NOT.

Chi is E[i] = B[i] ^ (~B[i+1] & B[i+2]). Two facts remove most of its NOTs:

- If just one of B[i+1] and B[i+2] is held complemented, the bracket is one AND, or the complement
  of one OR. The Keccak team's own code complements words in this way.
- E[i+1] equals B[i+1] wherever B[i+2] is set, so it can stand in for it inside the bracket, and
  it may be held with the other polarity. So a whole plane can need no NOT at all.

Given which inputs and outputs are held complemented, `plan_plane` finds the cheapest circuit.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Literal


@dataclass(frozen=True)
class Signal:
    """A word as it is held: an input, the NOT of an input, or an output."""

    source: Literal["input", "not", "output"]
    x: int
    complemented: bool


@dataclass(frozen=True)
class Gate:
    """Output x is `linear ^ (~left & right)`, read through the polarities of the three."""

    x: int
    linear: Signal
    left: Signal
    right: Signal

    @property
    def is_direct(self) -> bool:
        """Whether one AND or OR makes the bracket. Otherwise it takes an XOR as well."""
        return self.left.complemented != self.right.complemented

    @property
    def is_or(self) -> bool:
        return self.is_direct and self.right.complemented

    @property
    def nots(self) -> set[int]:
        return {s.x for s in (self.linear, self.left, self.right) if s.source == "not"}


def extra_instructions(gates: Sequence[Gate]) -> int:
    """Count a plane's instructions beyond two for each half. NOTs share one constant."""
    nots = {x for gate in gates for x in gate.nots}
    return 2 * sum(not gate.is_direct for gate in gates) + 2 * len(nots) + bool(nots)


def plan_plane(inputs: Sequence[bool], outputs: Sequence[bool]) -> list[Gate]:
    """The five gates, in an order in which they can be computed, with NOTs as late as can be."""

    def gates_for(x: int, nots: Sequence[int]) -> Iterator[Gate]:
        def forms(i: int) -> list[Signal]:
            held = Signal("input", i, inputs[i])
            return [held, Signal("not", i, not inputs[i])] if i in nots else [held]

        left, right = (x + 1) % 5, (x + 2) % 5
        lefts = [*forms(left), Signal("output", left, outputs[left])]
        for signals in product(forms(x), lefts, forms(right)):
            gate = Gate(x, *signals)
            if gate.linear.complemented ^ gate.is_or == outputs[x]:
                yield gate

    def circuits() -> Iterator[list[Gate]]:
        for nots in (chosen for size in range(6) for chosen in combinations(range(5), size)):
            choices = [sorted(gates_for(x, nots), key=lambda g: not g.is_direct) for x in range(5)]
            if all(choices) and any(gates[0].left.source != "output" for gates in choices):
                yield [gates[0] for gates in choices]

    waiting = sorted(min(circuits(), key=extra_instructions), key=lambda gate: len(gate.nots))
    ordered: list[Gate] = []
    while waiting:
        missing = {gate.x for gate in waiting}
        ready = next(g for g in waiting if g.left.source != "output" or g.left.x not in missing)
        waiting.remove(ready)
        ordered.append(ready)
    return ordered
