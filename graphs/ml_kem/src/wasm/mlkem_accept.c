/* Rejection sampling, eight candidates at a time. They are public, so they may index a table. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_ACCEPT
#include "kemgen_simd.h"

/* For each set of accepted lanes among four, the bytes that bring those to the front. */
static const uint64_t gathering[16] = {
    0x0000000000000000, 0x0000000000000100, 0x0000000000000302, 0x0000000003020100,
    0x0000000000000504, 0x0000000005040100, 0x0000000005040302, 0x0000050403020100,
    0x0000000000000706, 0x0000000007060100, 0x0000000007060302, 0x0000070603020100,
    0x0000000007060504, 0x0000070605040100, 0x0000070605040302, 0x0706050403020100,
};

uint16_t *kemgen_mlkem_accept(uint16_t *out, const uint32_t *xof, size_t groups)
{
    const v128_t halves = wasm_u64x2_const(0, 0x0808080808080808);

    KEMGEN_ROLLED
    for (; groups != 0; groups--, xof += 3) {
        const v128_t candidates = kemgen_unpack((const uint8_t *)xof, 12);
        const v128_t below = wasm_i16x8_lt(candidates, wasm_i16x8_const_splat(KEMGEN_Q));
        const uint32_t accepted = wasm_i16x8_bitmask(below), low = accepted & 15;
        const v128_t order = wasm_u64x2_make(gathering[low], gathering[accepted >> 4]);
        const v128_t kept = wasm_i8x16_swizzle(candidates, wasm_v128_or(order, halves));

        wasm_v128_store64_lane(out, kept, 0);
        wasm_v128_store64_lane(out + __builtin_popcount(low), kept, 1);
        out += __builtin_popcount(accepted);
    }
    return out;
}
#endif
