/* What the generated schedules run on, and what each port provides for it. */
#ifndef KEMGEN_RUNTIME_H
#define KEMGEN_RUNTIME_H

#include <stdbool.h>

#include "kemgen.h"
#include "kemgen_bytes.h"
#include "kemgen_table.h"

/* One core's tasks. Returns non-zero if a check failed; it runs to its end either way.
 *
 * Core 0 is the caller. A worker's share starts at core 0's first give to that worker. When the
 * share returns, the worker wipes its stack and gives once more to core 0. */
typedef int kemgen_share_t(kemgen_t *kg, const void *arguments);

/* Bytes of the workspace. */
typedef struct {
    uint32_t offset, length;
} kemgen_range_t;

typedef struct kemgen_job {
    kemgen_share_t *shares[KEMGEN_CORES];
    int failure;                                /* the error for a failed check */
    kemgen_range_t random;                      /* filled before any task runs */
    const KEMGEN_TABLE kemgen_range_t *secrets; /* wiped after the last; multiples of 16 */
    size_t secret_ranges;
} kemgen_job_t;

/* Runs a job under the context's lock. Its random bytes are `given`, or drawn if that is NULL. */
int kemgen_run(kemgen_t *kg, const KEMGEN_TABLE kemgen_job_t *job, const void *arguments,
               const uint8_t *given);

/* Zeroes an output that an error has left undefined. It may be NULL. */
void kemgen_clear(void *output, size_t length);

KEMGEN_INLINE void *kemgen_at(kemgen_t *kg, size_t offset)
{
    return (uint8_t *)kg->workspace + offset;
}

/* Makes the lock and the semaphores, and starts the workers. On an error it leaves nothing. */
int kemgen_port_open(kemgen_t *kg, const kemgen_config_t *config);
/* Undoes that, once the workers have been told to leave. */
void kemgen_port_close(kemgen_t *kg);
void kemgen_port_lock(kemgen_t *kg);
void kemgen_port_unlock(kemgen_t *kg);

#if KEMGEN_CORES > 1
/* One counting semaphore for each direction in which two cores talk. */
#define KEMGEN_SIGNAL_TO_WORKER(core) (2 * (core) - 2)
#define KEMGEN_SIGNAL_FROM_WORKER(core) (2 * (core) - 1)

void kemgen_give(kemgen_t *kg, unsigned signal);
void kemgen_take(kemgen_t *kg, unsigned signal);

/* A worker's whole life. Returns when the context is closing. */
void kemgen_serve(kemgen_worker_t *worker);
#endif

#endif
