/* Multiples of the base point, computed on the Edwards form of the curve, where the formulas of
 * Hisil, Wong, Carter and Dawson have no exceptions. kemgen/asm/x25519_table.py explains the comb. */
#include "kemgen_bytes.h"
#include "kemgen_x25519.h"

#ifdef KEMGEN_X25519_NO_TABLE

void kemgen_x25519_comb_begin(int32_t state[KEMGEN_X25519_STATE_WORDS])
{
    const uint8_t base_point[32] = {9};

    kemgen_x25519_ladder_begin(state, base_point);
}

void kemgen_x25519_comb(int32_t state[KEMGEN_X25519_STATE_WORDS], const uint8_t scalar[32],
                        unsigned row)
{
    kemgen_x25519_ladder(state, scalar, 32 * row, row == 7 ? 255 : 32 * row + 32);
}

void kemgen_x25519_comb_end(uint8_t u[32], int32_t state[KEMGEN_X25519_STATE_WORDS])
{
    kemgen_x25519_ladder_end(u, state);
}

#else

#include "kemgen_x25519_table.h"

/* The elements of a state: a point in extended coordinates, and a spare. */
#define X (state)
#define Y (state + KEMGEN_F25519_LIMBS)
#define Z (state + 2 * KEMGEN_F25519_LIMBS)
#define T (state + 3 * KEMGEN_F25519_LIMBS)
#define SPARE (state + 4 * KEMGEN_F25519_LIMBS)

void kemgen_x25519_comb_begin(int32_t state[KEMGEN_X25519_STATE_WORDS])
{
    for (size_t n = 0; n < 2; n++) {
        int32_t *const coordinate = n == 0 ? X : Y;
        uint32_t words[8];

        for (size_t i = 0; i < 8; i++) {
            words[i] = comb_start[n][i];
        }
        kemgen_f25519_load(coordinate, words);
        kemgen_f25519_carry(coordinate);
    }
    kemgen_f25519_set(Z, 1);
    kemgen_f25519_multiply(T, X, Y);
    kemgen_f25519_set(SPARE, 0);
}

/* Reads one coordinate of every entry, and keeps that whose mask is set. */
static void look_up(kemgen_f25519 out, const KEMGEN_TABLE uint32_t table[8][COMB_ENTRIES],
                    const uint32_t masks[COMB_ENTRIES])
{
    uint32_t words[8];

    for (size_t i = 0; i < 8; i++) {
        uint32_t word = 0;

        KEMGEN_UNROLL
        for (size_t entry = 0; entry < COMB_ENTRIES; entry++) {
            word |= table[i][entry] & masks[entry];
        }
        words[i] = word;
    }
    kemgen_f25519_load(out, words);
}

/* How both formulas end. E is in X, H in Y, G in Z, and F in SPARE. */
static void complete(int32_t *state)
{
    kemgen_f25519_multiply(T, X, Y);
    kemgen_f25519_multiply(X, X, SPARE);
    kemgen_f25519_multiply(Y, Y, Z);
    kemgen_f25519_multiply(Z, Z, SPARE);
}

/* Adds the multiple that four teeth of a comb spell. The table has those whose last tooth is set,
 * and the others are their negatives. */
static void add_multiple(int32_t *state, size_t comb, uint32_t teeth)
{
    const uint32_t negate = kemgen_opaque(kemgen_opaque(teeth >> 3) - 1);
    const uint32_t index = (teeth ^ negate) & (COMB_ENTRIES - 1);
    uint32_t masks[COMB_ENTRIES];
    kemgen_f25519 other;

    for (uint32_t entry = 0; entry < COMB_ENTRIES; entry++) {
        masks[entry] = kemgen_opaque(0 - (kemgen_opaque((index ^ entry) - 1) >> 31));
    }
    look_up(SPARE, comb_table[comb][0], masks);
    look_up(other, comb_table[comb][1], masks);
    kemgen_f25519_swap(SPARE, other, negate);
    kemgen_f25519_sum_difference(Y, X, Y, X);
    kemgen_f25519_multiply(Y, Y, SPARE);
    kemgen_f25519_multiply(X, X, other);
    kemgen_f25519_sum_difference(Y, X, Y, X);

    look_up(other, comb_table[comb][2], masks);
    kemgen_f25519_multiply(T, T, other);
    kemgen_f25519_sum_difference(Z, SPARE, Z, T);
    kemgen_f25519_swap(Z, SPARE, negate);
    complete(state);
}

/* With F and H both negated, which leaves the point as it is. */
static void double_point(int32_t *state)
{
    kemgen_f25519_square(T, Z);
    kemgen_f25519_sum_difference(SPARE, Z, T, T);
    kemgen_f25519_sum_difference(T, Z, X, Y);
    kemgen_f25519_square(T, T);
    kemgen_f25519_square(X, X);
    kemgen_f25519_square(Y, Y);
    kemgen_f25519_sum_difference(Y, Z, Y, X);
    kemgen_f25519_subtract(X, T, Y);
    kemgen_f25519_carry(X);
    kemgen_f25519_subtract(SPARE, SPARE, Z);
    kemgen_f25519_carry(SPARE);
    complete(state);
}

void kemgen_x25519_comb(int32_t state[KEMGEN_X25519_STATE_WORDS], const uint8_t scalar[32],
                        unsigned row)
{
    for (unsigned comb = 0; comb < COMBS; comb++) {
        uint32_t teeth = 0;

        for (unsigned tooth = 0; tooth < 4; tooth++) {
            teeth |= (kemgen_x25519_clamped(scalar, 4 * comb + tooth) >> row & 1) << tooth;
        }
        add_multiple(state, comb, teeth);
    }
    if (row != 0) {
        double_point(state);
    }
}

void kemgen_x25519_comb_end(uint8_t u[32], int32_t state[KEMGEN_X25519_STATE_WORDS])
{
    /* u = (Z + Y) / (Z - Y), and the ladder ends by dividing its first element by its second. */
    kemgen_f25519_sum_difference(X, Y, Z, Y);
    kemgen_x25519_ladder_end(u, state);
}

#endif
