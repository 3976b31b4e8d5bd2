"""The engines' kernels with their software, and what they should compute."""

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from kemgen.families import kernel_include_dirs
from kemgen.graph.bignum import BIGNUM_FILES
from kemgen.graph.sha2_aes import AES_FILES, SHA2_FILES
from kemgen.locations import GRAPHS
from kemgen.targets.toolchain import Program

WARNINGS = ("-Wall", "-Wextra", "-Werror", "-Wundef", "-Wshadow", "-Wstrict-prototypes")


def with_kernels(folder, *sources, include_dirs=(), **options):
    (folder / "kemgen_arch.h").touch()
    files = (*BIGNUM_FILES, *AES_FILES, *SHA2_FILES, GRAPHS / "symmetric" / "src" / "engines.c")
    kernels = sorted({path for path in files if path.suffix == ".c"})
    return Program((*kernels, *sources), (folder, *kernel_include_dirs(), *include_dirs), **options)


def key_stream(size, key, nonce0, nonce1, first_block):
    counter = bytes([nonce0, nonce1]) + first_block.to_bytes(14, "big")
    return Cipher(algorithms.AES(key), modes.CTR(counter)).encryptor().update(bytes(size))


def product(a, b):
    value = int.from_bytes(a, "little") * int.from_bytes(b, "little")
    return value.to_bytes(len(a) + len(b), "little")
