"""The files in templates/kernels/armv6m."""

from collections.abc import Callable, Mapping

from kemgen.asm.armv6m import (
    encoding,
    f25519,
    fourq,
    keccak,
    ntt,
    products,
)

WRITERS: Mapping[str, Callable[[], list[str]]] = {
    "f25519_columns": f25519.columns,
    "fourq_product": fourq.product,
    "keccak_f1600": keccak.permutation,
    "mlkem_compress": encoding.compress,
    "mlkem_decode12": encoding.decode12,
    "mlkem_dot": products.dot,
    "mlkem_encode12": encoding.encode12,
    "mlkem_inverse_ntt": ntt.inverse,
    "mlkem_multiply_add_pairs": products.multiply_add_pairs,
    "mlkem_ntt": ntt.forward,
}
