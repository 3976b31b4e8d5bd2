/* Saber's kernels (round 3), but for Kronecker substitution, which kemgen_kronecker.h has.
 *
 * A polynomial is 256 words, in two's complement. Only their low 13 bits count, so sums may wrap.
 * Byte strings may have any alignment. Time and addresses depend on no coefficient. */
#ifndef KEMGEN_SABER_H
#define KEMGEN_SABER_H

#include <stddef.h>
#include <stdint.h>

#include "kemgen_sha3.h"

#define KEMGEN_SABER_N 256

/* SHAKE128 of a seed, a piece at a time. `position` is the number of bytes taken so far, modulo
 * the rate. It and `length` are multiples of 4. */
void kemgen_saber_xof_begin(uint32_t state[KEMGEN_KECCAK_WORDS], const uint8_t seed[32]);
void kemgen_saber_squeeze(uint8_t *out, size_t length, uint32_t state[KEMGEN_KECCAK_WORDS],
                          size_t position);

/* The first 32 bytes of SHAKE128(random), which keeps the generator's own output out of the key. */
void kemgen_saber_matrix_seed(uint8_t seed[32], const uint8_t random[32]);

/* key || r = SHA3-512(m || h) */
void kemgen_saber_g(uint8_t key[32], uint8_t r[32], const uint8_t m[32], const uint8_t h[32]);

/* The centred binomial distribution, from 6, 8 or 10 bits a coefficient. */
void kemgen_saber_cbd6(uint32_t s[KEMGEN_SABER_N], const uint8_t in[192]);
void kemgen_saber_cbd8(uint32_t s[KEMGEN_SABER_N], const uint8_t in[256]);
void kemgen_saber_cbd10(uint32_t s[KEMGEN_SABER_N], const uint8_t in[320]);

/* Coefficients in [0, 2^10) or [0, 2^13). */
void kemgen_saber_decode10(uint32_t f[KEMGEN_SABER_N], const uint8_t in[320]);
void kemgen_saber_decode13(uint32_t f[KEMGEN_SABER_N], const uint8_t in[416]);

/* A secret takes 13 bits a coefficient. Decoding trusts it to be small, and reads 4 of them. */
void kemgen_saber_encode_secret(uint8_t out[416], const uint32_t s[KEMGEN_SABER_N]);
void kemgen_saber_decode_secret(uint32_t s[KEMGEN_SABER_N], const uint8_t in[416]);

/* Rounds from 13 bits to 10, and encodes. out may start where f does. */
void kemgen_saber_round(uint8_t out[320], const uint32_t f[KEMGEN_SABER_N]);

/* The last part of a ciphertext, at 3, 4 or 6 bits a coefficient, from v and the message. out may
 * start where v does. */
void kemgen_saber_hide3(uint8_t out[96], const uint32_t v[KEMGEN_SABER_N], const uint8_t m[32]);
void kemgen_saber_hide4(uint8_t out[128], const uint32_t v[KEMGEN_SABER_N], const uint8_t m[32]);
void kemgen_saber_hide6(uint8_t out[192], const uint32_t v[KEMGEN_SABER_N], const uint8_t m[32]);

/* The message, from v and that part. */
void kemgen_saber_recover3(uint8_t m[32], const uint32_t v[KEMGEN_SABER_N], const uint8_t in[96]);
void kemgen_saber_recover4(uint8_t m[32], const uint32_t v[KEMGEN_SABER_N], const uint8_t in[128]);
void kemgen_saber_recover6(uint8_t m[32], const uint32_t v[KEMGEN_SABER_N], const uint8_t in[192]);

#endif
