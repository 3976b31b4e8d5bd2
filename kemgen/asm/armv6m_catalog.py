"""The files in templates/kernels/armv6m."""

import inspect
from collections.abc import Callable, Mapping

from kemgen.asm import (
    armv6m_encoding,
    armv6m_f25519,
    armv6m_fourq,
    armv6m_keccak,
    armv6m_ntt,
    armv6m_products,
)
from kemgen.asm.code import Machine

WRITERS: Mapping[str, Callable[[], list[str]]] = {
    "f25519_columns": armv6m_f25519.columns,
    "fourq_product": armv6m_fourq.product,
    "keccak_f1600": armv6m_keccak.permutation,
    "mlkem_compress": armv6m_encoding.compress,
    "mlkem_decode12": armv6m_encoding.decode12,
    "mlkem_dot": armv6m_products.dot,
    "mlkem_encode12": armv6m_encoding.encode12,
    "mlkem_inverse_ntt": armv6m_ntt.inverse,
    "mlkem_multiply_add_pairs": armv6m_products.multiply_add_pairs,
    "mlkem_ntt": armv6m_ntt.forward,
}


def write(stem: str, _machine: Machine, _sweeps: int) -> tuple[str, list[str]]:
    """The writer's docstring opens the file. Nothing is searched for, so effort plays no part."""
    return inspect.getdoc(WRITERS[stem]) or "", WRITERS[stem]()
