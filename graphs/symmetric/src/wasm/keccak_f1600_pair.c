/* Keccak-f[1600] on two states, with the same word of each in one vector. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_KECCAK_F1600_PAIR
#include <wasm_simd128.h>

#include "../kemgen_lanes.h"

typedef uint64_t kemgen_keccak_lane __attribute__((vector_size(16)));
#include "kemgen_keccak_rounds.h"

void kemgen_keccak_f1600_pair(uint32_t a[KEMGEN_KECCAK_WORDS], uint32_t b[KEMGEN_KECCAK_WORDS])
{
    kemgen_keccak_lane lanes[25];

    KEMGEN_UNROLL_FULLY
    for (size_t i = 0; i < 25; i++) {
        const v128_t first = wasm_v128_load64_zero(a + 2 * i);

        lanes[i] = (kemgen_keccak_lane)wasm_v128_load64_lane(b + 2 * i, first, 1);
    }
    kemgen_keccak_rounds(lanes);
    KEMGEN_UNROLL_FULLY
    for (size_t i = 0; i < 25; i++) {
        wasm_v128_store64_lane(a + 2 * i, (v128_t)lanes[i], 0);
        wasm_v128_store64_lane(b + 2 * i, (v128_t)lanes[i], 1);
    }
}
#endif
