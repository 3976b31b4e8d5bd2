/* Adds the message, with a byte's bits spread over the lanes. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_ADD_MESSAGE
#include "kemgen_simd.h"

void kemgen_mlkem_add_message(uint16_t v[KEMGEN_N], const uint8_t m[32])
{
    const v128_t bits = wasm_i16x8_const(1, 2, 4, 8, 16, 32, 64, 128);

    KEMGEN_ROLLED
    for (size_t byte = 0; byte < 32; byte++, v += 8) {
        const v128_t set = wasm_v128_and(wasm_v128_load8_splat(m + byte), bits);
        const v128_t halves = kemgen_field(wasm_i16x8_eq(set, bits), 0, (KEMGEN_Q + 1) / 2);

        wasm_v128_store(v, wasm_i16x8_add(wasm_v128_load(v), halves));
    }
}
#endif
