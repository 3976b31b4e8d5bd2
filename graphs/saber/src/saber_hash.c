/* The kernels that run a sponge on a 32-byte seed. */
#include "kemgen_bytes.h"
#include "kemgen_saber.h"

#define AFTER_SEED 8

void kemgen_saber_xof_begin(uint32_t state[KEMGEN_KECCAK_WORDS], const uint8_t seed[32])
{
    kemgen_sponge_seed(state, seed);
    state[AFTER_SEED] = KEMGEN_SUFFIX_SHAKE;
    kemgen_sponge_close(state, KEMGEN_RATE_128);
}

static void store_words(uint8_t *out, const uint32_t *words, size_t count)
{
    if (KEMGEN_WORDWISE((uintptr_t)out)) {
        kemgen_copy_words((void *)out, words, count);
        return;
    }
    for (size_t i = 0; i < 4 * count; i++) {
        out[i] = (uint8_t)(words[i / 4] >> i % 4 * 8);
    }
}

void kemgen_saber_squeeze(uint8_t *out, size_t length, uint32_t state[KEMGEN_KECCAK_WORDS],
                          size_t position)
{
    for (; length != 0; position = 0) {
        const size_t room = KEMGEN_RATE_128 - position;
        const size_t now = length < room ? length : room;

        if (position == 0) {
            kemgen_keccak_f1600(state);
        }
        store_words(out, state + position / 4, now / 4);
        out += now;
        length -= now;
    }
}

void kemgen_saber_matrix_seed(uint8_t seed[32], const uint8_t random[32])
{
    uint32_t state[KEMGEN_KECCAK_WORDS];

    kemgen_saber_xof_begin(state, random);
    kemgen_keccak_f1600(state);
    kemgen_sponge_read(seed, state);
}

void kemgen_saber_g(uint8_t key[32], uint8_t r[32], const uint8_t m[32], const uint8_t h[32])
{
    uint32_t state[KEMGEN_KECCAK_WORDS];

    kemgen_sponge_seed(state, m);
    kemgen_sponge_mix(state, 32, h, 32);
    state[64 / 4] = KEMGEN_SUFFIX_SHA3;
    kemgen_sponge_close(state, KEMGEN_RATE_512);
    kemgen_keccak_f1600(state);
    kemgen_sponge_read(key, state);
    kemgen_sponge_read(r, state + 8);
}
