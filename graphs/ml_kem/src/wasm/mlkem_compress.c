/* Compress_d and ByteEncode_d, eight coefficients at a time. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_COMPRESS
#include "kemgen_simd.h"

/* With its factor rounded down, the quotient is right or 1 too small. The remainder tells which. */
KEMGEN_INLINE void compress(uint8_t *out, const uint16_t *f, unsigned d)
{
    const v128_t factor = wasm_u16x8_splat((uint16_t)((UINT32_C(1) << (15 + d)) / KEMGEN_Q));

    KEMGEN_ROLLED
    for (size_t i = 0; i < KEMGEN_N; i += 8, out += d) {
        const v128_t x = KEMGEN_RESIDUE(wasm_v128_load(f + i), 1);
        const v128_t quotient = wasm_i16x8_q15mulr_sat(x, factor);
        const v128_t remainder = kemgen_less_multiple(wasm_i16x8_shl(x, d), quotient);
        const v128_t too_small = wasm_i16x8_gt(remainder, wasm_i16x8_const_splat(KEMGEN_Q / 2));

        kemgen_pack(out, kemgen_field(wasm_i16x8_sub(quotient, too_small), 0, (1u << d) - 1), d);
    }
}

void kemgen_mlkem_compress1(uint8_t *out, const uint16_t *f)
{
    compress(out, f, 1);
}

void kemgen_mlkem_compress4(uint8_t *out, const uint16_t *f)
{
    compress(out, f, 4);
}

void kemgen_mlkem_compress5(uint8_t *out, const uint16_t *f)
{
    compress(out, f, 5);
}

void kemgen_mlkem_compress10(uint8_t *out, const uint16_t *f)
{
    compress(out, f, 10);
}

void kemgen_mlkem_compress11(uint8_t *out, const uint16_t *f)
{
    compress(out, f, 11);
}
#endif
