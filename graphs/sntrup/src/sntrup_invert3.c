/* Inversion in R/3 by 2 p - 1 division steps (Bernstein and Yang, section 6), 32 coefficients at a
 * time. f and g are the remainders, reversed, and v and r their cofactors. */
#include "kemgen_sntrup_field.h"

#define P KEMGEN_SNTRUP_P
#define WORDS 24

/* A bit in `plus` for each coefficient that is 1, and in `minus` for each that is -1. */
typedef struct {
    uint32_t plus, minus;
} trits;

typedef struct {
    trits f, g, v, r;
} column;

/* What a step does, as masks: to add f to g or to subtract it, and whether g becomes the next f. */
typedef struct {
    uint32_t active, negate, swap;
} choice;

/* Takes the multiple of *kept from *reduced, and exchanges the old *reduced into *kept. */
KEMGEN_INLINE void eliminate(trits *kept, trits *reduced, choice c)
{
    const trits a = *reduced, b = *kept;
    const uint32_t flip = (b.plus ^ b.minus) & c.negate;
    const uint32_t plus = (b.plus ^ flip) & c.active, minus = (b.minus ^ flip) & c.active;
    const uint32_t unlike = (a.plus | minus) ^ (a.minus | plus);

    *reduced = (trits){(a.minus | minus) ^ unlike, (a.plus | plus) ^ unlike};
    kept->plus = b.plus ^ (c.swap & (a.plus ^ b.plus));
    kept->minus = b.minus ^ (c.swap & (a.minus ^ b.minus));
}

/* g is divided by x, so this goes from the top down. */
static KEMGEN_NOINLINE void step_remainders(column *state, size_t words, const choice *given)
{
    const choice c = *given;
    trits above = {0, 0};

    for (column *at = state + words; at-- != state;) {
        trits g = at->g;

        eliminate(&at->f, &g, c);
        at->g = (trits){g.plus >> 1 | above.plus << 31, g.minus >> 1 | above.minus << 31};
        above = g;
    }
}

/* v is multiplied by x. Its top bit is lost only where that is zero, or beyond x^p. */
static KEMGEN_NOINLINE void step_cofactors(column *state, size_t words, const choice *given)
{
    const choice c = *given;
    trits below = {0, 0};

    for (column *at = state; at != state + words; at++) {
        trits v = at->v;

        eliminate(&v, &at->r, c);
        at->v = (trits){v.plus << 1 | below.plus >> 31, v.minus << 1 | below.minus >> 31};
        below = v;
    }
}

static size_t words_up_to(size_t degree)
{
    return degree < P ? degree / 32 + 1 : WORDS;
}

void kemgen_sntrup_invert3(uint8_t inverse[191], uint8_t *missing, uint32_t room[192],
                           const uint8_t g[191])
{
    column *const state = (column *)room;
    uint32_t delta = 1;

    kemgen_wipe_quads(room, WORDS * sizeof(column) / 16);
    state[0].f.plus = state[0].r.plus = 1;
    state[(P - 1) / 32].f.minus = UINT32_C(3) << (P - 1) % 32;
    for (size_t i = 0; i < P; i++) {
        /* The value is hidden from the optimiser, or clang sees a test of two bits for 0, and
         * branches. */
        const uint32_t code = kemgen_opaque(kemgen_sntrup_code(g, P - 1 - i));

        state[i / 32].g.plus |= (code >> 1) << i % 32;
        state[i / 32].g.minus |= (kemgen_opaque(code - 1) >> 31) << i % 32;
    }
    for (size_t n = 0; n < 2 * P - 1; n++) {
        const trits f0 = state[0].f, g0 = state[0].g;
        const uint32_t active = kemgen_sntrup_sign_mask((g0.plus | g0.minus) << 31);
        const uint32_t alike = kemgen_sntrup_sign_mask(~(f0.plus ^ g0.plus) << 31);
        const choice c = {active, alike, active & kemgen_sntrup_sign_mask(0 - delta)};

        delta = (delta ^ c.swap) - c.swap + 1;
        /* Higher terms of f and g cannot reach the bottom in the steps that are left. */
        step_remainders(state, words_up_to(2 * P - 2 - n), &c);
        step_cofactors(state, words_up_to(n + 1), &c);
    }
    const uint32_t negate = kemgen_sntrup_sign_mask(state[0].f.minus << 31);

    kemgen_wipe(inverse, KEMGEN_SNTRUP_SMALL_BYTES);
    for (size_t i = 0; i < P; i++) {
        const trits v = state[(P - i) / 32].v;
        const uint32_t value = (v.plus >> (P - i) % 32 & 1) - (v.minus >> (P - i) % 32 & 1);

        inverse[i / 4] |= (uint8_t)(((value ^ negate) - negate + 1) << 2 * (i % 4));
    }
    *missing = kemgen_sntrup_sign_mask(delta | (0 - delta)) & 1;
}
