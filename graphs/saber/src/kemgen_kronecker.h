/* Products modulo x^256 + 1 and 2^13, on a multiplier of large integers.
 *
 * Two levels of Karatsuba make nine products of 64 coefficients. Each factor is evaluated at 2^24
 * (Kronecker substitution), which gives 1536 bits. The multiplier is unsigned, so it gets the
 * magnitudes, and the signs are applied afterwards.
 *
 * One of the two polynomials must have no coefficient over 7 in size. Then a slot of a product is
 * at most 64 * 2^12 * 28 < 2^23 in size, and does not run into the next. */
#ifndef KEMGEN_KRONECKER_H
#define KEMGEN_KRONECKER_H

#include <stdint.h>

#define KEMGEN_KRONECKER_FACTORS 9
#define KEMGEN_KRONECKER_WORDS 48 /* of a factor; a product has twice as many */

/* Writes the nine factors of f, end to end. Bit i of *signs is set if factor i is negative. */
void kemgen_kronecker_split(uint32_t *factors, uint32_t *signs, const uint32_t f[256]);

/* out = a b, or sum += a b, from the nine products of their factors. */
void kemgen_kronecker_join(uint32_t out[256], const uint32_t *products, const uint32_t *a_signs,
                           const uint32_t *b_signs);
void kemgen_kronecker_join_add(uint32_t sum[256], const uint32_t *products, const uint32_t *a_signs,
                               const uint32_t *b_signs);

#endif
