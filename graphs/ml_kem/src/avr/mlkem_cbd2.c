/* SamplePolyCBD_2 (FIPS 203, algorithm 8), a byte at a time. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_CBD2
#include "kemgen_avr_bits.h"

void kemgen_mlkem_cbd2(uint16_t f[KEMGEN_N], const uint32_t prf[32])
{
    for (const uint8_t *in = (const uint8_t *)prf; in != (const uint8_t *)(prf + 32); in++) {
        const uint8_t samples = kemgen_binomials2(*in);

        *f++ = (uint8_t)(samples & 0xF) + (KEMGEN_NTT_BIAS - 2u);
        *f++ = (uint8_t)(samples >> 4) + (KEMGEN_NTT_BIAS - 2u);
    }
}
#endif
