/* Strands to and from the transform. kemgen_sntrup_ntt.h has the method. */
#include "kemgen_sntrup_ntt.h"

#include "kemgen_saber_ntt.h"
#include "kemgen_sntrup_field.h"

#define P KEMGEN_SNTRUP_P
#define N KEMGEN_SABER_N
/* Loops hide their steps of this size, or a compiler might divide to count them. */
#define STRANDS 6

void kemgen_sntrup_strand(uint32_t out[256], const uint16_t a[761], int first)
{
    uint32_t *next = out;

    kemgen_wipe_quads(out, N / 4);
    for (int i = first; i < P; i = (int)kemgen_opaque((uint32_t)i + STRANDS)) {
        *next++ = a[i];
    }
    kemgen_saber_ntt(out);
}

void kemgen_sntrup_small_strand(uint32_t out[256], const int8_t diagonals[1521], int first)
{
    const size_t inside = N - 4; /* from 1 to this, every strand has a coefficient */

    out[0] = first < 0 ? 0 : (uint32_t)diagonals[first];
    KEMGEN_UNROLL
    for (size_t n = 1; n <= inside; n++) {
        out[n] = (uint32_t)diagonals[STRANDS * (int)n + first];
    }
    for (size_t n = inside + 1; n < N; n++) {
        const int i = STRANDS * (int)n + first;

        out[n] = i < 2 * P - 1 ? (uint32_t)diagonals[i] : 0;
    }
    kemgen_saber_ntt(out);
}

void kemgen_sntrup_collect(uint16_t out[761], const uint32_t strand[256], unsigned c)
{
    /* The first n for which 6 n + c is p or more. */
    const size_t first = P / STRANDS + (c < P % STRANDS);
    const uint32_t *next = strand + first;

    for (size_t k = STRANDS * first + c - (P - 1); k < P; k = (size_t)kemgen_opaque(k + STRANDS)) {
        out[k] = kemgen_sntrup_reduce_signed(*next++);
    }
}
