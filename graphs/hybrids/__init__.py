"""The hybrids of ML-KEM-768 and X25519."""

NAMES = dict.fromkeys(("x25519-ml-kem-768", "x-wing"), "graph")
IS_STANDARD = True
