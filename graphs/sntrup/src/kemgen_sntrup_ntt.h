/* Products with a small polynomial, over the integers, by the 256-point transform of Saber's kernels.
 *
 * Coefficient k > 0 of a product is coefficient p - 1 + k of a times the diagonals. Both are cut
 * into strands, of every sixth coefficient, which are polynomials in y = x^6. Strand c of their
 * product is the sum over i of strand i of a times strand (c - i) mod 6 of the diagonals, and times
 * y where i > c. Modulo y^256 + 1, its top wraps only onto coefficients that are not wanted.
 *
 * With Q the transform's prime, a sum of six products must stay under 8 Q for the inverse. A layer
 * moves a value under 10 Q by less than 1.07 Q, and the first moves these by at most 0.62 Q and
 * 0.001 Q. So the transforms are under 8.2 Q and 7.5 Q, and each product under 1.3 Q. */
#ifndef KEMGEN_SNTRUP_NTT_H
#define KEMGEN_SNTRUP_NTT_H

#include "kemgen_sntrup.h"

/* The transform of the strand that starts at coefficient `first`, from 0 to 5. */
void kemgen_sntrup_strand(uint32_t out[256], const uint16_t a[761], size_t first);
void kemgen_sntrup_small_strand(uint32_t out[256], const int8_t diagonals[1521], size_t first);

/* The transform of 2^32 y, since a product of transforms is divided by 2^32. */
void kemgen_sntrup_y(uint32_t out[256]);

/* Sets the coefficients that strand c has, after its inverse transform. */
void kemgen_sntrup_collect(uint16_t out[761], const uint32_t strand[256], unsigned c);

#endif
