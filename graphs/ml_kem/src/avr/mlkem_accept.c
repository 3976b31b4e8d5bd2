/* SampleNTT's rejection (FIPS 203, algorithm 7), a byte at a time. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_ACCEPT
#include "kemgen_avr_bits.h"

uint16_t *kemgen_mlkem_accept(uint16_t *out, const uint32_t *xof, size_t groups)
{
    const uint8_t *const end = (const uint8_t *)(xof + 3 * groups);

    for (const uint8_t *in = (const uint8_t *)xof; in != end; in += 3) {
        uint16_t low, high;

        kemgen_split12(&low, &high, in);
        if (low < KEMGEN_Q16) {
            *out++ = low;
        }
        if (high < KEMGEN_Q16) {
            *out++ = high;
        }
    }
    return out;
}
#endif
