/* The inverse NTT, in passes of four layers and of three.
 *
 * The first layer's sums are under 8 q. Reduced, they leave all under 0.8 q, and so does reducing
 * the sums of the fourth. Three layers take that to 6.4 q, which fits a lane. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_INVERSE_NTT
#include "kemgen_simd_ntt.h"

/* R / 128, which the last layer multiplies by; 1729 is that layer's zeta. */
#define SCALE (KEMGEN_R * 3303 % KEMGEN_Q)

KEMGEN_INLINE void butterfly(v128_t *a, v128_t *b, kemgen_constants zeta)
{
    const v128_t difference = wasm_i16x8_sub(*b, *a);

    *a = wasm_i16x8_add(*a, *b);
    *b = kemgen_product(difference, zeta);
}

KEMGEN_INLINE void inverse4(v128_t x[4], size_t i)
{
    butterfly(&x[0], &x[1], kemgen_zeta(2 * i + 1));
    butterfly(&x[2], &x[3], kemgen_zeta(2 * i));
    butterfly(&x[0], &x[2], kemgen_zeta(i));
    butterfly(&x[1], &x[3], kemgen_zeta(i));
}

/* The layers with len = 2 and 4, on the blocks with zeta numbers i + 1 and i. */
KEMGEN_INLINE void begin(v128_t x[2], const uint16_t *in, size_t i)
{
    const v128_t first = wasm_v128_load(in), second = wasm_v128_load(in + 8);

    x[0] = wasm_i32x4_shuffle(first, second, 0, 2, 4, 6);
    x[1] = wasm_i32x4_shuffle(first, second, 1, 3, 5, 7);
    butterfly(&x[0], &x[1], KEMGEN_SPREAD_ZETAS(2 * i, 3, 3, 2, 2, 1, 1, 0, 0));
    x[0] = kemgen_reduced(x[0]);
    kemgen_trade_quarters(&x[0], &x[1]);
    butterfly(&x[0], &x[1], KEMGEN_SPREAD_ZETAS(i, 1, 1, 1, 1, 0, 0, 0, 0));
    kemgen_trade_halves(&x[0], &x[1]);
}

void kemgen_mlkem_inverse_ntt(uint16_t f[KEMGEN_N])
{
    uint16_t *block = f;
    v128_t x[8];

    KEMGEN_ROLLED
    for (size_t i = 15; i >= 8; i--, block += 32) {
        begin(x, block, 4 * i + 2);
        begin(x + 2, block + 16, 4 * i);
        inverse4(x, i);
        x[0] = kemgen_reduced(x[0]);
        x[1] = kemgen_reduced(x[1]);
        kemgen_scatter(block, x, 4, 8);
    }
    KEMGEN_ROLLED
    for (uint16_t *column = f; column != f + 32; column += 8) {
        kemgen_gather(x, column, 8, 32);
        inverse4(x, 3);
        inverse4(x + 4, 2);
        KEMGEN_UNROLL
        for (size_t i = 0; i < 4; i++) {
            butterfly(&x[i], &x[i + 4], KEMGEN_CONSTANT(SCALE * 1729 % KEMGEN_Q));
            x[i] = kemgen_plus(kemgen_product(x[i], KEMGEN_CONSTANT(SCALE)), KEMGEN_Q);
            x[i + 4] = kemgen_plus(x[i + 4], KEMGEN_Q);
        }
        kemgen_scatter(column, x, 8, 32);
    }
}
#endif
