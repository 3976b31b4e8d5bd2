"""The files in templates/kernels/avr that are assembly."""

from collections.abc import Callable, Mapping

from kemgen.asm.avr import f25519, keccak, ml_kem, sntrup

WRITERS: Mapping[str, Callable[[], list[str]]] = {
    "f25519_multiply": f25519.multiply,
    "f25519_scale_add": f25519.scale_add,
    "f25519_square": f25519.square,
    "keccak_f1600": keccak.permutation,
    "mlkem_compress": ml_kem.compress,
    "mlkem_decompress": ml_kem.decompress,
    "mlkem_dot": ml_kem.dot,
    "mlkem_encode12": ml_kem.encode12,
    "mlkem_inverse_ntt": ml_kem.inverse,
    "mlkem_multiply_add_pairs": ml_kem.multiply_add_pairs,
    "mlkem_ntt": ml_kem.forward,
    "sntrup_eliminate": sntrup.eliminate,
}
