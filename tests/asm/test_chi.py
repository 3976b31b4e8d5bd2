from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from graphs.symmetric.asm.chi import extra_instructions, plan_plane

polarities = st.lists(st.booleans(), min_size=5, max_size=5)


@given(polarities, polarities)
def test_every_plan_computes_chi(inputs, outputs):
    gates = plan_plane(inputs, outputs)
    for bits in product((False, True), repeat=5):
        held = {("input", x): bits[x] ^ inputs[x] for x in range(5)}
        held |= {("not", x): not held["input", x] for x in range(5)}
        for gate in gates:
            linear, left, right = (
                held[s.source, s.x] for s in (gate.linear, gate.left, gate.right)
            )
            if gate.is_direct:
                bracket = left | right if gate.is_or else left & right
            else:
                bracket = (left ^ right) & (left if gate.left.complemented else right)
            held["output", gate.x] = linear ^ bracket
        for x in range(5):
            expected = bits[x] ^ (not bits[(x + 1) % 5] and bits[(x + 2) % 5])
            assert held["output", x] ^ outputs[x] == expected


def test_a_plane_can_need_no_not():
    gates = plan_plane([True, False, False, True, False], [True, True, False, False, False])
    assert extra_instructions(gates) == 0
