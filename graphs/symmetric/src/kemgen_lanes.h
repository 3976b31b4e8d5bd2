/* Two Keccak tasks at once, one in each lane of a vector.
 *
 * A kernel's lane form does the work before its first permutation, and leaves in a kemgen_lane how
 * to go on. kemgen_lanes_run then permutes both states together for as long as both want it. */
#ifndef KEMGEN_LANES_H
#define KEMGEN_LANES_H

#include "kemgen_sha3.h"

typedef struct kemgen_lane {
    void (*resume)(struct kemgen_lane *); /* after each permutation; NULL once none is wanted */
    uint32_t *state;
    const uint8_t *in;
    void *out;
    size_t left;                       /* of whatever the kernel counts */
    uint32_t own[KEMGEN_KECCAK_WORDS]; /* for a kernel that is given no state */
} kemgen_lane;

void kemgen_keccak_f1600_pair(uint32_t a[KEMGEN_KECCAK_WORDS], uint32_t b[KEMGEN_KECCAK_WORDS]);

void kemgen_lanes_run(kemgen_lane lanes[2]);

/* Begins a sponge on a seed and the word after it, which must hold the suffix. */
void kemgen_lane_seed(kemgen_lane *lane, size_t rate, const uint8_t seed[32], uint32_t rest);

/* Versions of the kernels in kemgen_sha3.h that each run in one lane. */
void kemgen_hash_begin_lane(kemgen_lane *lane, uint32_t state[KEMGEN_KECCAK_WORDS],
                            const uint8_t *in, size_t length);
void kemgen_hash_more_lane(kemgen_lane *lane, uint32_t state[KEMGEN_KECCAK_WORDS], size_t position,
                           const uint8_t *in, size_t length);
void kemgen_hash_end_lane(kemgen_lane *lane, uint8_t out[32], uint32_t state[KEMGEN_KECCAK_WORDS],
                          size_t position, uint32_t suffix);

#endif
