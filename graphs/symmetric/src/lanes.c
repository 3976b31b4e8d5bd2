#include "kemgen_lanes.h"

#include "kemgen_arch.h"
#include "kemgen_bytes.h"

#define AFTER_SEED 8

#ifndef KEMGEN_ASM_KECCAK_F1600_PAIR
void kemgen_keccak_f1600_pair(uint32_t a[KEMGEN_KECCAK_WORDS], uint32_t b[KEMGEN_KECCAK_WORDS])
{
    kemgen_keccak_f1600(a);
    kemgen_keccak_f1600(b);
}
#endif

void kemgen_lanes_run(kemgen_lane lanes[2])
{
    while (lanes[0].resume != NULL && lanes[1].resume != NULL) {
        kemgen_keccak_f1600_pair(lanes[0].state, lanes[1].state);
        lanes[0].resume(&lanes[0]);
        lanes[1].resume(&lanes[1]);
    }
    for (kemgen_lane *const last = &lanes[lanes[0].resume == NULL]; last->resume != NULL;) {
        kemgen_keccak_f1600(last->state);
        last->resume(last);
    }
}

void kemgen_lane_seed(kemgen_lane *lane, size_t rate, const uint8_t seed[32], uint32_t rest)
{
    lane->state = lane->own;
    kemgen_sponge_seed(lane->own, seed);
    lane->own[AFTER_SEED] = rest;
    kemgen_sponge_close(lane->own, rate);
}

static void absorb_block(kemgen_lane *lane)
{
    kemgen_hash_more_lane(lane, lane->state, 0, lane->in, lane->left);
}

void kemgen_hash_begin_lane(kemgen_lane *lane, uint32_t state[KEMGEN_KECCAK_WORDS],
                            const uint8_t *in, size_t length)
{
    kemgen_hash_begin(state, in, 0);
    kemgen_hash_more_lane(lane, state, 0, in, length);
}

void kemgen_hash_more_lane(kemgen_lane *lane, uint32_t state[KEMGEN_KECCAK_WORDS], size_t position,
                           const uint8_t *in, size_t length)
{
    const size_t room = KEMGEN_RATE_256 - position, now = length < room ? length : room;

    kemgen_sponge_mix(state, position, in, now);
    lane->resume = now == room ? absorb_block : NULL;
    lane->state = state;
    lane->in = in + now;
    lane->left = length - now;
}

static void read_digest(kemgen_lane *lane)
{
    kemgen_sponge_read(lane->out, lane->state);
    lane->resume = NULL;
}

void kemgen_hash_end_lane(kemgen_lane *lane, uint8_t out[32], uint32_t state[KEMGEN_KECCAK_WORDS],
                          size_t position, uint32_t suffix)
{
    state[position / 4] ^= suffix << position % 4 * 8;
    kemgen_sponge_close(state, KEMGEN_RATE_256);
    lane->resume = read_digest;
    lane->state = state;
    lane->out = out;
}
