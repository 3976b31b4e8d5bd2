/* Products of unsigned numbers on the chip's big-number engine, while the core does other work.
 *
 * Numbers are little-endian words, and `words` is 48 or 64. The thread that starts a product must
 * collect it, with the same operands, unchanged. In between it holds ESP-IDF's lock on the engine,
 * so it must not start another or call Mbed TLS.
 *
 * The engine needs ESP-IDF 5.2 or later, with CONFIG_MBEDTLS_HARDWARE_MPI. In any other build,
 * collecting does all the work, in constant time. Nothing is promised of the engine's timing. */
#ifndef KEMGEN_BIGNUM_H
#define KEMGEN_BIGNUM_H

#include <stddef.h>
#include <stdint.h>

void kemgen_bignum_start(const uint32_t *a, const uint32_t *b, size_t words);

/* Returns when the engine is done. Collecting does not need it. */
void kemgen_bignum_wait(void);

/* Writes 2 * words words, apart from the operands, and clears and releases the engine. */
void kemgen_bignum_collect(uint32_t *product, const uint32_t *a, const uint32_t *b, size_t words);

#endif
