/* Karatsuba splits a + b z into the parts a, b and a + b, in that order. Factor 3 i + j is part j,
 * with z = x^64, of part i, with z = x^128. Shifts of signed values are taken to be arithmetic. */
#include "kemgen_kronecker.h"

#include <stddef.h>

#include "kemgen_bytes.h"

#define SLOTS 64
#define SLOT_BITS 24
#define SLOT_MASK ((UINT32_C(1) << SLOT_BITS) - 1)
#define PRODUCT_WORDS (2 * KEMGEN_KRONECKER_WORDS)

/* All ones for a negative value, else 0. */
KEMGEN_INLINE uint32_t sign_of(uint32_t value)
{
    return (uint32_t)((int32_t)value >> 31);
}

/* The low 13 bits, as a signed number. */
KEMGEN_INLINE uint32_t centred(uint32_t value)
{
    return (uint32_t)((int32_t)(value << 19) >> 19);
}

/* out = |f(2^24)|, with f centred. Returns 1 if that took a negation. */
static KEMGEN_NOINLINE uint32_t pack(uint32_t *out, const uint32_t f[SLOTS])
{
    uint32_t sign = 0, borrow = 0;

    for (size_t i = 0; i < SLOTS; i += 4) {
        KEMGEN_UNROLL
        for (size_t j = 0; j < 4; j++) {
            sign = sign_of(centred(f[i + j]) + sign);
        }
    }
    sign = kemgen_opaque(sign);
    for (size_t i = 0; i < SLOTS; i += 4, out += 3) {
        uint32_t slots[4];

        KEMGEN_UNROLL
        for (size_t j = 0; j < 4; j++) {
            const uint32_t value = (centred(f[i + j]) ^ sign) - sign + borrow;

            slots[j] = value & SLOT_MASK;
            borrow = sign_of(value);
        }
        out[0] = slots[0] | slots[1] << 24;
        out[1] = slots[1] >> 8 | slots[2] << 16;
        out[2] = slots[2] >> 16 | slots[3] << 8;
    }
    return sign & 1;
}

static KEMGEN_NOINLINE void add(uint32_t *out, const uint32_t *a, const uint32_t *b)
{
    for (size_t i = 0; i < SLOTS; i += 2) {
        const uint32_t first = a[i] + b[i], second = a[i + 1] + b[i + 1];

        out[i] = first;
        out[i + 1] = second;
    }
}

void kemgen_kronecker_split(uint32_t *factors, uint32_t *signs, const uint32_t f[256])
{
    /* For each factor, the quarters of f that it is the sum of. */
    static const uint8_t quarters[KEMGEN_KRONECKER_FACTORS] = {1, 2, 3, 4, 8, 12, 5, 10, 15};
    uint32_t sum[SLOTS];

    *signs = 0;
    for (unsigned i = 0; i < KEMGEN_KRONECKER_FACTORS; i++) {
        const uint32_t *part = NULL;

        for (unsigned quarter = 0; quarter < 4; quarter++) {
            if ((quarters[i] >> quarter & 1) == 0) {
                continue;
            }
            if (part == NULL) {
                part = f + SLOTS * quarter;
            } else {
                add(sum, part, f + SLOTS * quarter);
                part = sum;
            }
        }
        *signs |= pack(factors + KEMGEN_KRONECKER_WORDS * i, part) << i;
    }
}

/* Coefficient 4 group + j of a product, in the low 13 bits. It is its slot, and the 1 that was
 * borrowed from that if the slot below is negative. */
KEMGEN_INLINE uint32_t coefficient(const uint32_t *product, size_t group, size_t j)
{
    const uint32_t *const words = product + 3 * group;

    switch (j) {
    case 0:
        return words[0] + (group != 0 ? words[-1] >> 31 : 0);
    case 1:
        return ((words[0] >> 23 | words[1] << 9) + 1) >> 1;
    case 2:
        return ((words[1] >> 15) + 1) >> 1;
    default:
        return ((words[2] >> 7) + 1) >> 1;
    }
}

/* Karatsuba's sum l + (m - l - h) z + h z^2, where l, h and m each have two digits of `width`. */
KEMGEN_INLINE void recombine(uint32_t *out, const uint32_t *parts, size_t width)
{
    const uint32_t *const l = parts, *const h = l + 2 * width, *const m = h + 2 * width;

    KEMGEN_UNROLL
    for (size_t i = 0; i < width; i++) {
        const uint32_t shared = l[width + i] - h[i];

        out[i] = l[i];
        out[width + i] = m[i] - l[i] + shared;
        out[2 * width + i] = m[width + i] - h[width + i] - shared;
        out[3 * width + i] = h[width + i];
    }
}

void kemgen_kronecker_join_add(uint32_t sum[256], const uint32_t *products, const uint32_t *a_signs,
                               const uint32_t *b_signs)
{
    const uint32_t signs = *a_signs ^ *b_signs;

    /* Four columns at a time, each the coefficients whose numbers agree modulo 64. */
    for (size_t group = 0; group < SLOTS / 4; group++, sum += 4) {
        uint32_t digits[4][2 * KEMGEN_KRONECKER_FACTORS];

        for (size_t i = 0; i < KEMGEN_KRONECKER_FACTORS; i++) {
            const uint32_t *const product = products + PRODUCT_WORDS * i;
            const uint32_t sign = kemgen_opaque(1 - 2 * (signs >> i & 1));

            KEMGEN_UNROLL
            for (size_t j = 0; j < 4; j++) {
                digits[j][2 * i] = coefficient(product, group, j) * sign;
                digits[j][2 * i + 1] = coefficient(product, group + SLOTS / 4, j) * sign;
            }
        }
        for (size_t j = 0; j < 4; j++) {
            uint32_t halves[3 * 4], whole[8];

            KEMGEN_UNROLL
            for (size_t i = 0; i < 3; i++) {
                recombine(halves + 4 * i, digits[j] + 6 * i, 1);
            }
            recombine(whole, halves, 2);
            KEMGEN_UNROLL
            for (size_t i = 0; i < 4; i++) {
                sum[SLOTS * i + j] += whole[i] - whole[4 + i]; /* x^256 = -1 */
            }
        }
    }
}

void kemgen_kronecker_join(uint32_t out[256], const uint32_t *products, const uint32_t *a_signs,
                           const uint32_t *b_signs)
{
    kemgen_wipe_quads(out, 256 / 4);
    kemgen_kronecker_join_add(out, products, a_signs, b_signs);
}
