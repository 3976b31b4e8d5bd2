/* Small and short polynomials from random bytes, and the sorting network behind the short ones. */
#include "kemgen_arch.h"
#include "kemgen_sntrup_field.h"

#define P KEMGEN_SNTRUP_P

KEMGEN_INLINE uint32_t word_at(const uint8_t *in)
{
    return in[0] | (uint32_t)in[1] << 8 | (uint32_t)in[2] << 16 | (uint32_t)in[3] << 24;
}

KEMGEN_INLINE uint8_t small_code(const uint8_t *random)
{
    return (uint8_t)((word_at(random) & UINT32_C(0x3FFFFFFF)) * 3 >> 30);
}

void kemgen_sntrup_small_random(uint8_t small[191], const uint8_t random[3044])
{
    for (size_t i = 0; i < P / 4; i++, random += 16) {
        small[i] = (uint8_t)(small_code(random) | small_code(random + 4) << 2 |
                             small_code(random + 8) << 4 | small_code(random + 12) << 6);
    }
    small[P / 4] = small_code(random);
}

void kemgen_sntrup_short_keys(uint32_t keys[761], const uint8_t random[3044])
{
    for (size_t i = 0; i < KEMGEN_SNTRUP_W; i++) {
        keys[i] = word_at(random + 4 * i) & ~UINT32_C(1);
    }
    for (size_t i = KEMGEN_SNTRUP_W; i < P; i++) {
        keys[i] = (word_at(random + 4 * i) & ~UINT32_C(2)) | 1;
    }
}

void kemgen_sntrup_short_from_keys(uint8_t small[191], const uint32_t keys[761])
{
    for (size_t i = 0; i < P / 4; i++, keys += 4) {
        small[i] = (uint8_t)((keys[0] & 3) | (keys[1] & 3) << 2 | (keys[2] & 3) << 4 | keys[3] << 6);
    }
    small[P / 4] = keys[0] & 3;
}

#ifndef KEMGEN_ASM_SNTRUP_EXCHANGE
void kemgen_sntrup_exchange(uint32_t *low, size_t distance, size_t stride, size_t count)
{
    uint32_t *const high = low + distance;

    for (size_t i = 0; count != 0; count--, i += stride) {
        const uint32_t x = low[i], y = high[i], unlike = x ^ y, difference = y - x;
        /* Whether y < x: x's top bit if the top bits differ, and else that of the difference. */
        const uint32_t change =
            unlike & kemgen_sntrup_sign_mask(difference ^ (unlike & (difference ^ x)));

        low[i] = x ^ change;
        high[i] = y ^ change;
    }
}
#endif

/* Compares i with i + distance for each i whose bit `bit` is that of `first`, which is 0 or that
 * bit alone. Those i form runs, which are walked along if they are long, and across if short. */
static void merge_pass(uint32_t *keys, size_t count, unsigned bit, size_t first, size_t distance)
{
    const size_t run = (size_t)1 << bit, end = count - distance;

    if (run > end >> (bit + 1)) {
        for (size_t i = first; i < end; i += 2 * run) {
            kemgen_sntrup_exchange(keys + i, distance, 1, end - i < run ? end - i : run);
        }
    } else {
        for (size_t i = first; i < first + run; i++) {
            kemgen_sntrup_exchange(keys + i, distance, 2 * run, ((end - i - 1) >> (bit + 1)) + 1);
        }
    }
}

/* Batcher's merge exchange: Knuth, volume 3, algorithm 5.2.2 M. */
void kemgen_sntrup_sort(uint32_t *keys, size_t count)
{
    unsigned bits = 0;

    while ((size_t)1 << bits < count) {
        bits++;
    }
    for (unsigned bit = bits; bit-- != 0;) {
        const size_t run = (size_t)1 << bit;

        merge_pass(keys, count, bit, 0, run);
        for (size_t reach = (size_t)1 << (bits - 1); reach > run; reach >>= 1) {
            merge_pass(keys, count, bit, run, reach - run);
        }
    }
}
