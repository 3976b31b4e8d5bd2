"""What `kemgen verify` needs beside the reference: digests of long runs, and damaged keys."""

from kemgen.kinds.record import flip_bit
from kemgen.verify.kem.altered_keys import Altered, Refuser, blanked

from .reference import Kyber, Q, coefficients, with_coefficient

# N = 1 is PQClean's nistkat-sha256. N = 100 is of the Kyber team's files, or of the output of
# their KAT generator.
NIST = {
    "ml-kem-512": {
        1: "c70041a761e01cd6426fa60e9fd6a4412c2be817386c8d0f3334898082512782",
        100: "74b470e797cbdbd589a31d387d36c72aad5033446ab5159bf4014c24652b1173",
    },
    "ml-kem-768": {
        1: "5352539586b6c3df58be6158a6250aeff402bd73060b0a3de68850ac074c17c3",
        100: "e5d6911117c708d8342702db222f66bef5ac5b0314fb8bc36eb22a536c9b34fb",
    },
    "ml-kem-1024": {
        1: "f580d851e5fb27e6876e5e203fa18be4cdbfd49e05d48fec3d3992c8f43a13e6",
        100: "81d1ae0468f62154885b6f2a293c0eb48f9339645357a88bbbc186c57ab0ace0",
    },
    "kyber512": {
        1: "bb0481d3325d828817900b709d23917cefbc10026fc857f098979451f67bb0ca",
        100: "0435224d77cc89bf77b82aa82af254b62f25d24e18c44dcd0aa9473cde97217a",
    },
    "kyber768": {
        1: "89e82a5bf2d4ddb2c6444e10409e6d9ca65dafbca67d1a0db2c9b54920a29172",
        100: "b3a12005fe1ce49f5df510aea6a56bfa4bdc2d3d706afb0361d70dc88188a2a6",
    },
    "kyber1024": {
        1: "5afcf2a568ad32d49b55105b032af1850f03f3888ff9e2a72f4059c58e968f60",
        100: "b72b97eb9270d76f2c7a8a0b03022c81c879af9e247abff52405127d77dd3a46",
    },
    "kyber512-90s": {
        1: "7bfe0653b63b3fac7ee300a6e4801046c1a3d8d445b271633b6c9d81ed125e5b",
        100: "71b66a74e74b5696d2406e711f7537c1e659fd632eefc5e9374a276fd133b4c0",
    },
    "kyber768-90s": {
        1: "68bf2e3914c0b4e053cefc67dd9f10f567946da5720f0b453b347610c3cc2c0a",
        100: "7755f161b333d70a6c2cba4239e0f0d6ac54a322d0e60c746387220999eec73f",
    },
    "kyber1024-90s": {
        1: "a1b564348a126a118fbc49a6aeaebcb74896753fd99f30eeb0f75f0b2d25115f",
        100: "ffc857936221276ecc5d16e888d45540b03c1b0b920462a98d883c76bf7efb59",
    },
}

# ML-KEM-768's are from Go's crypto/mlkem, and pq-crystals and mlkem-native both give those of the
# other two sizes. We know of none for Kyber, so those were computed with reference.py.
ACCUMULATED = {
    "ml-kem-512": {
        100: "86b1b4703b8ffef6f7f3290c6dbce4ad954498a0673ded401a94828e8c519a59",
        10_000: "e0112db334d4240ca6feed5b0beab1318925edd4ff7d840c2ebe6d61971fc14c",
    },
    "ml-kem-768": {
        100: "1114b1b6699ed191734fa339376afa7e285c9e6acf6ff0177d346696ce564415",
        10_000: "8a518cc63da366322a8e7a818c7a0d63483cb3528d34a4cf42f35d5ad73f22fc",
    },
    "ml-kem-1024": {
        100: "800018fec3e2723f73f1d657fe239b4d5d8782efaade297e8cd448e54cc2ac00",
        10_000: "f1a3925c9cf8538bb104c56efb2f5ecb74cc3df25087460b73f6c873e96bcb6a",
    },
    "kyber512": {
        100: "62d66bcdd311c034a663f11225832622138c072b05614ce8f226c71f4ae33620",
        1_000: "a950d90dd3c611216fd778424e623e02be4c02bfd59c4438369cf4e839363a58",
    },
    "kyber768": {
        100: "efa859b9ea47a462113bc19f6be3a1b58e7fffb9ce5596e37de666dc6dfbcf4e",
        1_000: "07d11f767a58da7e6833041ed0827f1b13826f7ca5afa35f3c511feedeb32cb1",
    },
    "kyber1024": {
        100: "6d120e23ae49e0042ea5a7e421abb2300391432d06516f87aeb3a0bd146295e3",
        1_000: "ebbf14b70f351cf4c49b07918dfc95970d4f8d9275958d745dd19dc3dd267ea3",
    },
    "kyber512-90s": {
        100: "2c19765ded09d9271d0d4b89fc838f86cc26b701156d41960213953062decbc1",
        1_000: "a22cc8e9f48c359e45a4a5d3c9c92a763c72b40ed454259349ffab139c923e7b",
    },
    "kyber768-90s": {
        100: "f7c9fa420329699f8d59b66496e5537c475f37d9b23f9cb4b387e62ba4050832",
        1_000: "4c5e83d0670a2a8f2743073588d0c7db78ed45ad19afc6827b187feb6966aa70",
    },
    "kyber1024-90s": {
        100: "c2ab38bf21d08b9054749420127c8b3b4a01c63ac254cdab053ecbce11361928",
        1_000: "2276f5dc8b1289e4f04e860f3a9f6a6c30e2fcf161f6b0ff01d6a09ed344fc52",
    },
}


