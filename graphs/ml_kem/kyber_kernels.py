"""What Kyber's own C kernels read and write. Their headers say what they compute."""

from pathlib import Path

from kemgen import Library, reads, updates, value, writes
from kemgen.graph.library import SHA3_FILES
from kemgen.graph.model import Parameter
from kemgen.graph.sha2_aes import AES_FILES

from .kernels import COEFFICIENT, FILES, N

_SRC = Path(__file__).with_name("src")

XOF_WORDS = 128

_round_3 = Library(*SHA3_FILES, _SRC / "kemgen_kyber.h", _SRC / "kyber_hash.c").kernel
_90s = Library(*FILES, *AES_FILES, _SRC / "kemgen_kyber_90s.h", _SRC / "kyber_90s.c").kernel
_seeds: dict[str, Parameter] = {"rho": writes(count=32), "sigma": writes(count=32)}
_entry: dict[str, Parameter] = {"rho": reads(count=32), "j": value(), "i": value()}

# rho is published in ek, which is why the sampling of the matrix may branch on it.
g_seed = _round_3(
    "kemgen_kyber_g_seed", {**_seeds, "d": reads(count=32)}, stage="hash_g", reveals="rho"
)
split = _90s(
    "kemgen_kyber_90s_split", {**_seeds, "digest": reads(count=64)}, stage="hash_g", reveals="rho"
)

sample_ntt = _90s(
    "kemgen_kyber_90s_sample_ntt", {"a": writes(COEFFICIENT, N), **_entry}, stage="gen_matrix"
)
parse = _90s(
    "kemgen_kyber_90s_parse",
    {"a": writes(COEFFICIENT, N), "xof": reads("uint32_t", XOF_WORDS), **_entry},
    stage="gen_matrix",
)
sample_multiply_add = _90s(
    "kemgen_kyber_90s_sample_multiply_add",
    {"sum": updates(COEFFICIENT, N), **_entry, "b": reads(COEFFICIENT, N)},
    stage="gen_matrix",
)
