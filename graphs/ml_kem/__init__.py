"""ML-KEM (FIPS 203), and the round-3 Kyber and Kyber-90s that it grew from."""

_SIZES = (512, 768, 1024)

DEFAULTS = tuple(f"ml-kem-{size}" for size in _SIZES)
NAMES = {
    **dict.fromkeys(DEFAULTS, "graph"),
    **{f"kyber{size}{ending}": "kyber" for ending in ("", "-90s") for size in _SIZES},
}
ALIASES = {str(size): f"ml-kem-{size}" for size in _SIZES}
IS_STANDARD = True
