/* What SHA-256 and SHA-512 share: big-endian words, the two bitwise functions, and the padding. */
#ifndef KEMGEN_SHA2_WORDS_H
#define KEMGEN_SHA2_WORDS_H

#include "kemgen_bytes.h"
#include "kemgen_table.h"

KEMGEN_INLINE void kemgen_sha2_start(uint32_t *state, const KEMGEN_TABLE uint32_t *initial,
                                     size_t count)
{
#ifdef __AVR__
    for (; count != 0; count--) {
        *state++ = *initial++;
    }
#else
    kemgen_copy_words(state, initial, count);
#endif
}

KEMGEN_INLINE uint32_t kemgen_sha2_choose(uint32_t x, uint32_t y, uint32_t z)
{
    return z ^ (x & (y ^ z));
}

KEMGEN_INLINE uint32_t kemgen_sha2_majority(uint32_t x, uint32_t y, uint32_t z)
{
    return y ^ ((x ^ y) & (y ^ z));
}

KEMGEN_INLINE void kemgen_sha2_load(uint32_t *words, const uint8_t *in, size_t count)
{
    for (; count != 0; count--, in += 4) {
        /* The value is hidden from the optimiser, or a core without a byte swap would call a
         * library. */
        *words++ = kemgen_opaque((uint32_t)in[0] << 8 | in[1]) << 16 | (uint32_t)in[2] << 8 | in[3];
    }
}

KEMGEN_INLINE void kemgen_sha2_store(uint8_t *out, const uint32_t *words, size_t count)
{
    for (; count != 0; count--, out += 4) {
        const uint32_t word = *words++, high = kemgen_opaque(word >> 16);

        out[0] = (uint8_t)(high >> 8);
        out[1] = (uint8_t)high;
        out[2] = (uint8_t)(word >> 8);
        out[3] = (uint8_t)word;
    }
}

/* Fills a block of `count` words with the `rest` bytes that end a message, a one bit, and zeros. */
KEMGEN_INLINE void kemgen_sha2_load_last(uint32_t *block, size_t count, const uint8_t *in,
                                         size_t rest)
{
    uint32_t word = UINT32_C(1) << 31;

    kemgen_wipe_quads(block, count / 4);
    kemgen_sha2_load(block, in, rest / 4);
    for (size_t i = rest; i % 4 != 0; i--) {
        word = word >> 8 | (uint32_t)in[i - 1] << 24;
    }
    block[rest / 4] = word;
}

/* Ends a block with the message's length in bits. */
KEMGEN_INLINE void kemgen_sha2_put_length(uint32_t *block, size_t count, size_t length)
{
    block[count - 2] = (uint32_t)(length >> 15 >> 14); /* size_t may have 16 bits */
    block[count - 1] = (uint32_t)length << 3;
}

#endif
