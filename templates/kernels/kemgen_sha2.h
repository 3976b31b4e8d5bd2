/* SHA-256 and SHA-512 (FIPS 180-4). Time and addresses depend on lengths alone, and byte strings
 * may have any alignment. The runtime wipes their locals, with the rest of the stack. */
#ifndef KEMGEN_SHA2_H
#define KEMGEN_SHA2_H

#include <stddef.h>
#include <stdint.h>

#define KEMGEN_SHA256_BLOCK 64

void kemgen_sha256(uint8_t out[32], const uint8_t *in, size_t length);
void kemgen_sha512(uint8_t out[64], const uint8_t *in, size_t length);

/* SHA-256 in steps, so that a long hash is several tasks. Only the last step may take a part of a
 * block. `before` is the number of bytes that the others took. */
void kemgen_sha256_begin(uint32_t state[8], const uint8_t *in, size_t length);
void kemgen_sha256_more(uint32_t state[8], const uint8_t *in, size_t length);
void kemgen_sha256_end(uint8_t out[32], uint32_t state[8], size_t before, const uint8_t *in,
                       size_t length);

#endif
