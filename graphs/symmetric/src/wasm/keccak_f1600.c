/* Keccak-f[1600] on 64-bit locals. The C twin is written for cores with few, narrow registers. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_KECCAK_F1600
#include "../kemgen_sha3.h"

typedef uint64_t kemgen_keccak_lane;
#include "kemgen_keccak_rounds.h"

void kemgen_keccak_f1600(uint32_t state[KEMGEN_KECCAK_WORDS])
{
    uint64_t lanes[25];

    KEMGEN_UNROLL_FULLY
    for (size_t i = 0; i < 25; i++) {
        __builtin_memcpy(&lanes[i], state + 2 * i, 8);
    }
    kemgen_keccak_rounds(lanes);
    KEMGEN_UNROLL_FULLY
    for (size_t i = 0; i < 25; i++) {
        __builtin_memcpy(state + 2 * i, &lanes[i], 8);
    }
}
#endif
