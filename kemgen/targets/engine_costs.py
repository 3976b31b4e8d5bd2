"""What the simulator charges for the engines, on every chip that has them."""

from collections.abc import Iterable

# Assumed. Segatz and Al Hafiz measured these through Mbed TLS (arXiv:2503.10207, table 2), but give
# no input lengths. Each is a whole call, with a lock that nobody else wants.
HASH_CALL_CYCLES = {"sha256": 10_197, "sha512": 77_803}
_AES_CYCLES, _AES_BYTES = 8_005, 192

# Wang, Gu and Yang, "Saber on ESP32": table 9, by the operands' words, and section 4.3's memcpy.
MULTIPLY_CYCLES = {48: 4_966, 64: 8_587}
_WRITE_CYCLES, _WRITE_WORDS = 802, 64
_READ_CYCLES, _READ_WORDS = 523, 127

# Assumed, beside a mutex's usual costs: the 1.3 us that ESP-IDF's driver notes for the engine to
# zero its memory, at 160 MHz.
BIGNUM_ENABLE_CYCLES = 208

_ASSUMED = {
    "aes": f"{_AES_CYCLES:,} cycles for {_AES_BYTES} bytes of AES",
    "sha256": f"{HASH_CALL_CYCLES['sha256']:,} cycles a SHA-256 call",
    "sha512": f"{HASH_CALL_CYCLES['sha512']:,} cycles a SHA-512 call",
    "bignum": "a mutex's cycles for the big-number engine's lock",
}


def aes_cycles(size_bytes: int) -> int:
    return round(_AES_CYCLES * size_bytes / _AES_BYTES)


def write_cycles(words: int) -> int:
    return round(_WRITE_CYCLES * words / _WRITE_WORDS)


def read_cycles(words: int) -> int:
    return round(_READ_CYCLES * words / _READ_WORDS)


def assumptions(engines: Iterable[str], source: str) -> str:
    """The sentence to show beside figures from `source` that these engines had a part in, or ""."""
    used = set(engines)
    assumed = [text for engine, text in _ASSUMED.items() if engine in used]
    if source != "simulated" or not assumed:
        return ""
    return f"These engine costs are assumed: {'; '.join(assumed)}."
