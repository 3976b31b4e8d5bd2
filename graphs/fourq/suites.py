"""What `kemgen verify` needs beside the reference: digests of long runs."""

# These and the next were computed with CIRCL 1.6.5's dh/curve4q.
NIST = {
    "fourq": {
        1: "dd06262050c6b9676868caed6c9fafb90765593a9aa5bd330f5251468a920cdc",
        100: "cd8bd15f704879930422a9eb6d3941914ab39b0c96ebfed6d838ac0efa4f51fb",
    },
}

# A ciphertext that is refused, as most random ones are, counts as an ss of zeroes.
ACCUMULATED = {
    "fourq": {
        100: "d2e3d0b000950ebf8fbce776007cbdefed808126ff3a342b140616891e7ab3c9",
        1_000: "b678e4e73852064396333c3911c2fa4d3bf603a1f9730da4f11fa47ba9f2f1ea",
    },
}
