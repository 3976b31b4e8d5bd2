"""The generated files in ../src, and the function that writes each."""

from kemgen.asm.catalog import routines, sizes

from . import arithmetic

KERNELS = [
    *routines("saber_decode", arithmetic.decode, sizes(10, 13)),
    *routines("saber_inverse_ntt", arithmetic.inverse),
    *routines("saber_multiply", arithmetic.multiply, {"": (False,), "_add": (True,)}),
    *routines("saber_ntt", arithmetic.forward),
    *routines("saber_round", arithmetic.round_and_encode),
]
