/* SamplePolyCBD_3 (FIPS 203, algorithm 8), a byte at a time. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_CBD3
#include "kemgen_avr_bits.h"

/* From the low six bits. */
KEMGEN_INLINE uint16_t sample(uint8_t bits)
{
    const uint8_t half = bits >> 1, quarter = half >> 1;
    const uint8_t sums = (uint8_t)((bits & 011) + (half & 011) + (quarter & 011));

    return (uint8_t)((sums & 7) + 3 - (uint8_t)(sums >> 3)) + (KEMGEN_NTT_BIAS - 3u);
}

void kemgen_mlkem_cbd3(uint16_t f[KEMGEN_N], const uint32_t prf[48])
{
    for (const uint8_t *in = (const uint8_t *)prf; in != (const uint8_t *)(prf + 48); in += 3) {
        const uint8_t first = in[0], middle = in[1], last = in[2];

        *f++ = sample(first);
        *f++ = sample((uint8_t)(first >> 6) | (uint8_t)(middle << 2));
        *f++ = sample((uint8_t)(middle >> 4) | (uint8_t)(last << 4));
        *f++ = sample(last >> 2);
    }
}
#endif
