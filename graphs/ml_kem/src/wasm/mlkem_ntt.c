/* The NTT, in passes of three layers and of four.
 *
 * From at most 5 q, five layers reach at most 9.2 q, which still fits a lane. The half that the
 * sixth only adds to is then reduced, so the results are within 2.3 q of the 3 q added to them. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_NTT
#include "kemgen_simd_ntt.h"

KEMGEN_INLINE void butterfly(v128_t *a, v128_t *b, kemgen_constants zeta)
{
    const v128_t t = kemgen_product(*b, zeta);

    *b = wasm_i16x8_sub(*a, t);
    *a = wasm_i16x8_add(*a, t);
}

/* Two layers on four vectors, of the block that FIPS 203 gives zeta number i. */
KEMGEN_INLINE void forward4(v128_t x[4], size_t i)
{
    butterfly(&x[0], &x[2], kemgen_zeta(i));
    butterfly(&x[1], &x[3], kemgen_zeta(i));
    butterfly(&x[0], &x[1], kemgen_zeta(2 * i));
    butterfly(&x[2], &x[3], kemgen_zeta(2 * i + 1));
}

/* The layers with len = 4 and 2, on the blocks with zeta numbers i and i + 1. */
KEMGEN_INLINE void finish(uint16_t *out, v128_t a, v128_t b, size_t i)
{
    kemgen_trade_halves(&a, &b);
    a = kemgen_reduced(a);
    butterfly(&a, &b, KEMGEN_SPREAD_ZETAS(i, 0, 0, 0, 0, 1, 1, 1, 1));
    kemgen_trade_quarters(&a, &b);
    a = kemgen_plus(a, 3 * KEMGEN_Q);
    butterfly(&a, &b, KEMGEN_SPREAD_ZETAS(2 * i, 0, 0, 1, 1, 2, 2, 3, 3));
    wasm_v128_store(out, wasm_i32x4_shuffle(a, b, 0, 4, 1, 5));
    wasm_v128_store(out + 8, wasm_i32x4_shuffle(a, b, 2, 6, 3, 7));
}

void kemgen_mlkem_ntt(uint16_t f[KEMGEN_N])
{
    v128_t x[8];

    KEMGEN_ROLLED
    for (uint16_t *column = f; column != f + 32; column += 8) {
        kemgen_gather(x, column, 8, 32);
        KEMGEN_UNROLL
        for (size_t i = 0; i < 4; i++) {
            butterfly(&x[i], &x[i + 4], kemgen_zeta(1));
        }
        forward4(x, 2);
        forward4(x + 4, 3);
        kemgen_scatter(column, x, 8, 32);
    }
    KEMGEN_ROLLED
    for (size_t i = 8; i < 16; i++, f += 32) {
        kemgen_gather(x, f, 4, 8);
        forward4(x, i);
        finish(f, x[0], x[1], 4 * i);
        finish(f + 16, x[2], x[3], 4 * i + 2);
    }
}
#endif
