"""What each of Saber's C kernels reads and writes. Their headers say what they compute."""

from pathlib import Path

from kemgen import Library, length, reads, updates, value, writes
from kemgen.graph.library import BYTES_FILES, SHA3_FILES, STATE_WORDS
from kemgen.graph.model import Kernel, Parameter

_SRC = Path(__file__).with_name("src")

N = 256
WORD = "uint32_t"
XOF_RATE = 168
FACTORS, FACTOR_WORDS = 9, 48

_HEADERS = (*SHA3_FILES, _SRC / "kemgen_saber.h")
_common = Library(*_HEADERS, _SRC / "saber_hash.c", _SRC / "saber_encode.c")
_ntt = Library(*_HEADERS, _SRC / "kemgen_saber_ntt.h", _SRC / "saber_ntt.c")
_kronecker = Library(*BYTES_FILES, _SRC / "kemgen_kronecker.h", _SRC / "kronecker.c")

_seed, _new_seed = reads(count=32), writes(count=32)
_poly, _new_poly, _sum = reads(WORD, N), writes(WORD, N), updates(WORD, N)


def _kernel(
    name: str, stage: str, library: Library = _common, in_place: bool = False, **rest: Parameter
) -> Kernel:
    return library.kernel(f"kemgen_saber_{name}", rest, stage=stage, in_place=in_place)


matrix_seed = _common.kernel(
    "kemgen_saber_matrix_seed",
    {"seed": _new_seed, "random": _seed},
    stage="gen_matrix",
    reveals="seed",
)
g = _kernel("g", "hash_g", key=_new_seed, r=_new_seed, m=_seed, h=_seed)
xof_begin = _kernel("xof_begin", "xof", state=writes(WORD, STATE_WORDS), seed=_seed)
squeeze = _kernel(
    "squeeze",
    "xof",
    out=writes(),
    size=length("out"),
    state=updates(WORD, STATE_WORDS),
    position=value(),
)

cbd = {
    mu: _kernel(f"cbd{mu}", "gen_secret", s=_new_poly, bits=reads(count=32 * mu))
    for mu in (6, 8, 10)
}
decode = {
    d: _kernel(f"decode{d}", "unpack", f=_new_poly, encoded=reads(count=32 * d)) for d in (10, 13)
}
encode_secret = _kernel("encode_secret", "pack", out=writes(count=416), s=_poly)
decode_secret = _kernel("decode_secret", "unpack", s=_new_poly, encoded=reads(count=416))
round_off = _kernel("round", "pack", in_place=True, out=writes(count=320), f=_poly)
hide = {
    d: _kernel(f"hide{d}", "pack", in_place=True, out=writes(count=32 * d), v=_poly, m=_seed)
    for d in (3, 4, 6)
}
recover = {
    d: _kernel(f"recover{d}", "unpack", m=_new_seed, v=_poly, encoded=reads(count=32 * d))
    for d in (3, 4, 6)
}

ntt = _kernel("ntt", "ntt", _ntt, f=_sum)
multiply = _kernel("multiply", "multiply", _ntt, in_place=True, out=_new_poly, a=_poly, b=_poly)
multiply_add = _kernel("multiply_add", "multiply", _ntt, sum=_sum, a=_poly, b=_poly)
inverse_ntt = _kernel("inverse_ntt", "inverse_ntt", _ntt, f=_sum)

split = _kronecker.kernel(
    "kemgen_kronecker_split",
    {"factors": writes(WORD, FACTORS * FACTOR_WORDS), "signs": writes(WORD, 1), "f": _poly},
    stage="split",
)
_products: dict[str, Parameter] = {
    "products": reads(WORD, 2 * FACTORS * FACTOR_WORDS),
    "a_signs": reads(WORD, 1),
    "b_signs": reads(WORD, 1),
}
join = _kronecker.kernel("kemgen_kronecker_join", {"out": _new_poly, **_products}, stage="join")
join_add = _kronecker.kernel("kemgen_kronecker_join_add", {"sum": _sum, **_products}, stage="join")
