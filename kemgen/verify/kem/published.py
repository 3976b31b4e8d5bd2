"""The names under which ACVP and Wycheproof publish vectors, from each family's vectors.py."""

from collections.abc import Mapping

from kemgen.families import families

# By its name in lower case, each algorithm whose parameter sets are named as our schemes are.
ALGORITHMS: Mapping[str, str] = {
    name.lower(): name
    for family in families()
    for name in family.offered("vectors", "ALGORITHMS", ())
}

# By the name of a curve, the scheme that is Diffie-Hellman on it.
CURVES: Mapping[str, str] = {
    curve: scheme
    for family in families()
    for curve, scheme in family.offered("vectors", "CURVES", {}).items()
}
