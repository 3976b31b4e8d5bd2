/* Inner products in the NTT domain. A 32-bit lane sums one pair's products, as the C twin does. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_DOT
#include "kemgen_simd.h"

/* x / q modulo 2^32, of which the top 15 bits are enough: times q, they are within 0.11 of the
 * high word of the whole product, plus x / 2^32. For x < 2^30, that rounds to x / R modulo q. */
KEMGEN_INLINE v128_t fraction(v128_t x)
{
    return wasm_i32x4_mul(x, wasm_u32x4_const_splat(KEMGEN_Q_INVERSE));
}

KEMGEN_INLINE v128_t residues(v128_t fractions)
{
    return wasm_i16x8_q15mulr_sat(fractions, wasm_i16x8_const_splat(KEMGEN_Q));
}

KEMGEN_INLINE void dot(uint16_t *out, const uint16_t *a, const uint16_t *b, size_t k)
{
    KEMGEN_ROLLED
    for (size_t i = 0; i < KEMGEN_N; i += 8) {
        const v128_t gammas = wasm_u32x4_load16x4(kemgen_mlkem_gammas + i / 2);
        v128_t constant = wasm_i32x4_const_splat(0), linear = constant, square = constant;

        KEMGEN_UNROLL
        for (size_t j = 0; j < k * KEMGEN_N; j += KEMGEN_N) {
            const v128_t x = wasm_v128_load(a + j + i), y = wasm_v128_load(b + j + i);
            const v128_t swapped = wasm_i16x8_shuffle(y, y, 1, 0, 3, 2, 5, 4, 7, 6);
            const v128_t odd = wasm_u32x4_shr(x, 16);

            constant = wasm_i32x4_add(constant, wasm_i32x4_dot_i16x8(x, y));
            linear = wasm_i32x4_add(linear, wasm_i32x4_dot_i16x8(x, swapped));
            square = wasm_i32x4_add(square, wasm_i32x4_dot_i16x8(odd, swapped));
        }
        constant = wasm_i32x4_sub(constant, square);
        square = residues(wasm_u32x4_shr(fraction(square), 17));
        constant = wasm_i32x4_add(constant, wasm_i32x4_dot_i16x8(square, gammas));

        const v128_t tops = wasm_i16x8_shuffle(wasm_u32x4_shr(fraction(constant), 16),
                                               fraction(linear), 0, 9, 2, 11, 4, 13, 6, 15);

        wasm_v128_store(out + i, residues(wasm_u16x8_shr(tops, 1)));
    }
}

void kemgen_mlkem_dot1(uint16_t out[KEMGEN_N], const uint16_t *a, const uint16_t *b)
{
    dot(out, a, b, 1);
}

void kemgen_mlkem_dot2(uint16_t out[KEMGEN_N], const uint16_t *a, const uint16_t *b)
{
    dot(out, a, b, 2);
}

void kemgen_mlkem_dot3(uint16_t out[KEMGEN_N], const uint16_t *a, const uint16_t *b)
{
    dot(out, a, b, 3);
}

void kemgen_mlkem_dot4(uint16_t out[KEMGEN_N], const uint16_t *a, const uint16_t *b)
{
    dot(out, a, b, 4);
}
#endif
