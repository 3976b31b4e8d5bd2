/* SHA-2 and AES on the chip's engines, through Mbed TLS, which takes ESP-IDF's locks.
 *
 * Under ESP-IDF, each is used if menuconfig has its hardware on. Elsewhere, define KEMGEN_MBEDTLS
 * and link Mbed TLS 3.6 or 4; with 4, call psa_crypto_init first. Otherwise, and whenever Mbed TLS
 * reports a failure, the result comes from the software of kemgen_sha2.h and kemgen_aes.h, whose
 * parameters these share. So none can fail, and no output may overlap an input.
 *
 * Mbed TLS may use the heap, and nothing is promised of its timing or of the engines'. */
#ifndef KEMGEN_ENGINES_H
#define KEMGEN_ENGINES_H

#include <stddef.h>
#include <stdint.h>

void kemgen_engine_sha256(uint8_t out[32], const uint8_t *in, size_t length);
void kemgen_engine_sha512(uint8_t out[64], const uint8_t *in, size_t length);
void kemgen_engine_aes256_ctr(uint32_t *out, size_t words, const uint8_t key[32], unsigned nonce0,
                              unsigned nonce1, unsigned first_block);

#endif
