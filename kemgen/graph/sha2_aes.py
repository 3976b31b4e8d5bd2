"""The SHA-2 and AES kernels that any scheme may use, in software and on a chip's engines."""

from kemgen.graph.declarations import Library, length, reads, updates, value, writes
from kemgen.graph.library import BYTES_FILES
from kemgen.graph.model import Kernel, Parameter
from kemgen.locations import SYMMETRIC_KERNELS

_SHA2_HEADERS = (SYMMETRIC_KERNELS / "kemgen_sha2.h", SYMMETRIC_KERNELS / "kemgen_sha2_words.h")
SHA2_FILES = (
    *BYTES_FILES,
    *_SHA2_HEADERS,
    SYMMETRIC_KERNELS / "sha256.c",
    SYMMETRIC_KERNELS / "sha512.c",
)
AES_FILES = (*BYTES_FILES, SYMMETRIC_KERNELS / "kemgen_aes.h", SYMMETRIC_KERNELS / "aes.c")

SHA256_BLOCK = 64
SHA256_STATE_WORDS = 8
AES256_KEY_WORDS = 120

_sha2 = Library(*SHA2_FILES)
_aes = Library(*AES_FILES)
# A kernel on an engine falls back to the software, so it needs those files too.
_engines = Library(
    *SHA2_FILES, *AES_FILES, SYMMETRIC_KERNELS / "kemgen_engines.h", SYMMETRIC_KERNELS / "engines.c"
)
_data: dict[str, Parameter] = {"in": reads(), "length": length("in")}
_state = updates("uint32_t", SHA256_STATE_WORDS)
_stream: dict[str, Parameter] = {"out": writes("uint32_t"), "words": length("out")}
_counter: dict[str, Parameter] = {"nonce0": value(), "nonce1": value(), "first_block": value()}


def _with_engine(library: Library, name: str, engine: str, **parameters: Parameter) -> Kernel:
    hardware = _engines.kernel(f"kemgen_engine_{name}", parameters, engine=engine)
    return library.kernel(f"kemgen_{name}", parameters, on_engine=hardware)


sha256 = _with_engine(_sha2, "sha256", "sha256", out=writes(count=32), **_data)
sha512 = _with_engine(_sha2, "sha512", "sha512", out=writes(count=64), **_data)
aes256_ctr = _with_engine(_aes, "aes256_ctr", "aes", **_stream, key=reads(count=32), **_counter)

# These work in steps, which an engine cannot do.
sha256_begin = _sha2.kernel(
    "kemgen_sha256_begin", {"state": writes("uint32_t", SHA256_STATE_WORDS), **_data}
)
sha256_more = _sha2.kernel("kemgen_sha256_more", {"state": _state, **_data})
sha256_end = _sha2.kernel(
    "kemgen_sha256_end", {"out": writes(count=32), "state": _state, "before": value(), **_data}
)
aes256_expand = _aes.kernel(
    "kemgen_aes256_expand", {"keys": writes("uint32_t", AES256_KEY_WORDS), "key": reads(count=32)}
)
aes256_stream = _aes.kernel(
    "kemgen_aes256_stream", {**_stream, "keys": reads("uint32_t", AES256_KEY_WORDS), **_counter}
)
