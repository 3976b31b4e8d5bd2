"""X25519 (RFC 7748), as a KEM."""

NAMES = {"x25519": "graph"}
IS_STANDARD = True
