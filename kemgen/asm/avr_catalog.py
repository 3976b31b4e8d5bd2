"""The files in templates/kernels/avr that are assembly."""

from collections.abc import Callable, Mapping

from kemgen.asm import avr_f25519, avr_keccak, avr_ml_kem, avr_sntrup

WRITERS: Mapping[str, Callable[[], list[str]]] = {
    "f25519_multiply": avr_f25519.multiply,
    "f25519_scale_add": avr_f25519.scale_add,
    "f25519_square": avr_f25519.square,
    "keccak_f1600": avr_keccak.permutation,
    "mlkem_compress": avr_ml_kem.compress,
    "mlkem_decompress": avr_ml_kem.decompress,
    "mlkem_dot": avr_ml_kem.dot,
    "mlkem_encode12": avr_ml_kem.encode12,
    "mlkem_inverse_ntt": avr_ml_kem.inverse,
    "mlkem_multiply_add_pairs": avr_ml_kem.multiply_add_pairs,
    "mlkem_ntt": avr_ml_kem.forward,
    "sntrup_eliminate": avr_sntrup.eliminate,
}
