/* SHA-256 and SHA-512 (FIPS 180-4). Time and addresses depend on lengths alone, and byte strings
 * may have any alignment. The runtime wipes their locals, with the rest of the stack. */
#ifndef KEMGEN_SHA2_H
#define KEMGEN_SHA2_H

#include <stddef.h>
#include <stdint.h>

#include "kemgen_table.h"

#define KEMGEN_SHA256_BLOCK 64

void kemgen_sha256(uint8_t out[32], const uint8_t *in, size_t length);
void kemgen_sha512(uint8_t out[64], const uint8_t *in, size_t length);

/* SHA-256 in steps, so that a long hash is several tasks. Only the last step may take a part of a
 * block. `before` is the number of bytes that the others took. */
void kemgen_sha256_begin(uint32_t state[8], const uint8_t *in, size_t length);
void kemgen_sha256_more(uint32_t state[8], const uint8_t *in, size_t length);
void kemgen_sha256_end(uint8_t out[32], uint32_t state[8], size_t before, const uint8_t *in,
                       size_t length);

/* The inner loops. Each extends a block to its message schedule in place, and runs all rounds with
 * the constants k. The first finds the block at the start of w, and adds its result to the state.
 * sha512.c describes the second's array. */
void kemgen_sha256_rounds(uint32_t state[8], uint32_t w[64], const KEMGEN_TABLE uint32_t k[64]);
void kemgen_sha512_rounds(uint32_t v[176], const KEMGEN_TABLE uint32_t k[160]);

#endif
