"""The generator behind NIST's KAT files: SP 800-90A's AES-256 CTR_DRBG, with no derivation."""

SEED_BYTES = 48
_KEY_BYTES = 32
_BLOCK_BYTES = 16


class Drbg:
    """NIST's DRBG. It rekeys after every call, so two draws of 32 bytes differ from one of 64."""

    def __init__(self, seed: bytes) -> None:
        self._state = bytes(SEED_BYTES)  # the key, then the counter
        self._state = bytes(a ^ b for a, b in zip(self._stream(SEED_BYTES), seed, strict=True))

    def draw(self, length: int) -> bytes:
        whole_blocks = length + -length % _BLOCK_BYTES
        stream = self._stream(whole_blocks + SEED_BYTES)
        self._state = stream[whole_blocks:]
        return stream[:length]

    def _stream(self, length: int) -> bytes:
        key, counter = self._state[:_KEY_BYTES], self._state[_KEY_BYTES:]
        # The DRBG steps its counter before each block, and CTR mode after.
        return aes_256_ctr(key, counter, _BLOCK_BYTES + length)[_BLOCK_BYTES:]


def aes_256_ctr(key: bytes, counter: bytes, length: int) -> bytes:
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    return Cipher(algorithms.AES(key), modes.CTR(counter)).encryptor().update(bytes(length))
