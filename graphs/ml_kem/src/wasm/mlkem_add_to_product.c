/* t = R t + e */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_ADD_TO_PRODUCT
#include "kemgen_simd.h"

void kemgen_mlkem_add_to_product(uint16_t t[KEMGEN_N], const uint16_t e[KEMGEN_N])
{
    KEMGEN_ROLLED
    for (size_t i = 0; i < KEMGEN_N; i += 8) {
        const v128_t scaled = KEMGEN_RESIDUE(wasm_v128_load(t + i), KEMGEN_R);

        wasm_v128_store(t + i, wasm_i16x8_add(scaled, wasm_v128_load(e + i)));
    }
}
#endif
