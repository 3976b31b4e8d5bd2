#include "sync_costs.h"

#include "kemgen_runtime.h"
#include "platform.h"
#include "protocol.h"

enum { CALL, WIPE, GIVE, TAKE, GIVE_WAKING, ROUND_TRIP, FORK_JOIN, ALONE, TOGETHER, FIGURES };

static uint32_t figures[FIGURES];
static uint32_t reading_cycles; /* what reading the counter twice costs */

#ifdef __AVR__ /* an AVR has no kilobyte of RAM to spare */
#define WIPED kg->workspace
#else
static uint32_t scratch[KEMGEN_CORES][256];
#define WIPED scratch[0]
#endif

#define TIME(figure, statement)                                                                    \
    do {                                                                                           \
        const uint32_t start_##figure = platform_cycles();                                         \
        statement;                                                                                 \
        const uint32_t cycles = platform_cycles() - start_##figure;                                \
        figures[figure] = cycles > reading_cycles ? cycles - reading_cycles : 0;                   \
    } while (0)

static int nothing(kemgen_t *kg, const void *arguments)
{
    (void)kg;
    (void)arguments;
    return 0;
}

#if KEMGEN_CORES > 1
#define TO_WORKER KEMGEN_SIGNAL_TO_WORKER(1)
#define FROM_WORKER KEMGEN_SIGNAL_FROM_WORKER(1)
#define BUSY_ROUNDS 40

/* Loads, arithmetic and stores, since it is memory that the cores compete for. */
static KEMGEN_NOINLINE void keep_busy(uint32_t *words, size_t rounds)
{
    for (size_t i = 0; i < rounds * 256; i++) {
        words[i % 256] = kemgen_opaque(words[i % 256] * 3 + words[(i + 7) % 256]);
    }
}

static int time_fork_and_join(kemgen_t *kg, const void *arguments)
{
    (void)arguments;
    TIME(GIVE, kemgen_give(kg, FROM_WORKER)); /* to itself, so that nobody is waiting */
    TIME(TAKE, kemgen_take(kg, FROM_WORKER));
    TIME(FORK_JOIN, kemgen_give(kg, TO_WORKER); kemgen_take(kg, FROM_WORKER));
    return 0;
}

/* The cores' counters are not in step, so a wake-up is timed as half of a round trip. */
static int time_wake_up(kemgen_t *kg, const void *arguments)
{
    (void)arguments;
    TIME(ALONE, keep_busy(scratch[0], BUSY_ROUNDS));
    TIME(ROUND_TRIP, TIME(GIVE_WAKING, kemgen_give(kg, TO_WORKER)); kemgen_take(kg, FROM_WORKER));
    TIME(TOGETHER, keep_busy(scratch[0], BUSY_ROUNDS));
    kemgen_take(kg, FROM_WORKER);
    return 0;
}

static int answer_and_keep_busy(kemgen_t *kg, const void *arguments)
{
    (void)arguments;
    kemgen_give(kg, FROM_WORKER);
    keep_busy(scratch[1], 2 * BUSY_ROUNDS);
    return 0;
}
#endif

void sync_command(kemgen_t *kg)
{
    static const IN_FLASH kemgen_job_t empty = {.shares = {nothing}};

    reading_cycles = 0;
    TIME(CALL, (void)0);
    reading_cycles = figures[CALL];
    TIME(CALL, kemgen_run(kg, &empty, NULL, NULL));
    TIME(WIPE, kemgen_wipe_quads(WIPED, sizeof WIPED / 16));
    figures[WIPE] = figures[WIPE] * 1024 / sizeof WIPED;
#if KEMGEN_CORES > 1
    static const kemgen_job_t fork_and_join = {.shares = {time_fork_and_join, nothing}};
    static const kemgen_job_t wake_up = {.shares = {time_wake_up, answer_and_keep_busy}};

    kemgen_run(kg, &wake_up, NULL, NULL);
    keep_busy(scratch[0], 1); /* until the worker is asleep again */
    kemgen_run(kg, &fork_and_join, NULL, NULL);
#endif
    reply_begin();
    for (size_t i = 0; i < FIGURES; i++) {
        reply_number(figures[i]);
    }
    reply_end();
}
