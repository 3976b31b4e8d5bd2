/* Inversion in R/q by 2 p - 1 division steps (Bernstein and Yang, "Fast constant-time gcd
 * computation and modular inversion", section 6), without the remainders.
 *
 * The steps start from F and G, the reversals of x^p - x - 1 and of f. They keep two remainders, and
 * their cofactors v and r of G. A step needs only the remainders' constant terms. One is the pivot,
 * which stays until a swap. The other, at step n, is coefficient n of r times the series G / F, as
 * in the algorithm of Berlekamp and Massey. F is so sparse that this series has tiny integer terms.
 * So two polynomials are stored and reduced, and not four.
 *
 * v and r are stored from their highest term down, so that they run along the series. Before step
 * n neither has a degree over n, and whenever v is added to r, neither has one over p. */
#include "kemgen_arch.h"
#include "kemgen_sntrup_field.h"

#define P KEMGEN_SNTRUP_P
#define Q KEMGEN_SNTRUP_Q
#define BLOCK KEMGEN_SNTRUP_BLOCK
#define CONSTANT 768 /* the place of the constant term: whole blocks, and one for v to move into */
#define BIAS 4       /* makes every term of the series positive */

/* The series has a block of zeroes before its first term. 1 / F is 1 / (1 - x^(p-1) - x^p). */
void kemgen_sntrup_series(uint8_t series[1528], const uint8_t f[191])
{
    uint8_t *const s = series + BLOCK;

    for (size_t i = 0; i < BLOCK; i++) {
        series[i] = BIAS;
    }
    for (size_t n = 0; n < P; n++) {
        s[n] = (uint8_t)(kemgen_sntrup_code(f, P - 1 - n) - 1 + BIAS);
    }
    s[P - 1] = (uint8_t)(s[P - 1] + s[0] - BIAS);
    for (size_t n = P; n < 2 * P; n++) {
        s[n] = (uint8_t)(s[n - P] + s[n - P + 1] - BIAS);
    }
}

#ifndef KEMGEN_ASM_SNTRUP_ELIMINATE
/* The sum of the fractions wraps around as the residue does. Its error, and rounding its top half
 * up, add under a tenth to the result, which is then rounded down. */
uint32_t kemgen_sntrup_eliminate(uint16_t *v, uint16_t *r, const uint8_t *series, size_t blocks,
                                 const uint32_t step[3])
{
    const uint32_t a = step[0], b = step[1];
    const uint16_t swap = (uint16_t)step[2];
    uint32_t sum = 0;

    for (; blocks != 0; blocks--, v += BLOCK, r += BLOCK, series += BLOCK) {
        KEMGEN_UNROLL
        for (size_t i = 0; i < BLOCK; i++) {
            const uint16_t x = r[i], y = v[i + 1];
            const uint16_t top = (uint16_t)(((a * x + b * y) >> 16) + 1);
            const uint16_t result = (uint16_t)((uint32_t)top * Q >> 16);

            v[i] = y ^ (swap & (x ^ y));
            r[i] = result;
            sum += (uint16_t)(result * (unsigned)series[i]); /* at most 4590 * 8 */
        }
    }
    return sum;
}
#endif

/* 2^32 x / q, too large by at most 2, for x <= q. 2^32 / q is 935518 + 59354.97 / 2^16. */
static uint32_t fraction(uint32_t x)
{
    return x * UINT32_C(935518) + (x * UINT32_C(59355) >> 16) + 1;
}

/* x^(q - 2). */
static uint16_t reciprocal(uint32_t x)
{
    uint32_t power = 1;

    for (uint16_t bit = 1 << 12; bit != 0; bit >>= 1) {
        power = kemgen_sntrup_reduce(power * power);
        if ((Q - 2) & bit) {
            power = kemgen_sntrup_reduce(power * x);
        }
    }
    return (uint16_t)power;
}

void kemgen_sntrup_invert(uint16_t v[769], uint16_t r[769], const uint8_t series[1528])
{
    const uint8_t *const s = series + BLOCK;
    uint32_t delta = 1, pivot = 1, term = kemgen_sntrup_reduce((uint32_t)s[0] + Q - BIAS);
    uint32_t v_at_1 = 0, r_at_1 = 1; /* r(1) is what the bias adds to a sum, for each unit */
    size_t blocks = 0;

    for (size_t i = 0; i <= CONSTANT; i++) {
        v[i] = r[i] = 0;
    }
    r[CONSTANT] = 1;
    for (size_t n = 0; n < 2 * P - 1; n++) {
        blocks += BLOCK * blocks <= n && BLOCK * blocks <= P;

        const size_t count = BLOCK * blocks, first = CONSTANT + 1 - count;
        const uint32_t swap = kemgen_sntrup_sign_mask((0 - delta) & (0 - term));
        const uint32_t step[3] = {fraction(pivot), fraction(Q - term), swap};
        const uint32_t sum =
            kemgen_sntrup_eliminate(v + first - 1, r + first, s + n + 2 - count, blocks, step);
        const uint32_t next_at_1 = kemgen_sntrup_reduce(pivot * r_at_1 + (Q - term) * v_at_1);

        v_at_1 ^= swap & (v_at_1 ^ r_at_1);
        r_at_1 = next_at_1;
        pivot ^= swap & (pivot ^ term);
        delta = (delta ^ swap) - swap + 1;
        term = kemgen_sntrup_reduce(sum + BIAS * (Q - r_at_1));
    }
    const uint32_t scale = reciprocal(kemgen_sntrup_reduce(3 * pivot));

    for (size_t i = 0; i < P; i++) {
        v[i] = kemgen_sntrup_reduce(scale * v[CONSTANT - P + i]);
    }
}
