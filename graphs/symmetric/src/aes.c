/* AES-256 (FIPS 197) in counter mode, bitsliced: no branch or address depends on the key.
 *
 * Two blocks are eight planes. Plane j holds bit j of every byte, and the byte in row r and column
 * c of block b is its bit 8 r + 2 c + b. ShiftRows is never carried out, which is the fixslicing
 * of Adomnicai and Peyrin (TCHES 2021): after round n, row r lies n r columns to the right of
 * where it belongs, and MixColumns and the round keys allow for that. */
#include "kemgen_aes.h"
#include "kemgen_arch.h"
#include "kemgen_bytes.h"

#define ROUNDS 14
#define PLANES 8
#define SBOX_CONSTANT 0x63u
#define EACH_ROW(byte) ((byte) * UINT32_C(0x01010101))
#define LAST_BYTE UINT32_C(0xC0000000) /* of both blocks */
#define BATCH 32u                      /* blocks whose first round is done together */

KEMGEN_INLINE uint32_t rotate(uint32_t x, unsigned n)
{
    return x >> n | x << (-n & 31);
}

/* Exchanges the bits of *b under the mask with those `shift` places higher in *a. */
KEMGEN_INLINE void exchange(uint32_t *a, uint32_t *b, unsigned shift, uint32_t mask)
{
    const uint32_t change = (*a >> shift ^ *b) & mask;

    *a ^= change << shift;
    *b ^= change;
}

/* From words to planes, or back. Word 2 c + b is column c of block b, with row 0 lowest. */
static void transpose(uint32_t q[PLANES])
{
    KEMGEN_UNROLL
    for (unsigned i = 0; i < PLANES; i += 2) {
        exchange(&q[i], &q[i + 1], 1, EACH_ROW(0x55u));
    }
    KEMGEN_UNROLL
    for (unsigned i = 0; i < 2; i++) {
        exchange(&q[i], &q[i + 2], 2, EACH_ROW(0x33u));
        exchange(&q[i + 4], &q[i + 6], 2, EACH_ROW(0x33u));
    }
    KEMGEN_UNROLL
    for (unsigned i = 0; i < 4; i++) {
        exchange(&q[i], &q[i + 4], 4, EACH_ROW(0x0Fu));
    }
}

#ifndef KEMGEN_ASM_AES_SUBSTITUTE
/* The circuit of Boyar and Peralta (SEA 2010) as Calik shortened it to 113 gates, with their
 * numbering, in which x0 is the highest bit, and in an order that needs few registers. Adding
 * SBOX_CONSTANT is left to the round keys. */
void kemgen_aes_substitute(uint32_t out[PLANES], const uint32_t in[PLANES])
{
    const uint32_t x0 = in[7], x1 = in[6], x2 = in[5], x3 = in[4];
    const uint32_t x4 = in[3], x5 = in[2], x6 = in[1], x7 = in[0];

    const uint32_t y14 = x3 ^ x5, y13 = x0 ^ x6, t0 = x1 ^ x2, y12 = y13 ^ y14;
    const uint32_t t1 = x4 ^ y12, y15 = t1 ^ x5, y10 = y15 ^ t0, y9 = x0 ^ x3;
    const uint32_t y1 = t0 ^ x7, t2 = y12 & y15, y4 = y1 ^ x3, t5 = y4 & x7;
    const uint32_t y5 = y1 ^ x6, y20 = t1 ^ x1, t6 = t5 ^ t2, y8 = x0 ^ x5;
    const uint32_t y3 = y5 ^ y8, y6 = y15 ^ x7, t3 = y3 & y6, t4 = t3 ^ t2;
    const uint32_t y11 = y20 ^ y9, t12 = y9 & y11, t15 = y8 & y10, y16 = t0 ^ y11;
    const uint32_t y19 = y10 ^ y8, t16 = t15 ^ t12, t18 = t6 ^ t16, y17 = y10 ^ y11;
    const uint32_t t22 = t18 ^ y19, t13 = y14 & y17, t14 = t13 ^ t12, t7 = y13 & y16;
    const uint32_t y21 = y13 ^ y16, t17 = t4 ^ t14, t21 = t17 ^ y20, t8 = y5 & y1;
    const uint32_t t9 = t8 ^ t7, t19 = t9 ^ t14, t23 = t19 ^ y21, y2 = y1 ^ x0;
    const uint32_t y7 = x7 ^ y11, t10 = y2 & y7, t11 = t10 ^ t7, t20 = t11 ^ t16;
    const uint32_t t26 = t21 & t23, y18 = x0 ^ y16, t24 = t20 ^ y18, t30 = t23 ^ t24;
    const uint32_t t31 = t22 ^ t26, t27 = t24 ^ t26, t32 = t31 & t30, t33 = t32 ^ t24;
    const uint32_t t34 = t23 ^ t33, t25 = t21 ^ t22, t28 = t25 & t27, t29 = t28 ^ t22;
    const uint32_t z14 = t29 & y2, t35 = t27 ^ t33, z5 = t29 & y7, t36 = t24 & t35;
    const uint32_t t37 = t36 ^ t34, z10 = t37 & y3, z1 = t37 & y6, t38 = t27 ^ t36;
    const uint32_t t39 = t29 & t38, t40 = t25 ^ t39, z4 = t40 & y1, t43 = t29 ^ t40;
    const uint32_t t41 = t40 ^ t37, z3 = t43 & y16, z13 = t40 & y5, t44 = t33 ^ t37;
    const uint32_t z0 = t44 & y15, z2 = t33 & x7, c4 = z0 ^ z2, c12 = z3 ^ z5;
    const uint32_t c14 = c4 ^ c12, c6 = z3 ^ z4, c5 = z1 ^ z0, z12 = t43 & y13;
    const uint32_t z11 = t33 & y4, t42 = t29 ^ t33, c7 = z12 ^ c4, z8 = t41 & y10;
    const uint32_t c9 = z8 ^ c7, t45 = t42 ^ t41, z7 = t45 & y17, c11 = c6 ^ c5;
    const uint32_t c8 = z7 ^ c6, z6 = t42 & y11, c16 = z6 ^ c8, c10 = c8 ^ c9;
    const uint32_t z15 = t42 & y9, z16 = t45 & y14, z9 = t44 & y12, c1 = z15 ^ z16;
    const uint32_t c2 = z10 ^ c1, c17 = z14 ^ c10, c3 = z9 ^ c2, s3 = c3 ^ c11;
    const uint32_t c21 = c2 ^ z11, c13 = z13 ^ c1, s4 = c14 ^ s3, c18 = c13 ^ c14;
    const uint32_t c20 = z15 ^ c16, s6 = c10 ^ c18, c26 = c17 ^ c20, s1 = s3 ^ c16;
    const uint32_t z17 = t41 & y8, s5 = c21 ^ c17, s2 = c26 ^ z17, s7 = z12 ^ c18;
    const uint32_t s0 = c3 ^ c16;

    out[7] = s0;
    out[6] = s1;
    out[5] = s2;
    out[4] = s3;
    out[3] = s4;
    out[2] = s5;
    out[1] = s6;
    out[0] = s7;
}
#endif

