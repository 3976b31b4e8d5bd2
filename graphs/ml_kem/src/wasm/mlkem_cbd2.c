/* SamplePolyCBD_2, from 16 bytes at a time. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_CBD2
#include "kemgen_simd.h"

void kemgen_mlkem_cbd2(uint16_t f[KEMGEN_N], const uint32_t prf[32])
{
    KEMGEN_ROLLED
    for (size_t word = 0; word < 32; word += 4, f += 32) {
        v128_t samples[4];

        kemgen_binomials2(samples, prf + word, KEMGEN_NTT_BIAS);
        kemgen_scatter(f, samples, 4, 8);
    }
}
#endif
