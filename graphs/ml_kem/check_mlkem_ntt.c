/* ML-KEM's transforms and products, against FIPS 203's definitions, at the ends of their ranges.
 *
 * They reduce lazily. One that leaves too large a value gives the right answers for almost every
 * key and ciphertext, and overflows for a few that an attacker can choose. */
#include <string.h>

#include "check.h"
#include "kemgen_mlkem.h"

#define Q 3329
#define R 1976
#define R_INVERSE 1400
#define INVERSE_OF_128 3303
#define MOST_TERMS 4
#define ROUNDS 8
#define ODD_PAIRS 37

typedef void dot_t(uint16_t *out, const uint16_t *a, const uint16_t *b);

static _Alignas(4) uint16_t f[KEMGEN_N], a[MOST_TERMS * KEMGEN_N], b[MOST_TERMS * KEMGEN_N];
static int32_t wanted[KEMGEN_N], zetas[128];

static void make_zetas(void)
{
    for (int32_t i = 0, power = 1; i < 128; i++, power = power * 17 % Q) {
        size_t reversed = 0;

        for (size_t bit = 0; bit < 7; bit++) {
            reversed |= (size_t)(i >> bit & 1) << (6 - bit);
        }
        zetas[reversed] = power;
    }
}

/* By the round: all the highest value, all the lowest, a mixture of those two, or any values. */
static void fill(uint16_t *values, size_t count, uint32_t lowest, uint32_t highest, uint32_t round)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t any = check_noise();

        any = any << 8 | check_noise();
        const bool is_high = round == 0 || (round != 1 && any % 2);

        values[i] = (uint16_t)(round >= 2 && round % 2 ? lowest + any % (highest - lowest + 1)
                               : is_high               ? highest
                                                       : lowest);
    }
}

static bool is_congruent_and_below(uint32_t limit)
{
    for (size_t i = 0; i < KEMGEN_N; i++) {
        if ((f[i] - wanted[i]) % Q != 0 || f[i] >= limit) {
            return false;
        }
    }
    return true;
}

static void start_from_f(void)
{
    for (size_t i = 0; i < KEMGEN_N; i++) {
        wanted[i] = f[i];
    }
}

/* Its range rests on every product lying within q / 2 of 0, and that fixes each value exactly. */
static void check_ntt(uint32_t round)
{
    fill(f, KEMGEN_N, 4 * Q - 3, 5 * Q, round);
    start_from_f();
    for (size_t length = 128, k = 1; length >= 2; length /= 2) {
        for (size_t start = 0; start < KEMGEN_N; start += 2 * length, k++) {
            for (size_t j = start; j < start + length; j++) {
                const int32_t product = (zetas[k] * wanted[j + length] + Q / 2) % Q - Q / 2;

                wanted[j + length] = wanted[j] - product;
                wanted[j] += product;
            }
        }
    }
    kemgen_mlkem_ntt(f);
    for (size_t i = 0; i < KEMGEN_N; i++) {
        check_that(f[i] == wanted[i], "the NTT is wrong, or reduces too little, in round #");
    }
}

static void check_inverse_ntt(uint32_t round)
{
    fill(f, KEMGEN_N, 0, 4 * Q - 1, round);
    start_from_f();
    for (size_t length = 2, k = 127; length <= 128; length *= 2) {
        for (size_t start = 0; start < KEMGEN_N; start += 2 * length, k--) {
            for (size_t j = start; j < start + length; j++) {
                const int32_t low = wanted[j], high = wanted[j + length];

                wanted[j] = (low + high) % Q;
                wanted[j + length] = zetas[k] * (high - low) % Q;
            }
        }
    }
    for (size_t i = 0; i < KEMGEN_N; i++) {
        wanted[i] *= INVERSE_OF_128 * R % Q;
    }
    kemgen_mlkem_inverse_ntt(f);
    check_that(is_congruent_and_below(4 * Q), "the inverse NTT is wrong in round #");
}

/* wanted += a b / R, for the polynomials that start at `at`. */
static void add_product(size_t at)
{
    for (size_t i = 0; i < KEMGEN_N; i += 2) {
        const int32_t gamma = i % 4 ? Q - zetas[64 + i / 4] : zetas[64 + i / 4];
        const int32_t a0 = a[at + i], a1 = a[at + i + 1], b0 = b[at + i], b1 = b[at + i + 1];

        wanted[i] += (a0 * b0 + a1 * b1 % Q * gamma) % Q * R_INVERSE;
        wanted[i + 1] += (a0 * b1 + a1 * b0) % Q * R_INVERSE;
    }
}

static void check_products(uint32_t round)
{
    static dot_t *const dots[MOST_TERMS] = {kemgen_mlkem_dot1, kemgen_mlkem_dot2,
                                            kemgen_mlkem_dot3, kemgen_mlkem_dot4};

    fill(a, MOST_TERMS * KEMGEN_N, 0, 0xFFF, round);
    fill(b, MOST_TERMS * KEMGEN_N, 0, 0x7FFF, round);
    memset(wanted, 0, sizeof wanted);
    for (size_t term = 0; term < MOST_TERMS; term++) {
        add_product(term * KEMGEN_N);
        dots[term](f, a, b);
        check_that(is_congruent_and_below(Q), "a dot product is wrong in round #");
    }
    fill(f, KEMGEN_N, 3 * Q, 3 * Q, 0);
    start_from_f();
    add_product(0);
    if (round % 4 < 2) {
        kemgen_mlkem_multiply_add(f, a, b);
    } else { /* in two parts, each of an odd number of pairs */
        kemgen_mlkem_multiply_add_part(f, 2 * ODD_PAIRS, a, b, 0);
        kemgen_mlkem_multiply_add_part(f + 2 * ODD_PAIRS, KEMGEN_N - 2 * ODD_PAIRS,
                                       a + 2 * ODD_PAIRS, b + 2 * ODD_PAIRS, 2 * ODD_PAIRS);
    }
    check_that(is_congruent_and_below(4 * Q), "an added product is wrong in round #");

    for (size_t i = 0; i < KEMGEN_N; i++) {
        wanted[i] = R * f[i] + b[i];
    }
    kemgen_mlkem_add_to_product(f, b);
    check_that(is_congruent_and_below(0x10000), "a sum with a product is wrong in round #");
}

void check_mlkem_ntt(kemgen_t *kg, uint32_t pass)
{
    (void)kg;
    make_zetas();
    for (uint32_t round = pass * ROUNDS; round < (pass + 1) * ROUNDS; round++) {
        check_detail = round;
        check_ntt(round);
        check_inverse_ntt(round);
        check_products(round);
    }
}
