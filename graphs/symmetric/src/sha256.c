/* SHA-256 (FIPS 180-4, section 6.2). */
#include "kemgen_arch.h"
#include "kemgen_sha2.h"
#include "kemgen_sha2_words.h"

#define ROUNDS 64
#define BLOCK_WORDS 16

static const KEMGEN_TABLE uint32_t initial[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};

static const KEMGEN_TABLE uint32_t constants[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

#ifndef KEMGEN_ASM_SHA256_ROUNDS
KEMGEN_INLINE uint32_t rotate(uint32_t x, unsigned n)
{
    return x >> n | x << (32 - n);
}

/* One round. The caller renames the variables in place of moving them. */
KEMGEN_INLINE void step(uint32_t a, uint32_t b, uint32_t c, uint32_t *d, uint32_t e, uint32_t f,
                        uint32_t g, uint32_t *h, uint32_t input)
{
    const uint32_t t1 =
        *h + input + kemgen_sha2_choose(e, f, g) + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25));

    *d += t1;
    *h = t1 + kemgen_sha2_majority(a, b, c) + (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22));
}

void kemgen_sha256_rounds(uint32_t state[8], uint32_t w[ROUNDS],
                          const KEMGEN_TABLE uint32_t k[ROUNDS])
{
    for (uint32_t *next = w + BLOCK_WORDS; next != w + ROUNDS; next++) {
        const uint32_t x = next[-15], y = next[-2];

        *next = next[-16] + next[-7] + (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) +
                (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
    }

    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];

    for (const KEMGEN_TABLE uint32_t *const end = k + ROUNDS; k != end; k += 8, w += 8) {
        step(a, b, c, &d, e, f, g, &h, k[0] + w[0]);
        step(h, a, b, &c, d, e, f, &g, k[1] + w[1]);
        step(g, h, a, &b, c, d, e, &f, k[2] + w[2]);
        step(f, g, h, &a, b, c, d, &e, k[3] + w[3]);
        step(e, f, g, &h, a, b, c, &d, k[4] + w[4]);
        step(d, e, f, &g, h, a, b, &c, k[5] + w[5]);
        step(c, d, e, &f, g, h, a, &b, k[6] + w[6]);
        step(b, c, d, &e, f, g, h, &a, k[7] + w[7]);
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
    state[4] += e;
    state[5] += f;
    state[6] += g;
    state[7] += h;
}
#endif

/* Takes the whole blocks, and returns where the rest begins. */
static const uint8_t *absorb(uint32_t state[8], uint32_t w[ROUNDS], const uint8_t *in,
                             size_t length)
{
    for (; length >= KEMGEN_SHA256_BLOCK; length -= KEMGEN_SHA256_BLOCK) {
        kemgen_sha2_load(w, in, BLOCK_WORDS);
        kemgen_sha256_rounds(state, w, constants);
        in += KEMGEN_SHA256_BLOCK;
    }
    return in;
}

void kemgen_sha256_begin(uint32_t state[8], const uint8_t *in, size_t length)
{
    kemgen_sha2_start(state, initial, 8);
    kemgen_sha256_more(state, in, length);
}

void kemgen_sha256_more(uint32_t state[8], const uint8_t *in, size_t length)
{
    uint32_t w[ROUNDS];

    absorb(state, w, in, length);
}

void kemgen_sha256_end(uint8_t out[32], uint32_t state[8], size_t before, const uint8_t *in,
                       size_t length)
{
    const size_t rest = length % KEMGEN_SHA256_BLOCK;
    uint32_t w[ROUNDS];

    kemgen_sha2_load_last(w, BLOCK_WORDS, absorb(state, w, in, length), rest);
    if (rest >= KEMGEN_SHA256_BLOCK - 8) {
        kemgen_sha256_rounds(state, w, constants);
        kemgen_wipe_quads(w, BLOCK_WORDS / 4);
    }
    kemgen_sha2_put_length(w, BLOCK_WORDS, before + length);
    kemgen_sha256_rounds(state, w, constants);
    kemgen_sha2_store(out, state, 8);
}

void kemgen_sha256(uint8_t out[32], const uint8_t *in, size_t length)
{
    uint32_t state[8];

    kemgen_sha2_start(state, initial, 8);
    kemgen_sha256_end(out, state, 0, in, length);
}