#ifndef KEMGEN_ASM_AES_ROUNDS
/* Each byte is replaced by the one that many rows down and columns to the right. */
KEMGEN_INLINE uint32_t neighbour(uint32_t x, unsigned rows, unsigned columns)
{
    const unsigned bits = columns % 4 * 2;
    const uint32_t near = rotate(x, 8 * rows + bits);

    if (bits == 0) {
        return near;
    }
    const uint32_t wrapped = rotate(x, (8 * rows + bits - 8) % 32);

    return wrapped ^ ((near ^ wrapped) & EACH_ROW(0xFFu >> bits));
}

/* MixColumns and AddRoundKey of round n. With d the sum of a byte and the next in its column, the
 * result is 2 d, plus that next byte, plus the d two rows down. */
KEMGEN_INLINE void mix(uint32_t q[PLANES], const uint32_t key[PLANES], unsigned n)
{
    const uint32_t last_next = neighbour(q[7], 1, n), last_d = q[7] ^ last_next;
    uint32_t doubled = 0;

    KEMGEN_UNROLL
    for (unsigned j = 0; j < PLANES; j++) {
        const uint32_t next = j == 7 ? last_next : neighbour(q[j], 1, n);
        const uint32_t d = j == 7 ? last_d : q[j] ^ next;

        if (0x1B >> j & 1) {
            doubled ^= last_d;
        }
        q[j] = doubled ^ next ^ neighbour(d, 2, 2 * n) ^ key[j];
        doubled = d;
    }
}

void kemgen_aes_rounds(uint32_t q[PLANES], const uint32_t *keys)
{
    for (unsigned n = 1; n < ROUNDS; n++, keys += PLANES) {
        if (n % 4 == 0) {
            mix(q, keys, 0);
        } else if (n % 4 == 1) {
            mix(q, keys, 1);
        } else if (n % 4 == 2) {
            mix(q, keys, 2);
        } else {
            mix(q, keys, 3);
        }
        kemgen_aes_substitute(q, q);
    }
}
#endif

/* All ones if bit j of a public byte is set. */
KEMGEN_INLINE uint32_t plane_of(uint32_t byte, unsigned j)
{
    return 0 - (byte >> j & 1);
}

/* A round key as FIPS 197 has it, from the two before. Each column is added to all that follow. */
KEMGEN_INLINE void next_key(uint32_t *next, unsigned turn, uint32_t round_constant)
{
    const uint32_t *const before = next - 2 * PLANES;

    kemgen_aes_substitute(next, next - PLANES);
    KEMGEN_UNROLL
    for (unsigned j = 0; j < PLANES; j++) {
        const uint32_t last = rotate(next[j], 8 * turn + 6) ^ plane_of(SBOX_CONSTANT, j);
        uint32_t x = before[j] ^ (last & EACH_ROW(3u)) ^ (round_constant >> 2 * j & 3);

        x ^= x << 2 & EACH_ROW(0xFCu);
        next[j] = x ^ (x << 4 & EACH_ROW(0xF0u));
    }
}

