/* ByteDecode_12, eight coefficients at a time. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_DECODE12
#include "kemgen_simd.h"

KEMGEN_INLINE int decode12(uint16_t *f, const uint8_t *in, size_t length)
{
    v128_t largest = wasm_i16x8_const_splat(0);

    KEMGEN_ROLLED
    for (const uint8_t *const end = in + length; in != end; in += 12, f += 8) {
        const v128_t values = kemgen_unpack(in, 12);

        wasm_v128_store(f, values);
        largest = wasm_i16x8_max(largest, values);
    }
    return wasm_v128_any_true(wasm_i16x8_gt(largest, wasm_i16x8_const_splat(KEMGEN_Q - 1)));
}

void kemgen_mlkem_decode12(uint16_t *f, const uint8_t *in, size_t length)
{
    (void)decode12(f, in, length);
}

int kemgen_mlkem_decode12_checked(uint16_t *f, const uint8_t *in, size_t length)
{
    return decode12(f, in, length);
}
#endif
