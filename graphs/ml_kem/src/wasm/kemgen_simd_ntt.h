/* What the two transforms share. A polynomial is 32 vectors, so five layers pair whole vectors.
 * For the other two, neighbouring vectors exchange lanes until each butterfly is in one column. */
#ifndef KEMGEN_SIMD_NTT_H
#define KEMGEN_SIMD_NTT_H

#include "kemgen_simd.h"

/* 17 ^ BitRev7(i), centred. */
#define KEMGEN_ZETAS(Z)                                                                            \
    Z(1), Z(-1600), Z(-749), Z(-40), Z(-687), Z(630), Z(-1432), Z(848),                            \
    Z(1062), Z(-1410), Z(193), Z(797), Z(-543), Z(-69), Z(569), Z(-1583),                          \
    Z(296), Z(-882), Z(1339), Z(1476), Z(-283), Z(56), Z(-1089), Z(1333),                          \
    Z(1426), Z(-1235), Z(535), Z(-447), Z(-936), Z(-450), Z(-1355), Z(821),                        \
    Z(289), Z(331), Z(-76), Z(-1573), Z(1197), Z(-1025), Z(-1052), Z(-1274),                       \
    Z(650), Z(-1352), Z(-816), Z(632), Z(-464), Z(33), Z(1320), Z(-1414),                          \
    Z(-1010), Z(1435), Z(807), Z(452), Z(1438), Z(-461), Z(1534), Z(-927),                         \
    Z(-682), Z(-712), Z(1481), Z(648), Z(-855), Z(-219), Z(1227), Z(910),                          \
    Z(17), Z(-568), Z(583), Z(-680), Z(1637), Z(723), Z(-1041), Z(1100),                           \
    Z(1409), Z(-667), Z(-48), Z(233), Z(756), Z(-1173), Z(-314), Z(-279),                          \
    Z(-1626), Z(1651), Z(-540), Z(-1540), Z(-1482), Z(952), Z(1461), Z(-642),                      \
    Z(939), Z(-1021), Z(-892), Z(-941), Z(733), Z(-992), Z(268), Z(641),                           \
    Z(1584), Z(-1031), Z(-1292), Z(-109), Z(375), Z(-780), Z(-1239), Z(1645),                      \
    Z(1063), Z(319), Z(-556), Z(757), Z(-1230), Z(561), Z(-863), Z(-735),                          \
    Z(-525), Z(1092), Z(403), Z(1026), Z(1143), Z(-1179), Z(-554), Z(886),                         \
    Z(-1607), Z(1212), Z(-1455), Z(1029), Z(-1219), Z(-394), Z(885), Z(-1175)

static const int16_t kemgen_zetas[128] = {KEMGEN_ZETAS(KEMGEN_CENTRED)};
static const int16_t kemgen_companions[128] = {KEMGEN_ZETAS(KEMGEN_COMPANION)};

KEMGEN_INLINE kemgen_constants kemgen_zeta(size_t i)
{
    return (kemgen_constants){wasm_v128_load16_splat(kemgen_zetas + i),
                              wasm_v128_load16_splat(kemgen_companions + i)};
}

/* Four zetas from number i on. The last eight arguments say which goes in each lane. */
#define KEMGEN_SPREAD_ZETAS(i, ...)                                                                \
    ((kemgen_constants){KEMGEN_SPREAD(kemgen_zetas + (i), __VA_ARGS__),                            \
                        KEMGEN_SPREAD(kemgen_companions + (i), __VA_ARGS__)})
#define KEMGEN_SPREAD(at, a, b, c, d, e, f, g, h)                                                  \
    wasm_i16x8_shuffle(wasm_v128_load64_zero(at), wasm_v128_load64_zero(at), a, b, c, d, e, f, g, h)

/* The second half of a trades places with the first half of b. */
KEMGEN_INLINE void kemgen_trade_halves(v128_t *a, v128_t *b)
{
    const v128_t first = wasm_i64x2_shuffle(*a, *b, 0, 2);

    *b = wasm_i64x2_shuffle(*a, *b, 1, 3);
    *a = first;
}

/* The odd quarters of a trade places with the even quarters of b. */
KEMGEN_INLINE void kemgen_trade_quarters(v128_t *a, v128_t *b)
{
    const v128_t even = wasm_i32x4_shuffle(*a, *b, 0, 4, 2, 6);

    *b = wasm_i32x4_shuffle(*a, *b, 1, 5, 3, 7);
    *a = even;
}

#endif
