"""The checks in C that `kemgen verify` runs on a component which holds ML-KEM's kernels."""

from pathlib import Path

from kemgen.verify.contract import KernelCheck

KERNEL_CHECKS = [
    KernelCheck(
        Path(__file__).with_name("check_mlkem.c"),
        "ML-KEM's encodings",
        needs=("mlkem_encode.c", "mlkem_arithmetic.c"),
        passes=32,  # by then, every value has been in every place of an encoder's loop
    ),
    KernelCheck(
        Path(__file__).with_name("check_mlkem_ntt.c"),
        "ML-KEM's arithmetic",
        needs=("mlkem_arithmetic.c", "mlkem_ntt.c"),
        passes=32,
    ),
]
