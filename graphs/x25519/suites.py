"""What `kemgen verify` needs beside the reference: digests of long runs."""

# No digests are published, so these and the next were computed with reference.py.
NIST = {
    "x25519": {
        1: "f4d21ca83061e8e2112e0010227cb2323f2f41ec208e7757b004c3f9359b7261",
        100: "8197ceace6716bf194baf6700860d224dad2496dfa0e01515e32e635dbda5a76",
    },
}

ACCUMULATED = {
    "x25519": {
        100: "e15efd2ea7bffc1861ac9dcfefc537e41e4d390f3193e0b565ec6efa946f1ead",
        1_000: "8be8a927129dfd91f96467a855f23631d1cd862b5fd083187c55b78ba90ae213",
    },
}
