#include "kemgen_sha3.h"
#include "kemgen_x_wing.h"

void kemgen_x_wing_expand(uint8_t expanded[96], const uint8_t dk[32])
{
    uint32_t state[KEMGEN_KECCAK_WORDS];

    kemgen_sponge_seed(state, dk);
    kemgen_hash_end(expanded, state, 32, KEMGEN_SUFFIX_SHAKE);
    kemgen_sponge_read(expanded + 32, state + 8);
    kemgen_sponge_read(expanded + 64, state + 16);
}

void kemgen_x_wing_combine(uint8_t ss[32], const uint8_t secrets[64], const uint8_t ct_x[32],
                           const uint8_t ek_x[32])
{
    const uint8_t label[] = {'\\', '.', '/', '/', '^', '\\'};
    uint32_t state[KEMGEN_KECCAK_WORDS];

    kemgen_hash_begin(state, secrets, 64);
    kemgen_hash_more(state, 64, ct_x, 32);
    kemgen_hash_more(state, 96, ek_x, 32);
    kemgen_hash_more(state, 128, label, sizeof label);
    kemgen_hash_end(ss, state, 128 + sizeof label, KEMGEN_SUFFIX_SHA3);
}
