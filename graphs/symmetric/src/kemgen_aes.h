/* The key stream of AES-256 in counter mode, in constant time. The runtime wipes these kernels'
 * locals, with the rest of the stack. */
#ifndef KEMGEN_AES_H
#define KEMGEN_AES_H

#include <stddef.h>
#include <stdint.h>

#define KEMGEN_AES256_KEY_WORDS 120 /* 15 round keys of 8 planes */

/* The stream from block number `first_block` on, as little-endian words; `words` is a multiple of
 * 4. A counter block is the two nonce bytes, ten zeros, and the number, big-endian in 4 bytes. */
void kemgen_aes256_ctr(uint32_t *out, size_t words, const uint8_t key[32], unsigned nonce0,
                       unsigned nonce1, unsigned first_block);

/* The same in two steps, so that many streams share one key schedule. */
void kemgen_aes256_expand(uint32_t keys[KEMGEN_AES256_KEY_WORDS], const uint8_t key[32]);
void kemgen_aes256_stream(uint32_t *out, size_t words, const uint32_t keys[KEMGEN_AES256_KEY_WORDS],
                          unsigned nonce0, unsigned nonce1, unsigned first_block);

/* The inner loops, on the planes that aes.c describes. The first is SubBytes without its constant,
 * and out may be in. The second goes from after the first SubBytes to after the last, with round
 * keys 1 to 13. */
void kemgen_aes_substitute(uint32_t out[8], const uint32_t in[8]);
void kemgen_aes_rounds(uint32_t q[8], const uint32_t *keys);

#endif
