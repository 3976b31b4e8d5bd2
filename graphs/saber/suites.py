"""What `kemgen verify` needs beside the reference: digests of long runs, and damaged keys."""

from kemgen.verify.kem.altered_keys import Altered, Refuser, blanked

from .reference import Saber

# N = 1 is PQClean's nistkat-sha256, and N = 100 is of the Saber team's files.
NIST = {
    "lightsaber": {
        1: "dc2233ae221cfabbb1db5ab1a76c93967d37de9f87a8092561f95ab28eff6061",
        100: "cada342810f6a9c3458946c1e9a597de2cd24d2917b1a9470134dfc69203bd3f",
    },
    "saber": {
        1: "c9e2c16f41f162c607a1d5704107159e5e12713b9bb8c356b1d68b216e79096e",
        100: "fd4245143bb26dc0f5b5fa1dc291b1cd5db24f66d2001c28e6d1b35a5ae90067",
    },
    "firesaber": {
        1: "937d9b2e139112e13d4093a6afe715deff476e4d578208b9e8e1809de43835cd",
        100: "6e4d64ff9e509606e893fef8ad3b23b79937b7fd1f6de475e6ae81325d440e92",
    },
}

# We know of no published digests, so these were computed with reference.py.
ACCUMULATED = {
    "lightsaber": {
        100: "8ab41829cf9165576174db7d3f17c3a40cff61acc7a5cd947e212afc6dce62ab",
        1_000: "df6407950b15be3d9eb46bf17f7a0739aa8f112a46412218207c063bef51890e",
    },
    "saber": {
        100: "f72810982ae00f1c6696dd2811aeb8ab12e963bd68a0cf398e68410c5a00de5d",
        1_000: "ec9d2567f1641e4ee59b30e6ca04bb630942cbeb541541510bb5e2f5e87b768b",
    },
    "firesaber": {
        100: "6a3c8942f8691c2ccbe000489b21bf34f1074a4306b20079ad8431c8931dcd60",
        1_000: "ca0784a375d7bdb53cf0ed2aadb4f9aa50cf4cac6c7ee507d6f4f52fa0bed301",
    },
}


def _of_saber(scheme: Saber, dk: bytes) -> Altered:
    s_bytes = len(dk) - scheme.sizes["ek"] - 64
    yield from blanked(dk, {"s": slice(0, s_bytes), "H(ek)": slice(-64, -32)})
    yield "with z = 0", dk[:-32] + bytes(32), Refuser.NONE


ALTERED_DKS = dict.fromkeys(NIST, _of_saber)