_ROW_BYTES = 384


def _of_kyber(scheme: Kyber, dk: bytes) -> Altered:
    s_bytes = _ROW_BYTES * scheme.k
    rows = {f"s[{i}]": slice(_ROW_BYTES * i, _ROW_BYTES * (i + 1)) for i in range(scheme.k)}
    parts = {"s": slice(0, s_bytes), **rows, "H(ek)": slice(-64, -32)}
    yield from blanked(dk, {**parts, "first half": slice(0, len(dk) // 2)})
    yield "with z = 0", dk[:-32] + bytes(32), Refuser.NONE
    zeroed = dk[2 * s_bytes :].rjust(len(dk), b"\0")
    yield "with its s and t zeroed", zeroed, Refuser.DECAPS
    refuser = Refuser.NONE if scheme.allows_zero_secret else Refuser.DECAPS
    yield "with s = 0, t = 0 and the right hash", _hashed_again(scheme, zeroed), refuser

    for form, prefix in _pkcs8_prefixes(scheme).items():
        yield f"in a PKCS#8 file of {form}", (prefix + dk)[: len(dk)], Refuser.DECAPS
    for shift in (3, _ROW_BYTES):
        yield f"read {shift} bytes early", (bytes(shift) + dk)[: len(dk)], Refuser.DECAPS
        yield f"read {shift} bytes late", dk[shift:] + dk[:shift], Refuser.DECAPS

    # Each place in a group of eight coefficients, and each polynomial of s and of t.
    in_s = (256 * (place % scheme.k) + 33 * place for place in range(8))
    for index in (*in_s, *range(256 * scheme.k + 255, 512 * scheme.k, 256)):
        key = _hashed_again(scheme, _with_sums_kept(dk, index, Q))
        yield f"with coefficient {index} = q", key, Refuser.DECAPS
    for row in range(scheme.k):
        for index in (256 * row, 256 * row + 255):
            key = with_coefficient(dk, index, (coefficients(dk, row)[index % 256] + 1) % Q)
            yield f"with coefficient {index} increased", key, Refuser.DECAPS
        key = _with_sums_kept(dk, 256 * row, (coefficients(dk, row)[0] + 1) % Q)
        yield f"with two coefficients of s[{row}] changed", key, Refuser.CHECK_DK
    for bit in range(12):
        place = 12 * (256 * (bit % scheme.k) + 21 * bit) + bit
        yield f"with bit {place} flipped", flip_bit(dk, place), Refuser.CHECK_DK


def _hashed_again(scheme: Kyber, dk: bytes) -> bytes:
    return dk[:-64] + scheme.hash_ek(dk[_ROW_BYTES * scheme.k : -64]) + dk[-32:]


def _with_sums_kept(dk: bytes, index: int, value: int) -> bytes:
    """Set a coefficient, and make up for it in another, so that both of its row's sums stay."""
    row, other = coefficients(dk, index // 256), index ^ 2
    balance = (row[other % 256] + row[index % 256] - value) % Q
    return with_coefficient(with_coefficient(dk, index, value), other, balance)


def _pkcs8_prefixes(scheme: Kyber) -> dict[str, bytes]:
    """What comes before the expanded key in the two forms of file that hold one."""

    def opening(tag: int, size: int) -> bytes:
        return bytes([tag, 0x82]) + size.to_bytes(2, "big")

    def file(inner: bytes) -> bytes:
        version_and_oid = bytes.fromhex("020100 300b 0609 6086480165030404") + bytes([scheme.k - 1])
        body = version_and_oid + opening(0x04, len(inner) + size) + inner
        return opening(0x30, len(body) + size) + body

    size = scheme.sizes["dk"]
    expanded, seed = opening(0x04, size), b"\x04\x40" + bytes(range(64))
    both = opening(0x30, len(seed + expanded) + size) + seed + expanded
    return {"the expanded key": file(expanded), "both seed and key": file(both)}


ALTERED_DKS = dict.fromkeys(NIST, _of_kyber)
