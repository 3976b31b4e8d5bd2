/* ByteDecode_d and Decompress_d, which is one rounding product. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_DECOMPRESS
#include "kemgen_simd.h"

KEMGEN_INLINE void decompress(uint16_t *f, const uint8_t *in, unsigned d)
{
    KEMGEN_ROLLED
    for (size_t i = 0; i < KEMGEN_N; i += 8, in += d) {
        const v128_t fraction = wasm_i16x8_shl(kemgen_unpack(in, d), 15 - d);
        const v128_t x = wasm_i16x8_q15mulr_sat(fraction, wasm_i16x8_const_splat(KEMGEN_Q));

        wasm_v128_store(f + i, kemgen_plus(x, KEMGEN_NTT_BIAS));
    }
}

void kemgen_mlkem_decompress4(uint16_t f[KEMGEN_N], const uint8_t in[128])
{
    decompress(f, in, 4);
}

void kemgen_mlkem_decompress5(uint16_t f[KEMGEN_N], const uint8_t in[160])
{
    decompress(f, in, 5);
}

void kemgen_mlkem_decompress10(uint16_t f[KEMGEN_N], const uint8_t in[320])
{
    decompress(f, in, 10);
}

void kemgen_mlkem_decompress11(uint16_t f[KEMGEN_N], const uint8_t in[352])
{
    decompress(f, in, 11);
}
#endif
