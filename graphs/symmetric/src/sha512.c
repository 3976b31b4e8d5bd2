/* SHA-512 (FIPS 180-4, section 6.4), on 32-bit halves. It does not use uint64_t, because compilers
 * for cores without a carry flag, such as Xtensa, add those with a branch on the carry.
 *
 * The working variables do not fit in registers. So one array holds h down to a and then the
 * message schedule, each high half first. A round writes its new a over the word that it has used
 * up, and the next round finds everything one place further on. */
#include "kemgen_arch.h"
#include "kemgen_sha2.h"
#include "kemgen_sha2_words.h"

#define ROUNDS 80
#define BLOCK_BYTES 128
#define BLOCK_HALVES 32

enum { H, G, F, E, D, C, B, A, W }; /* places in that array */

typedef struct {
    uint32_t high, low;
} wide;

/* A sum of at most 15 terms. `top` adds up the low halves without their last four bits, so it
 * does not overflow, and what `low` lost can be read from it. */
typedef struct {
    uint32_t high, low, top;
} sum;

static const KEMGEN_TABLE uint32_t initial[16] = {
    0x6a09e667, 0xf3bcc908, 0xbb67ae85, 0x84caa73b, 0x3c6ef372, 0xfe94f82b, 0xa54ff53a, 0x5f1d36f1,
    0x510e527f, 0xade682d1, 0x9b05688c, 0x2b3e6c1f, 0x1f83d9ab, 0xfb41bd6b, 0x5be0cd19, 0x137e2179,
};

static const KEMGEN_TABLE uint32_t constants[2 * ROUNDS] = {
    0x428a2f98, 0xd728ae22, 0x71374491, 0x23ef65cd, 0xb5c0fbcf, 0xec4d3b2f, 0xe9b5dba5, 0x8189dbbc,
    0x3956c25b, 0xf348b538, 0x59f111f1, 0xb605d019, 0x923f82a4, 0xaf194f9b, 0xab1c5ed5, 0xda6d8118,
    0xd807aa98, 0xa3030242, 0x12835b01, 0x45706fbe, 0x243185be, 0x4ee4b28c, 0x550c7dc3, 0xd5ffb4e2,
    0x72be5d74, 0xf27b896f, 0x80deb1fe, 0x3b1696b1, 0x9bdc06a7, 0x25c71235, 0xc19bf174, 0xcf692694,
    0xe49b69c1, 0x9ef14ad2, 0xefbe4786, 0x384f25e3, 0x0fc19dc6, 0x8b8cd5b5, 0x240ca1cc, 0x77ac9c65,
    0x2de92c6f, 0x592b0275, 0x4a7484aa, 0x6ea6e483, 0x5cb0a9dc, 0xbd41fbd4, 0x76f988da, 0x831153b5,
    0x983e5152, 0xee66dfab, 0xa831c66d, 0x2db43210, 0xb00327c8, 0x98fb213f, 0xbf597fc7, 0xbeef0ee4,
    0xc6e00bf3, 0x3da88fc2, 0xd5a79147, 0x930aa725, 0x06ca6351, 0xe003826f, 0x14292967, 0x0a0e6e70,
    0x27b70a85, 0x46d22ffc, 0x2e1b2138, 0x5c26c926, 0x4d2c6dfc, 0x5ac42aed, 0x53380d13, 0x9d95b3df,
    0x650a7354, 0x8baf63de, 0x766a0abb, 0x3c77b2a8, 0x81c2c92e, 0x47edaee6, 0x92722c85, 0x1482353b,
    0xa2bfe8a1, 0x4cf10364, 0xa81a664b, 0xbc423001, 0xc24b8b70, 0xd0f89791, 0xc76c51a3, 0x0654be30,
    0xd192e819, 0xd6ef5218, 0xd6990624, 0x5565a910, 0xf40e3585, 0x5771202a, 0x106aa070, 0x32bbd1b8,
    0x19a4c116, 0xb8d2d0c8, 0x1e376c08, 0x5141ab53, 0x2748774c, 0xdf8eeb99, 0x34b0bcb5, 0xe19b48a8,
    0x391c0cb3, 0xc5c95a63, 0x4ed8aa4a, 0xe3418acb, 0x5b9cca4f, 0x7763e373, 0x682e6ff3, 0xd6b2b8a3,
    0x748f82ee, 0x5defb2fc, 0x78a5636f, 0x43172f60, 0x84c87814, 0xa1f0ab72, 0x8cc70208, 0x1a6439ec,
    0x90befffa, 0x23631e28, 0xa4506ceb, 0xde82bde9, 0xbef9a3f7, 0xb2c67915, 0xc67178f2, 0xe372532b,
    0xca273ece, 0xea26619c, 0xd186b8c7, 0x21c0c207, 0xeada7dd6, 0xcde0eb1e, 0xf57d4f7f, 0xee6ed178,
    0x06f067aa, 0x72176fba, 0x0a637dc5, 0xa2c898a6, 0x113f9804, 0xbef90dae, 0x1b710b35, 0x131c471b,
    0x28db77f5, 0x23047d84, 0x32caab7b, 0x40c72493, 0x3c9ebe0a, 0x15c9bebc, 0x431d67c4, 0x9c100d4c,
    0x4cc5d4be, 0xcb3e42b6, 0x597f299c, 0xfc657e2a, 0x5fcb6fab, 0x3ad6faec, 0x6c44198c, 0x4a475817,
};

