/* The state of a call whose graph draws its random bytes in parts, or may ask to be run again. */
#ifndef KEMGEN_ATTEMPT_H
#define KEMGEN_ATTEMPT_H

#include "kemgen_runtime.h"

typedef struct {
    const uint8_t *given; /* a _derand function's bytes, or NULL */
    unsigned reruns;
    bool generator_failed;
    bool rerun_asked[KEMGEN_CORES]; /* each core writes only its own */
} kemgen_attempt_t;

/* Draws one part, or copies it from `offset` of the given bytes. Only core 0 draws. If the
 * generator fails, the schedule still runs to its end, on zeroes. */
static inline void kemgen_attempt_draw(kemgen_t *kg, kemgen_attempt_t *attempt, uint8_t *out,
                                       size_t offset, size_t length)
{
    if (attempt->given != NULL) {
        kemgen_copy(out, attempt->given + offset, length);
    } else if (attempt->generator_failed || kg->random == NULL ||
               kg->random(kg->random_arg, out, length) != 0) {
        attempt->generator_failed = true;
        kemgen_wipe(out, length);
    }
}

/* Says whether to run again, after a run that gave *status. If not, *status is the call's
 * result. */
static inline bool kemgen_attempt_again(kemgen_attempt_t *attempt, int *status)
{
    bool asked = false;

    for (size_t core = 0; core < KEMGEN_CORES; core++) {
        asked |= attempt->rerun_asked[core];
        attempt->rerun_asked[core] = false;
    }
    if (attempt->generator_failed) {
        *status = KEMGEN_ERR_RANDOM;
    } else if (asked) {
        *status = KEMGEN_ERR_RERUN;
        return attempt->given == NULL && ++attempt->reruns < KEMGEN_MOST_RUNS;
    }
    return false;
}

#endif
