/* From scalars to signed digits. Integers are held 16 bits at a time, so products fit a word. */
#include "kemgen_fourq.h"
#include "kemgen_fourq_tables.h"

#define SCALAR_LIMBS 16
#define PART_LIMBS 4
#define ROUNDING_LIMBS (sizeof kemgen_fourq_rounding[0] / sizeof(uint16_t))
#define NEGATIVE 8u

static void decode(uint16_t *m, const uint8_t *scalar)
{
    for (size_t i = 0; i < SCALAR_LIMBS; i++) {
        m[i] = (uint16_t)(scalar[2 * i] | (unsigned)scalar[2 * i + 1] << 8);
    }
}

static unsigned bit(const uint16_t *number, size_t place)
{
    return (unsigned)number[place / 16] >> place % 16 & 1;
}

/* Clang would see that some of these are a 16-bit overflow, and branch on it. */
static uint32_t carry_of(uint32_t sum)
{
    return kemgen_opaque(sum) >> 16;
}

/* An odd m is the sum of +-2^i, with a plus where bit i + 1 is set, and at i = 255. */
void kemgen_fourq_comb_digits(uint8_t *digits, const uint8_t *scalar)
{
    uint16_t m[SCALAR_LIMBS + 1];

    decode(m, scalar);

    /* An even m moves by N, towards the middle of its range. */
    const uint32_t even = kemgen_opaque((uint32_t)bit(m, 0) - 1);
    const uint32_t downwards = kemgen_opaque(0 - (uint32_t)bit(m, 255));
    uint32_t carry = even & downwards & 1;

    for (size_t i = 0; i < SCALAR_LIMBS; i++) {
        carry += m[i] + ((kemgen_fourq_order[i] ^ downwards) & even & 0xFFFF);
        m[i] = (uint16_t)carry;
        carry = carry_of(carry);
    }
    m[SCALAR_LIMBS] = 1;

    for (size_t comb = 0; comb < FOURQ_COMBS; comb++) {
        for (size_t column = 0; column < FOURQ_SPACING; column++) {
            const size_t first = 4 * FOURQ_SPACING * comb + column + 1;
            const unsigned entry = bit(m, first) | bit(m, first + FOURQ_SPACING) << 1 |
                                   bit(m, first + 2 * FOURQ_SPACING) << 2;

            /* Under a negative top tooth, it is the negative of the entry with the other signs. */
            const uint32_t negative = kemgen_opaque((uint32_t)bit(m, first + 3 * FOURQ_SPACING) - 1);

            *digits++ = (uint8_t)(entry ^ (negative & (NEGATIVE | 7)));
        }
    }
}

/* sum += a b, as far as its limbs reach. */
static void multiply_add(uint16_t *sum, size_t sum_limbs, const uint16_t *a, size_t a_limbs,
                         const KEMGEN_TABLE uint16_t *b, size_t b_limbs)
{
    for (size_t i = 0; i < a_limbs; i++) {
        uint32_t carry = 0;

        for (size_t j = 0; i + j < sum_limbs; j++) {
            carry += sum[i + j] + (j < b_limbs ? (uint32_t)a[i] * b[j] : 0);
            sum[i + j] = (uint16_t)carry;
            carry = carry_of(carry);
        }
    }
}

static void subtract_basis(uint16_t v[4][PART_LIMBS], const uint16_t *times, size_t limbs, size_t i)
{
    for (size_t j = 0; j < 4; j++) {
        multiply_add(v[j], PART_LIMBS, times, limbs, kemgen_fourq_negated_basis[i][j], PART_LIMBS);
    }
}

/* The draft's "Scalar Decomposition and Recoding". */
void kemgen_fourq_decompose(uint8_t *digits, const uint8_t *scalar)
{
    const uint16_t one = 1;
    uint16_t m[SCALAR_LIMBS], v[4][PART_LIMBS];

    decode(m, scalar);
    for (size_t j = 0; j < 4; j++) {
        for (size_t k = 0; k < PART_LIMBS; k++) {
            v[j][k] = j == 0 ? m[k] : 0;
        }
        multiply_add(v[j], PART_LIMBS, &one, 1, kemgen_fourq_offset[j], PART_LIMBS);
    }
    for (size_t i = 0; i < 4; i++) {
        uint16_t t[SCALAR_LIMBS + PART_LIMBS] = {0};

        multiply_add(t, SCALAR_LIMBS + PART_LIMBS, m, SCALAR_LIMBS, kemgen_fourq_rounding[i],
                     ROUNDING_LIMBS);
        subtract_basis(v, t + SCALAR_LIMBS, PART_LIMBS, i);
    }

    /* That is a + c'. If it starts with an even number, a + c does not. */
    const uint16_t even = (uint16_t)kemgen_opaque(bit(v[0], 0) ^ 1);

    subtract_basis(v, &even, 1, 3);

    /* The first part sets the signs. The other three are taken together, a bit of a word each. */
    uint32_t carries = 0;

    for (size_t i = 0; i < 64; i++) {
        const uint32_t negative = kemgen_opaque((uint32_t)(i < 63 ? bit(v[0], i + 1) : 0) - 1);
        const uint32_t bits = bit(v[1], i) | bit(v[2], i) << 1 | bit(v[3], i) << 2;
        const uint32_t entry = bits ^ carries;

        carries = (bits & carries) | (entry & negative);
        digits[i] = (uint8_t)(entry | (negative & NEGATIVE));
    }
    digits[64] = (uint8_t)carries;
}
