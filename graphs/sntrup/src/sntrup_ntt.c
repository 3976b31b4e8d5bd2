/* Strands to and from the transform. kemgen_sntrup_ntt.h has the method. */
#include "kemgen_sntrup_ntt.h"

#include "kemgen_saber_ntt.h"
#include "kemgen_sntrup_field.h"

#define P KEMGEN_SNTRUP_P
#define N KEMGEN_SABER_N
#define STRANDS 6

void kemgen_sntrup_strand(uint32_t out[256], const uint16_t a[761], size_t first)
{
    const size_t rows = P / STRANDS;

    a += first;
    kemgen_wipe_quads(out + N / 2 - 4, N / 8 + 1);
    KEMGEN_UNROLL
    for (size_t n = 0; n < rows; n++) {
        out[n] = a[STRANDS * n];
    }
    if (first < P % STRANDS) {
        out[rows] = a[STRANDS * rows];
    }
    kemgen_saber_ntt(out);
}

void kemgen_sntrup_small_strand(uint32_t out[256], const int8_t diagonals[1521], size_t first)
{
    const size_t rows = (2 * P - 1) / STRANDS;

    diagonals += first;
    kemgen_wipe_quads(out + N - 4, 1);
    KEMGEN_UNROLL
    for (size_t n = 0; n < rows; n++) {
        out[n] = (uint32_t)diagonals[STRANDS * n];
    }
    if (first < (2 * P - 1) % STRANDS) {
        out[rows] = (uint32_t)diagonals[STRANDS * rows];
    }
    kemgen_saber_ntt(out);
}

/* The coefficient is larger than the transform asks for, but its first layer multiplies only the
 * upper half, and 0.26 Q is within what that layer may give. */
void kemgen_sntrup_y(uint32_t out[256])
{
    kemgen_wipe_quads(out, N / 4);
    out[1] = UINT32_C(14388147); /* 2^32 mod Q */
    kemgen_saber_ntt(out);
}

void kemgen_sntrup_collect(uint16_t out[761], const uint32_t strand[256], unsigned c)
{
    /* The n for which 6 n + c is from p to 2 p - 2. */
    const size_t first = P / STRANDS + (c < P % STRANDS);
    const size_t end = (2 * P - 1) / STRANDS + (c < (2 * P - 1) % STRANDS);

    for (size_t n = first; n < end; n++) {
        out[STRANDS * n + c - (P - 1)] = kemgen_sntrup_reduce_signed(strand[n]);
    }
}
