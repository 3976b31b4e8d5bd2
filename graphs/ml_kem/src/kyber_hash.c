#include "kemgen_kyber.h"
#include "kemgen_sha3.h"

#define SEED_WORDS 8

void kemgen_kyber_g_seed(uint8_t rho[32], uint8_t sigma[32], const uint8_t d[32])
{
    uint32_t state[KEMGEN_KECCAK_WORDS];

    kemgen_sponge_seed(state, d);
    state[SEED_WORDS] = KEMGEN_SUFFIX_SHA3;
    kemgen_sponge_close(state, KEMGEN_RATE_512);
    kemgen_keccak_f1600(state);
    kemgen_sponge_read(rho, state);
    kemgen_sponge_read(sigma, state + SEED_WORDS);
}
