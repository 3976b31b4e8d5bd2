/* What ML-KEM's kernels on AVR share. They work on bytes, since wider shifts are loops there. */
#ifndef KEMGEN_AVR_BITS_H
#define KEMGEN_AVR_BITS_H

#include "../kemgen_mlkem.h"
#include "../kemgen_mlkem_field.h"

#define KEMGEN_Q16 ((uint16_t)KEMGEN_Q)

/* The two 12-bit values in three bytes. */
KEMGEN_INLINE void kemgen_split12(uint16_t *low, uint16_t *high, const uint8_t in[3])
{
    const uint8_t first = in[0], middle = in[1], last = in[2];

    *low = first | (uint16_t)(middle & 0xF) << 8;
    *high = (uint8_t)(middle >> 4) | (uint16_t)(last * 16u);
}

/* Two samples for eta = 2, each as x - y + 2 in its own nibble. */
KEMGEN_INLINE uint8_t kemgen_binomials2(uint8_t bits)
{
    const uint8_t sums = (uint8_t)((bits & 0x55) + ((uint8_t)(bits >> 1) & 0x55));

    return (uint8_t)((sums & 0x33) + 0x22 - ((uint8_t)(sums >> 2) & 0x33));
}

#endif
