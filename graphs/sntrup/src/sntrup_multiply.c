/* Products with a small polynomial, term by term, in no more room than their operands take.
 *
 * Sums are in two's complement. None reaches 761 * 4591 * 4 < 2^24 in size, even for a damaged key,
 * whose coefficients may be 2. */
#include "kemgen_sntrup_field.h"

#define P KEMGEN_SNTRUP_P

/* x^p = x + 1, so a term that wraps around lands on two neighbours. */
void kemgen_sntrup_diagonals(int8_t diagonals[1521], const uint8_t small[191])
{
    int8_t *const s = diagonals + P - 1;

    for (size_t i = 0; i < P / 4; i++) {
        const uint8_t codes = small[i];

        s[4 * i] = (int8_t)((codes & 3) - 1);
        s[4 * i + 1] = (int8_t)((codes >> 2 & 3) - 1);
        s[4 * i + 2] = (int8_t)((codes >> 4 & 3) - 1);
        s[4 * i + 3] = (int8_t)((codes >> 6) - 1);
    }
    s[P - 1] = (int8_t)(kemgen_sntrup_code(small, P - 1) - 1);
    for (size_t i = 0; i < P - 1; i++) {
        diagonals[i] = (int8_t)(s[i] + s[i + 1]);
    }
    s[0] = (int8_t)(s[0] + s[P - 1]);
}

static uint16_t constant_term(const uint16_t *a, const int8_t *diagonals)
{
    const int8_t *const s = diagonals + P - 1;
    /* In int, since avr-gcc's wider product branches on a sign. These are under 2^15 in size. */
    int32_t sum = (int16_t)a[0] * (s[0] - s[P - 1]);

    for (size_t i = 1; i < P; i++) {
        sum += (int16_t)a[i] * s[P - i];
    }
    return kemgen_sntrup_reduce_signed((uint32_t)sum);
}

void kemgen_sntrup_begin_product(uint16_t out[761], const uint16_t a[761],
                                 const int8_t diagonals[1521])
{
    out[0] = constant_term(a, diagonals);
    for (size_t k = 1; k < P; k++) {
        out[k] = 0;
    }
}

/* Four neighbouring coefficients at once, since they take the same diagonals one after another. */
void kemgen_sntrup_multiply(uint16_t out[761], const uint16_t a[761], const int8_t diagonals[1521])
{
    out[0] = constant_term(a, diagonals);
    for (size_t k = 1; k < P; k += 4) {
        const int8_t *const d = diagonals + k;
        int32_t sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;
        int16_t d0 = d[0], d1 = d[1], d2 = d[2];

        KEMGEN_UNROLL
        for (size_t i = 0; i < P; i++) {
            const int16_t term = (int16_t)a[P - 1 - i], d3 = d[i + 3];

            /* These products are under 2^15 in size, so they fit any int. */
            sum0 += term * d0;
            sum1 += term * d1;
            sum2 += term * d2;
            sum3 += term * d3;
            d0 = d1;
            d1 = d2;
            d2 = d3;
        }
        out[k] = kemgen_sntrup_reduce_signed((uint32_t)sum0);
        out[k + 1] = kemgen_sntrup_reduce_signed((uint32_t)sum1);
        out[k + 2] = kemgen_sntrup_reduce_signed((uint32_t)sum2);
        out[k + 3] = kemgen_sntrup_reduce_signed((uint32_t)sum3);
    }
}
