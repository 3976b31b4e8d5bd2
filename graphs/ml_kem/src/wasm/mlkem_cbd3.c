/* SamplePolyCBD_3, with each sample's six bits in a lane. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_CBD3
#include "kemgen_simd.h"

void kemgen_mlkem_cbd3(uint16_t f[KEMGEN_N], const uint32_t prf[48])
{
    const uint8_t *in = (const uint8_t *)prf;

    KEMGEN_ROLLED
    for (size_t i = 0; i < KEMGEN_N; i += 8, in += 6) {
        const v128_t bits = kemgen_unpack(in, 6);
        const v128_t sums = wasm_i16x8_add(
            kemgen_field(bits, 0, 011),
            wasm_i16x8_add(kemgen_field(bits, 1, 011), kemgen_field(bits, 2, 011)));
        const v128_t samples = wasm_i16x8_sub(kemgen_field(sums, 0, 7), wasm_u16x8_shr(sums, 3));

        wasm_v128_store(f + i, kemgen_plus(samples, KEMGEN_NTT_BIAS));
    }
}
#endif
