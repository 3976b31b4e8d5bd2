/* Between polynomials and the strings that hold d bits of each coefficient, lowest first.
 *
 * Eight coefficients fill d bytes, so each loop takes eight, and unrolls into constant shifts. */
#include "kemgen_arch.h"
#include "kemgen_bytes.h"
#include "kemgen_saber.h"

#define GROUP 8
#define GROUPS (KEMGEN_SABER_N / GROUP)
#define H1 4 /* the specification's rounding constant */

/* Value number i of a group, for d <= 25. */
KEMGEN_INLINE uint32_t get(const uint8_t *in, size_t i, unsigned d)
{
    const size_t first = i * d / 8, last = (i * d + d - 1) / 8;
    uint32_t window = 0;

    KEMGEN_UNROLL
    for (size_t byte = first; byte <= last; byte++) {
        window |= (uint32_t)in[byte] << 8 * (byte - first);
    }
    return window >> i * d % 8 & ((UINT32_C(1) << d) - 1);
}

/* Writes the low d bits of each value. */
KEMGEN_INLINE void put_group(uint8_t *out, const uint32_t values[GROUP], unsigned d)
{
    uint32_t pending = 0;

    KEMGEN_UNROLL
    for (unsigned i = 0; i < GROUP; i++) {
        const unsigned filled = i * d % 8;

        pending |= (values[i] & ((UINT32_C(1) << d) - 1)) << filled;
        KEMGEN_UNROLL
        for (unsigned byte = 0; byte < (filled + d) / 8; byte++) {
            *out++ = (uint8_t)pending;
            pending >>= 8;
        }
    }
}

#ifndef KEMGEN_ASM_SABER_DECODE
KEMGEN_INLINE void decode(uint32_t *f, const uint8_t *in, unsigned d)
{
    for (size_t group = 0; group < GROUPS; group++, f += GROUP, in += d) {
        KEMGEN_UNROLL
        for (size_t i = 0; i < GROUP; i++) {
            f[i] = get(in, i, d);
        }
    }
}

void kemgen_saber_decode10(uint32_t f[KEMGEN_SABER_N], const uint8_t in[320])
{
    decode(f, in, 10);
}

void kemgen_saber_decode13(uint32_t f[KEMGEN_SABER_N], const uint8_t in[416])
{
    decode(f, in, 13);
}
#endif

void kemgen_saber_encode_secret(uint8_t out[416], const uint32_t s[KEMGEN_SABER_N])
{
    for (size_t group = 0; group < GROUPS; group++, s += GROUP, out += 13) {
        uint32_t values[GROUP];

        KEMGEN_UNROLL
        for (size_t i = 0; i < GROUP; i++) {
            values[i] = s[i];
        }
        put_group(out, values, 13);
    }
}

void kemgen_saber_decode_secret(uint32_t s[KEMGEN_SABER_N], const uint8_t in[416])
{
    kemgen_saber_decode13(s, in);
    for (size_t group = 0; group < GROUPS; group++, s += GROUP) {
        uint32_t values[GROUP];

        KEMGEN_UNROLL
        for (size_t i = 0; i < GROUP; i++) {
            values[i] = s[i];
        }
        KEMGEN_UNROLL
        for (size_t i = 0; i < GROUP; i++) {
            s[i] = ((values[i] + 8) & 15) - 8;
        }
    }
}

#ifndef KEMGEN_ASM_SABER_ROUND
void kemgen_saber_round(uint8_t out[320], const uint32_t f[KEMGEN_SABER_N])
{
    for (size_t group = 0; group < GROUPS; group++, f += GROUP, out += 10) {
        uint32_t values[GROUP];

        KEMGEN_UNROLL
        for (size_t i = 0; i < GROUP; i++) {
            values[i] = (f[i] + H1) >> 3;
        }
        put_group(out, values, 10);
    }
}
#endif

/* Only the low 10 bits of v count, so subtracting 2^9 m may ignore m's higher bits. */
KEMGEN_INLINE void hide(uint8_t *out, const uint32_t *v, const uint8_t *m, unsigned d)
{
    for (size_t group = 0; group < GROUPS; group++, v += GROUP, out += d) {
        const uint32_t bits = m[group];
        uint32_t values[GROUP];

        KEMGEN_UNROLL
        for (size_t i = 0; i < GROUP; i++) {
            values[i] = (v[i] + H1 - (bits >> i << 9)) >> (10 - d);
        }
        put_group(out, values, d);
    }
}

KEMGEN_INLINE void recover(uint8_t *m, const uint32_t *v, const uint8_t *in, unsigned d)
{
    const uint32_t h2 = (1u << 8) - (1u << (9 - d)) + H1;

    for (size_t group = 0; group < GROUPS; group++, v += GROUP, in += d) {
        uint32_t bits = 0;

        KEMGEN_UNROLL
        for (size_t i = 0; i < GROUP; i++) {
            bits |= ((v[i] + h2 - (get(in, i, d) << (10 - d))) >> 9 & 1) << i;
        }
        m[group] = (uint8_t)bits;
    }
}

void kemgen_saber_hide3(uint8_t out[96], const uint32_t v[KEMGEN_SABER_N], const uint8_t m[32])
{
    hide(out, v, m, 3);
}

void kemgen_saber_recover3(uint8_t m[32], const uint32_t v[KEMGEN_SABER_N], const uint8_t in[96])
{
    recover(m, v, in, 3);
}

void kemgen_saber_hide4(uint8_t out[128], const uint32_t v[KEMGEN_SABER_N], const uint8_t m[32])
{
    hide(out, v, m, 4);
}

void kemgen_saber_recover4(uint8_t m[32], const uint32_t v[KEMGEN_SABER_N], const uint8_t in[128])
{
    recover(m, v, in, 4);
}

void kemgen_saber_hide6(uint8_t out[192], const uint32_t v[KEMGEN_SABER_N], const uint8_t m[32])
{
    hide(out, v, m, 6);
}

void kemgen_saber_recover6(uint8_t m[32], const uint32_t v[KEMGEN_SABER_N], const uint8_t in[192])
{
    recover(m, v, in, 6);
}

/* A coefficient is the weight of its first mu / 2 bits, less that of the others. `count` of them
 * are weighed at once, in one word. */
KEMGEN_INLINE void cbd(uint32_t *s, const uint8_t *in, unsigned mu, unsigned count)
{
    const unsigned half = mu / 2;
    const uint32_t ones = ((UINT32_C(1) << mu * count) - 1) / ((1u << half) - 1);

    for (size_t group = 0; group < GROUPS; group++, in += mu) {
        KEMGEN_UNROLL
        for (size_t part = 0; part < GROUP / count; part++) {
            const uint32_t bits = get(in, part, mu * count);
            uint32_t weights = 0;

            KEMGEN_UNROLL
            for (unsigned bit = 0; bit < half; bit++) {
                weights += bits >> bit & ones;
            }
            KEMGEN_UNROLL
            for (unsigned i = 0; i < count; i++) {
                *s++ = (weights >> mu * i & 7) - (weights >> (mu * i + half) & 7);
            }
        }
    }
}

void kemgen_saber_cbd6(uint32_t s[KEMGEN_SABER_N], const uint8_t in[192])
{
    cbd(s, in, 6, 4);
}

void kemgen_saber_cbd8(uint32_t s[KEMGEN_SABER_N], const uint8_t in[256])
{
    cbd(s, in, 8, 2);
}

void kemgen_saber_cbd10(uint32_t s[KEMGEN_SABER_N], const uint8_t in[320])
{
    cbd(s, in, 10, 2);
}
