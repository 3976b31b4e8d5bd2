/* Streamlined NTRU Prime with p = 761, q = 4591 and w = 286, from its round 3 specification.
 *
 * An element of R/q is p coefficients in [0, q). A small polynomial is always in its encoding, of
 * two bits a coefficient. No time and no address depends on any value, and nothing divides. */
#ifndef KEMGEN_SNTRUP_H
#define KEMGEN_SNTRUP_H

#include <stddef.h>
#include <stdint.h>

#define KEMGEN_SNTRUP_P 761
#define KEMGEN_SNTRUP_Q 4591
#define KEMGEN_SNTRUP_W 286
#define KEMGEN_SNTRUP_SMALL_BYTES 191
#define KEMGEN_SNTRUP_RANDOM_BYTES (4 * KEMGEN_SNTRUP_P)

/* Sampling. A short polynomial comes from sorting keys, whose low bits are its coefficients. The
 * keys may start where the random bytes do. */
void kemgen_sntrup_small_random(uint8_t small[191], const uint8_t random[3044]);
void kemgen_sntrup_short_keys(uint32_t keys[761], const uint8_t random[3044]);
void kemgen_sntrup_sort(uint32_t *keys, size_t count);
void kemgen_sntrup_short_from_keys(uint8_t small[191], const uint32_t keys[761]);

/* Puts the lesser of low[i] and low[i + distance] first, for `count` values of i, `stride` apart. */
void kemgen_sntrup_exchange(uint32_t *low, size_t distance, size_t stride, size_t count);

/* The encoders overwrite f, and the second rounds it to multiples of 3. Any bytes can be
 * decoded. */
void kemgen_sntrup_encode(uint8_t out[1158], uint16_t f[761]);
void kemgen_sntrup_encode_rounded(uint8_t out[1007], uint16_t f[761]);
void kemgen_sntrup_decode(uint16_t f[761], const uint8_t in[1158]);
void kemgen_sntrup_decode_rounded(uint16_t f[761], const uint8_t in[1007]);

/* f = 3 f in R/q, with each centred coefficient then reduced to -1, 0 or 1 modulo 3. */
void kemgen_sntrup_triple_mod3(uint16_t f[761]);

/* f, centred, modulo 3, if that has weight w. If not, w ones and then zeroes. */
void kemgen_sntrup_recover(uint8_t small[191], const uint16_t f[761]);

/* Multiplying by a small s is a matrix that, but for its first row, is constant along diagonals:
 * coefficient k > 0 of a s is the sum of a[i] diagonals[p - 1 + k - i]. */
void kemgen_sntrup_diagonals(int8_t diagonals[1521], const uint8_t small[191]);
void kemgen_sntrup_multiply(uint16_t out[761], const uint16_t a[761], const int8_t diagonals[1521]);

/* Coefficient 0 of that product, and zeroes for the rest. */
void kemgen_sntrup_begin_product(uint16_t out[761], const uint16_t a[761],
                                 const int8_t diagonals[1521]);

/* 1 / g in R/3, if there is one; else *missing is 1. */
void kemgen_sntrup_invert3(uint8_t inverse[191], uint8_t *missing, uint32_t room[192],
                           const uint8_t g[191]);

static inline int kemgen_sntrup_is_set(const uint8_t *flag)
{
    return *flag;
}

/* 1 / (3 f) in R/q, in two steps, as the first p elements of v. sntrup_invert.c has the method. */
void kemgen_sntrup_series(uint8_t series[1528], const uint8_t f[191]);
void kemgen_sntrup_invert(uint16_t v[769], uint16_t r[769], const uint8_t series[1528]);

/* The inner loop of that, over `blocks` runs of KEMGEN_SNTRUP_BLOCK values of i:
 *
 *     v[i] = swap ? r[i] : v[i + 1]        r[i] = (a r[i] + b v[i + 1]) mod q
 *
 * `step` is a and b, each as a fraction 2^32 a / q that is too large by at most 2, and then swap,
 * as a mask. Returns the sum of the new r[i] series[i]. */
#define KEMGEN_SNTRUP_BLOCK 6
uint32_t kemgen_sntrup_eliminate(uint16_t *v, uint16_t *r, const uint8_t *series, size_t blocks,
                                 const uint32_t step[3]);

/* The byte that a hash's input starts with. */
static inline void kemgen_sntrup_prefix(uint8_t *out, uint8_t prefix)
{
    *out = prefix;
}

#endif
