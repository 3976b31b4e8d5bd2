"""Digests of long runs, which stand in for vector files."""

ACCUMULATED_CASES = 100

# SHA-256 of the first N cases of the NIST KAT file. N = 1 is PQClean's nistkat-sha256; N = 100 is
# of the Kyber and Saber teams' files, or of the output of their KAT generators.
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
    "sntrup761": {
        1: "afc42c3a5b10f4ef69654250097ebda9b9564570f4086744b24a6daf2bd1f89a",
        100: "36e1e53d4e6e295e8fb804449958ad9a3719aa350e91933c65791b9117382d57",
    },
    # None is published for these, so they were computed with the references in this package.
    "x25519": {
        1: "f4d21ca83061e8e2112e0010227cb2323f2f41ec208e7757b004c3f9359b7261",
        100: "8197ceace6716bf194baf6700860d224dad2496dfa0e01515e32e635dbda5a76",
    },
    "x25519-ml-kem-768": {
        1: "b47e16a0a0ce0ee1ecb4ac0e3457a5f98324117635aa308e5dbf717a2db56a67",
        100: "5f65c2a1ed088224b1665ef39dc63063b197ccafa77de14beca9f903d2077a96",
    },
    "x-wing": {
        1: "b3bc423e2aea12aca26395428d99a6449a6104fa4f0213f36130163a076e398e",
        100: "3c683ad5ee76c03913cf07f6e13de1adc7c9d13cc8d16e9490b0ce262d032dca",
    },
    # Computed with CIRCL 1.6.5's dh/curve4q, as are its accumulated digests below.
    "fourq": {
        1: "dd06262050c6b9676868caed6c9fafb90765593a9aa5bd330f5251468a920cdc",
        100: "cd8bd15f704879930422a9eb6d3941914ab39b0c96ebfed6d838ac0efa4f51fb",
    },
}

# By number of rounds. ML-KEM-768's are from Go's crypto/mlkem; pq-crystals and mlkem-native both
# give the other two sizes'. We know of none for the other schemes, so theirs were computed with
# the references in this package, which reproduce the digests above.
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
    "sntrup761": {100: "8d463ec4adb40913ef99637d65fb76d6cacfb63e5b6a35bd234e5972cee0cd65"},
    "x25519": {
        100: "e15efd2ea7bffc1861ac9dcfefc537e41e4d390f3193e0b565ec6efa946f1ead",
        1_000: "8be8a927129dfd91f96467a855f23631d1cd862b5fd083187c55b78ba90ae213",
    },
    "x25519-ml-kem-768": {
        100: "fb903167abb982020d534ea709933fdf9737b1c191403acb7bc2f86a9316a3fa",
        300: "c9c2b5842e76a030591f1fed655d011d0e0cac47b5bd7e66ff8b9e26ea646dea",
    },
    "x-wing": {
        100: "b037b78614e95b89f6f2f494fe716c838b216615afb5b83ee924285e0b8b70e0",
        300: "0e08c37e25f3cafd491e168834e3eb9fe6b7c39446890dc8e523e9b2bf4892f5",
    },
    # A ciphertext that is refused, as most random ones are, counts as an ss of zeroes.
    "fourq": {
        100: "d2e3d0b000950ebf8fbce776007cbdefed808126ff3a342b140616891e7ab3c9",
        1_000: "b678e4e73852064396333c3911c2fa4d3bf603a1f9730da4f11fa47ba9f2f1ea",
    },
}
