/* What Kyber-90s needs beyond SHA-2, AES and the kernels of ML-KEM, whose ranges hold here too.
 *
 * XOF(rho, j, i) is the stream of AES-256-CTR with the key rho and the nonce j, i. Sampling from it
 * branches on its bytes, which are public. */
#ifndef KEMGEN_KYBER_90S_H
#define KEMGEN_KYBER_90S_H

#include "kemgen_mlkem.h"

/* Enough for a polynomial in all but 1 case in 120. */
#define KEMGEN_KYBER_90S_XOF_WORDS 128

/* (rho, sigma) = digest. This is where rho becomes public. */
void kemgen_kyber_90s_split(uint8_t rho[32], uint8_t sigma[32], const uint8_t digest[64]);

/* a = Parse(XOF(rho, j, i)), in [0, q). */
void kemgen_kyber_90s_sample_ntt(uint16_t a[KEMGEN_N], const uint8_t rho[32], uint32_t j,
                                 uint32_t i);
/* The same, given the start of that stream. If more is needed, it is computed in software. */
void kemgen_kyber_90s_parse(uint16_t a[KEMGEN_N], const uint32_t xof[KEMGEN_KYBER_90S_XOF_WORDS],
                            const uint8_t rho[32], uint32_t j, uint32_t i);
/* sum += Parse(XOF(rho, j, i)) b / R, without ever holding the stream or the polynomial whole. */
void kemgen_kyber_90s_sample_multiply_add(uint16_t sum[KEMGEN_N], const uint8_t rho[32], uint32_t j,
                                          uint32_t i, const uint16_t b[KEMGEN_N]);

#endif
