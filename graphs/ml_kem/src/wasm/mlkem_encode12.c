/* ByteEncode_12, eight coefficients at a time. */
#include "kemgen_arch.h"

#ifdef KEMGEN_ASM_MLKEM_ENCODE12
#include "kemgen_simd.h"

void kemgen_mlkem_encode12(uint8_t out[384], const uint16_t f[KEMGEN_N])
{
    KEMGEN_ROLLED
    for (size_t i = 0; i < KEMGEN_N; i += 8, out += 12) {
        kemgen_pack(out, KEMGEN_RESIDUE(wasm_v128_load(f + i), 1), 12);
    }
}
#endif
