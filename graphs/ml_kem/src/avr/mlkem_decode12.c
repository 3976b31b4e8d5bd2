/* ByteDecode_12 (FIPS 203, algorithm 6), a byte at a time. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_DECODE12
#include "kemgen_avr_bits.h"

int kemgen_mlkem_decode12_checked(uint16_t *f, const uint8_t *in, size_t length)
{
    uint16_t wrapped = 0; /* q - 1 - value wraps round if the value is q or more */

    for (const uint8_t *const end = in + length; in != end; in += 3) {
        uint16_t low, high;

        kemgen_split12(&low, &high, in);
        *f++ = low;
        *f++ = high;
        wrapped |= (KEMGEN_Q16 - 1 - low) | (KEMGEN_Q16 - 1 - high);
    }
    return (int)(wrapped >> 15);
}

void kemgen_mlkem_decode12(uint16_t *f, const uint8_t *in, size_t length)
{
    (void)kemgen_mlkem_decode12_checked(f, in, length);
}
#endif
