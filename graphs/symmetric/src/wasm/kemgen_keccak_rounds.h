/* Keccak's rounds on a state in locals, which the engine keeps in registers as far as it can.
 * Define the type kemgen_keccak_lane first: a uint64_t, or a vector of them. */
#include "../kemgen_bytes.h"

#define KEMGEN_UNROLL_FULLY _Pragma("unroll")

KEMGEN_INLINE kemgen_keccak_lane kemgen_rotated(kemgen_keccak_lane lane, unsigned bits)
{
    return bits == 0 ? lane : lane << bits | lane >> (64 - bits);
}

KEMGEN_INLINE void kemgen_keccak_rounds(kemgen_keccak_lane state[25])
{
    static const uint64_t constants[24] = {
        0x0000000000000001, 0x0000000000008082, 0x800000000000808A, 0x8000000080008000,
        0x000000000000808B, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
        0x000000000000008A, 0x0000000000000088, 0x0000000080008009, 0x000000008000000A,
        0x000000008000808B, 0x800000000000008B, 0x8000000000008089, 0x8000000000008003,
        0x8000000000008002, 0x8000000000000080, 0x000000000000800A, 0x800000008000000A,
        0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
    };
    static const uint8_t rotations[25] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                          25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};

#pragma nounroll
    for (size_t round = 0; round < 24; round++) {
        kemgen_keccak_lane parities[5], moved[25];

        KEMGEN_UNROLL_FULLY
        for (size_t x = 0; x < 5; x++) {
            parities[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
        }
        KEMGEN_UNROLL_FULLY
        for (size_t y = 0; y < 25; y += 5) {
            kemgen_keccak_lane row[5];

            KEMGEN_UNROLL_FULLY
            for (size_t x = 0; x < 5; x++) {
                const size_t column = (x + 3 * y / 5) % 5, from = column + 5 * x; /* pi */
                const kemgen_keccak_lane theta =
                    parities[(column + 4) % 5] ^ kemgen_rotated(parities[(column + 1) % 5], 1);

                row[x] = kemgen_rotated(state[from] ^ theta, rotations[from]);
            }
            KEMGEN_UNROLL_FULLY
            for (size_t x = 0; x < 5; x++) {
                moved[y + x] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
            }
        }
        KEMGEN_UNROLL_FULLY
        for (size_t i = 0; i < 25; i++) {
            state[i] = moved[i];
        }
        state[0] ^= constants[round];
    }
}
