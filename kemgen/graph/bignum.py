"""Products of large numbers, on an engine that works between `start` and `collect`.

Operands have 48 or 64 words, and `collect` is given the same ones again: a build without the
engine multiplies them there.
"""

from kemgen.graph.declarations import Library, length, reads, writes
from kemgen.graph.model import Parameter
from kemgen.locations import COMMON_KERNELS

BIGNUM_FILES = (COMMON_KERNELS / "kemgen_bignum.h", COMMON_KERNELS / "bignum.c")

_bignum = Library(*BIGNUM_FILES).kernel
_operands: dict[str, Parameter] = {
    "a": reads("uint32_t"),
    "b": reads("uint32_t"),
    "words": length("a"),
}

start = _bignum("kemgen_bignum_start", _operands, stage="start", starts="bignum")
collect = _bignum(
    "kemgen_bignum_collect",
    {"product": writes("uint32_t"), **_operands},
    stage="collect",
    collects="bignum",
    wait="kemgen_bignum_wait",
)