/* Moves row r of round key n to the right by n r columns, and adds what the S-box left out. */
KEMGEN_INLINE void adapt(uint32_t key[PLANES], unsigned n)
{
    static const uint32_t moved_by_two[4] = {0, 0x0F0F0000, 0x0F000F00, 0x000F0F00};
    const uint32_t rows = moved_by_two[n % 4];

    if (n % 2 != 0) { /* rows 1 and 3 go one further */
        for (unsigned j = 0; j < PLANES; j++) {
            const uint32_t x = key[j];

            key[j] = (x & 0x00FF00FF) | (x << 2 & 0xFC00FC00) | (x >> 6 & 0x03000300);
        }
    }
    KEMGEN_UNROLL
    for (unsigned j = 0; j < PLANES; j++) {
        uint32_t x = key[j] ^ plane_of(SBOX_CONSTANT, j);

        exchange(&x, &x, 4, rows);
        key[j] = x;
    }
}

void kemgen_aes256_expand(uint32_t keys[KEMGEN_AES256_KEY_WORDS], const uint8_t key[32])
{
    for (size_t i = 0; i < 2 * PLANES; i += 2, key += 4) {
        keys[i] = keys[i + 1] =
            key[0] | (uint32_t)key[1] << 8 | (uint32_t)key[2] << 16 | (uint32_t)key[3] << 24;
    }
    transpose(keys);
    transpose(keys + PLANES);

    /* Even keys have RotWord, and a constant, of which each bit is here twice. */
    for (unsigned n = 2; n <= ROUNDS; n += 2) {
        next_key(keys + n * PLANES, 1, 3u << (n - 2));
        if (n != ROUNDS) {
            next_key(keys + (n + 1) * PLANES, 0, 0);
        }
    }
    for (unsigned n = 1; n <= ROUNDS; n++) {
        adapt(keys + n * PLANES, n);
    }
}

/* The first SubBytes of a batch. Its blocks differ only in their last byte, so one pass of the
 * S-box gives `shared`, the other bytes, and one gives `own`, with that of block i in bit i. */
KEMGEN_INLINE void begin_batch(uint32_t shared[PLANES], uint32_t own[PLANES], const uint32_t *keys,
                               uint32_t nonce, uint32_t first)
{
    static const uint32_t counting[PLANES] = {0xAAAAAAAA, 0xCCCCCCCC, 0xF0F0F0F0, 0xFF00FF00,
                                              0xFFFF0000};

    shared[0] = shared[1] = nonce;
    shared[2] = shared[3] = shared[4] = shared[5] = 0;
    shared[6] = shared[7] =
        (rotate(first, 8) & 0xFF00FF00) | (kemgen_opaque(rotate(first, 24)) & 0x00FF00FF);
    transpose(shared);
    for (unsigned j = 0; j < PLANES; j++) {
        shared[j] ^= keys[j];
        own[j] = counting[j] ^ (0 - kemgen_opaque(shared[j] >> 31));
    }
    kemgen_aes_substitute(shared, shared);
    kemgen_aes_substitute(own, own);
}

void kemgen_aes256_stream(uint32_t *out, size_t words, const uint32_t keys[KEMGEN_AES256_KEY_WORDS],
                          unsigned nonce0, unsigned nonce1, unsigned first_block)
{
    const uint32_t nonce = (nonce0 & 0xFF) | (nonce1 & 0xFF) << 8;
    uint32_t block = first_block, shared[PLANES], own[PLANES], q[PLANES];

    while (words != 0) {
        begin_batch(shared, own, keys, nonce, block - block % BATCH);
        do {
            const unsigned shift = 30 - (block % BATCH & ~1u);

            KEMGEN_UNROLL
            for (unsigned j = 0; j < PLANES; j++) {
                q[j] = shared[j] ^ ((shared[j] ^ own[j] << shift) & LAST_BYTE);
            }
            kemgen_aes_rounds(q, keys + PLANES);
            KEMGEN_UNROLL
            for (unsigned j = 0; j < PLANES; j++) {
                q[j] ^= keys[ROUNDS * PLANES + j];
            }
            transpose(q);
            do {
                /* After 14 rounds, rows 1 and 3 are two columns from their places. */
                const uint32_t *const columns = q + block % 2;
                uint32_t c0 = columns[0], c1 = columns[2], c2 = columns[4], c3 = columns[6];

                exchange(&c0, &c2, 0, 0xFF00FF00);
                exchange(&c1, &c3, 0, 0xFF00FF00);
                out[0] = c0;
                out[1] = c1;
                out[2] = c2;
                out[3] = c3;
                out += 4;
                words -= 4;
            } while (++block % 2 != 0 && words != 0);
        } while (block % BATCH != 0 && words != 0);
    }
}

void kemgen_aes256_ctr(uint32_t *out, size_t words, const uint8_t key[32], unsigned nonce0,
                       unsigned nonce1, unsigned first_block)
{
    uint32_t keys[KEMGEN_AES256_KEY_WORDS];

    kemgen_aes256_expand(keys, key);
    kemgen_aes256_stream(out, words, keys, nonce0, nonce1, first_block);
}
