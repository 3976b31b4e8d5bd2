/* Arithmetic modulo 4591 and 3, with no product of more than 32 bits. */
#ifndef KEMGEN_SNTRUP_FIELD_H
#define KEMGEN_SNTRUP_FIELD_H

#include "kemgen_bytes.h"
#include "kemgen_sntrup.h"

/* All ones if the top bit of x is set. */
KEMGEN_INLINE uint32_t kemgen_sntrup_sign_mask(uint32_t x)
{
    return kemgen_opaque(0 - (kemgen_opaque(x) >> 31));
}

/* x mod m, for x < 2 m. */
KEMGEN_INLINE uint16_t kemgen_sntrup_once_below(uint32_t x, uint32_t m)
{
    return (uint16_t)(x - m + (m & kemgen_sntrup_sign_mask(x - m)));
}

/* x mod q, for x < 2^26. The two truncations take less than 0.7 from the quotient. */
KEMGEN_INLINE uint16_t kemgen_sntrup_reduce(uint32_t x)
{
    const uint32_t quotient = (x >> 11) * ((UINT32_C(1) << 28) / KEMGEN_SNTRUP_Q) >> 17;

    return kemgen_sntrup_once_below(x - quotient * KEMGEN_SNTRUP_Q, KEMGEN_SNTRUP_Q);
}

/* The same for x under 2^24 in size, in two's complement. */
KEMGEN_INLINE uint16_t kemgen_sntrup_reduce_signed(uint32_t x)
{
    return kemgen_sntrup_reduce(x + UINT32_C(4096) * KEMGEN_SNTRUP_Q);
}

/* 1 more than coefficient i of a small polynomial. */
KEMGEN_INLINE uint8_t kemgen_sntrup_code(const uint8_t *small, size_t i)
{
    return small[i / 4] >> 2 * (i % 4) & 3;
}

#endif
