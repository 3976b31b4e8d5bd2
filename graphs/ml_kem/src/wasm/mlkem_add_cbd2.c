/* Adds SamplePolyCBD_2, from 16 bytes at a time. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_ADD_CBD2
#include "kemgen_simd.h"

void kemgen_mlkem_add_cbd2(uint16_t f[KEMGEN_N], const uint32_t prf[32])
{
    KEMGEN_ROLLED
    for (size_t word = 0; word < 32; word += 4) {
        v128_t samples[4];

        kemgen_binomials2(samples, prf + word, KEMGEN_Q);
        KEMGEN_UNROLL
        for (size_t i = 0; i < 4; i++, f += 8) {
            wasm_v128_store(f, wasm_i16x8_add(wasm_v128_load(f), samples[i]));
        }
    }
}
#endif