KEMGEN_INLINE wide get(const uint32_t *halves, size_t index)
{
    return (wide){halves[2 * index], halves[2 * index + 1]};
}

KEMGEN_INLINE sum only(wide x)
{
    return (sum){x.high, x.low, x.low >> 4};
}

KEMGEN_INLINE sum plus(sum s, wide x)
{
    return (sum){s.high + x.high, s.low + x.low, s.top + (x.low >> 4)};
}

/* top - low / 16 is 2^28 times the carry, less under 15 for the bits that `top` left out. */
KEMGEN_INLINE void put(uint32_t *halves, size_t index, sum s)
{
    halves[2 * index] = s.high + ((s.top - (s.low >> 4) + 15) >> 28);
    halves[2 * index + 1] = s.low;
}

#ifndef KEMGEN_ASM_SHA512_ROUNDS
/* The low half of x, rotated right by n, which is not a multiple of 32. */
KEMGEN_INLINE uint32_t low_of(wide x, unsigned n)
{
    return n < 32 ? x.low >> n | x.high << (32 - n) : x.high >> (n - 32) | x.low << (64 - n);
}

KEMGEN_INLINE wide big_sigma(wide x, unsigned i, unsigned j, unsigned k)
{
    const wide y = {x.low, x.high};

    return (wide){low_of(y, i) ^ low_of(y, j) ^ low_of(y, k),
                  low_of(x, i) ^ low_of(x, j) ^ low_of(x, k)};
}

KEMGEN_INLINE wide small_sigma(wide x, unsigned i, unsigned j, unsigned shift)
{
    const wide y = {x.low, x.high};

    return (wide){low_of(y, i) ^ low_of(y, j) ^ x.high >> shift,
                  low_of(x, i) ^ low_of(x, j) ^ low_of(x, shift)};
}

/* Word 16 of the message schedule, counting from w. */
KEMGEN_INLINE void schedule(uint32_t *w)
{
    const sum s = plus(only(small_sigma(get(w, 1), 1, 8, 7)), small_sigma(get(w, 14), 19, 61, 6));

    put(w, 16, plus(plus(s, get(w, 9)), get(w, 0)));
}

KEMGEN_INLINE wide get_constant(const KEMGEN_TABLE uint32_t *halves, size_t index)
{
    return (wide){halves[2 * index], halves[2 * index + 1]};
}

KEMGEN_INLINE void step(uint32_t *v, wide constant)
{
    const wide e = get(v, E), f = get(v, F), g = get(v, G);
    sum t = only((wide){kemgen_sha2_choose(e.high, f.high, g.high),
                        kemgen_sha2_choose(e.low, f.low, g.low)});

    t = plus(plus(plus(plus(t, big_sigma(e, 14, 18, 41)), get(v, H)), constant), get(v, W));
    put(v, D, plus(t, get(v, D)));

    const wide a = get(v, A), b = get(v, B), c = get(v, C);

    t = plus(t, (wide){kemgen_sha2_majority(a.high, b.high, c.high),
                       kemgen_sha2_majority(a.low, b.low, c.low)});
    put(v, W, plus(t, big_sigma(a, 28, 34, 39)));
}

void kemgen_sha512_rounds(uint32_t v[2 * (W + ROUNDS)], const KEMGEN_TABLE uint32_t k[2 * ROUNDS])
{
    for (size_t t = 0; t < ROUNDS - 16; t++) {
        schedule(v + 2 * (W + t));
    }
    for (size_t t = 0; t < ROUNDS; t++) {
        step(v + 2 * t, get_constant(k, t));
    }
}
#endif

static void compress(uint32_t state[16], uint32_t v[2 * (W + ROUNDS)])
{
    for (size_t i = 0; i < 8; i++) {
        v[2 * (A - i)] = state[2 * i];
        v[2 * (A - i) + 1] = state[2 * i + 1];
    }
    kemgen_sha512_rounds(v, constants);
    for (size_t i = 0; i < 8; i++) {
        put(state, i, plus(only(get(state, i)), get(v, ROUNDS + A - i)));
    }
}

void kemgen_sha512(uint8_t out[64], const uint8_t *in, size_t length)
{
    uint32_t state[16], v[2 * (W + ROUNDS)];
    uint32_t *const w = v + 2 * W;
    size_t rest = length;

    kemgen_sha2_start(state, initial, 16);
    for (; rest >= BLOCK_BYTES; rest -= BLOCK_BYTES, in += BLOCK_BYTES) {
        kemgen_sha2_load(w, in, BLOCK_HALVES);
        compress(state, v);
    }
    kemgen_sha2_load_last(w, BLOCK_HALVES, in, rest);
    if (rest >= BLOCK_BYTES - 16) {
        compress(state, v);
        kemgen_wipe_quads(w, BLOCK_HALVES / 4);
    }
    kemgen_sha2_put_length(w, BLOCK_HALVES, length);
    compress(state, v);
    kemgen_sha2_store(out, state, 16);
}
