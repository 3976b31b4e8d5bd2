"""What each of sntrup761's C kernels reads and writes. Their headers say what they compute."""

from dataclasses import replace
from pathlib import Path

from kemgen import Library, length, reads, updates, value, writes
from kemgen.graph import sha2_aes
from kemgen.graph.library import BYTES_FILES
from kemgen.graph.model import Kernel, Parameter

from ..saber import kernels as saber_kernels

_SRC = Path(__file__).with_name("src")

P = 761
SMALL_BYTES, RQ_BYTES, ROUNDED_BYTES, RANDOM_BYTES = 191, 1158, 1007, 4 * P
DIAGONALS, SERIES_BYTES, COFACTOR_TERMS, TRIT_WORDS = 2 * P - 1, 1528, 769, 192
STRANDS, STRAND_WORDS = 6, saber_kernels.N
HALF, WORD = "uint16_t", "uint32_t"

_HEADERS = (*BYTES_FILES, _SRC / "kemgen_sntrup.h", _SRC / "kemgen_sntrup_field.h")
_SOURCES = ("sample", "encode", "multiply", "invert", "invert3")
_common = Library(*_HEADERS, *(_SRC / f"sntrup_{name}.c" for name in _SOURCES))
_ntt = Library(
    *_HEADERS, *saber_kernels.ntt.files, _SRC / "kemgen_sntrup_ntt.h", _SRC / "sntrup_ntt.c"
)

_small, _new_small = reads(count=SMALL_BYTES), writes(count=SMALL_BYTES)
_poly, _new_poly, _changed_poly = reads(HALF, P), writes(HALF, P), updates(HALF, P)
_random, _diagonals = reads(count=RANDOM_BYTES), reads("int8_t", DIAGONALS)
_new_strand, _cofactor = writes(WORD, STRAND_WORDS), writes(HALF, COFACTOR_TERMS)


def _kernel(name: str, stage: str, library: Library = _common, **rest: Parameter) -> Kernel:
    return library.kernel(f"kemgen_sntrup_{name}", rest, stage=stage)


small_random = _kernel("small_random", "sample", small=_new_small, random=_random)
short_keys = _common.kernel(
    "kemgen_sntrup_short_keys",
    {"keys": writes(WORD, P), "random": _random},
    stage="sample",
    in_place=True,
)
sort = _kernel("sort", "sort", keys=updates(WORD), count=length("keys"))
short_from_keys = _kernel("short_from_keys", "sample", small=_new_small, keys=reads(WORD, P))

encode = _kernel("encode", "pack", out=writes(count=RQ_BYTES), f=_changed_poly)
encode_rounded = _kernel("encode_rounded", "pack", out=writes(count=ROUNDED_BYTES), f=_changed_poly)
decode = _kernel("decode", "unpack", f=_new_poly, encoded=reads(count=RQ_BYTES))
decode_rounded = _kernel(
    "decode_rounded", "unpack", f=_new_poly, encoded=reads(count=ROUNDED_BYTES)
)
triple_mod3 = _kernel("triple_mod3", "mod3", f=_changed_poly)
recover = _kernel("recover", "mod3", small=_new_small, f=_poly)

diagonals = _kernel("diagonals", "unpack", diagonals=writes("int8_t", DIAGONALS), small=_small)
multiply = _kernel("multiply", "multiply", out=_new_poly, a=_poly, diagonals=_diagonals)
begin_product = _kernel("begin_product", "multiply", out=_new_poly, a=_poly, diagonals=_diagonals)
strand = _kernel("strand", "ntt", _ntt, out=_new_strand, a=_poly, first=value())
small_strand = _kernel(
    "small_strand", "ntt", _ntt, out=_new_strand, diagonals=_diagonals, first=value()
)
y = _kernel("y", "ntt", _ntt, out=_new_strand)
collect = _kernel(
    "collect", "inverse_ntt", _ntt, out=_changed_poly, strand=reads(WORD, STRAND_WORDS), c=value()
)

invert3 = _common.kernel(
    "kemgen_sntrup_invert3",
    {
        "inverse": _new_small,
        "not_invertible": writes(count=1),
        "room": writes(WORD, TRIT_WORDS),
        "g": _small,
    },
    stage="invert3",
    reveals="not_invertible",
)
rerun_if = _common.kernel(
    "kemgen_sntrup_is_set", {"flag": reads(count=1)}, stage="invert3", reruns=True
)
series = _kernel("series", "invert", series=writes(count=SERIES_BYTES), f=_small)
invert = _kernel("invert", "invert", v=_cofactor, r=_cofactor, series=reads(count=SERIES_BYTES))

prefix = _kernel("prefix", "hash", out=writes(count=1), prefix=value())
# Never on an engine, for which constant time is not claimed.
sha512 = replace(sha2_aes.sha512, on_engine=None, stage="hash")
