/* Saber's products by a number-theoretic transform.
 *
 * 2^13 has no roots of unity, so the products are taken over the integers, by way of the prime
 * q = 7456^2 + 1. No sum of them exceeds 256 * 8191 * 12 < q / 2 in size, where 12 is the most that
 * the rank times the largest secret coefficient can be, so its centred residue is the sum itself.
 * The idea is from Chung et al., "NTT Multiplication for NTT-unfriendly Rings" (TCHES 2021).
 *
 * A word holds 38 q either way. Values grow within that, as each function below says. */
#ifndef KEMGEN_SABER_NTT_H
#define KEMGEN_SABER_NTT_H

#include "kemgen_saber.h"

/* A constant w, with 2^32 w / q rounded, which estimates a product's quotient (Shoup's method). */
typedef struct {
    uint32_t value, companion;
} kemgen_twiddle;

#define KEMGEN_SABER_ROWS 85
extern const kemgen_twiddle kemgen_saber_twiddles[KEMGEN_SABER_ROWS][3];

/* From coefficients under 2^13 in size, to values under 10 q. */
void kemgen_saber_ntt(uint32_t f[KEMGEN_SABER_N]);

/* Products of transforms, divided by 2^32. Each is under 2 q in size. out may be a. */
void kemgen_saber_multiply(uint32_t out[KEMGEN_SABER_N], const uint32_t a[KEMGEN_SABER_N],
                           const uint32_t b[KEMGEN_SABER_N]);
void kemgen_saber_multiply_add(uint32_t sum[KEMGEN_SABER_N], const uint32_t a[KEMGEN_SABER_N],
                               const uint32_t b[KEMGEN_SABER_N]);

/* From values under 8 q in size, to the centred coefficients times 2^32. */
void kemgen_saber_inverse_ntt(uint32_t f[KEMGEN_SABER_N]);

#endif
