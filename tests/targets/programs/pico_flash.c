/* Prints whether flash may be written at each point of a context's life, as the Pico SDK decides
 * it, and then what kemgen_init says while the application runs core 1. */
#include "kemgen.h"
#include "pico/multicore.h"
#include "sim.h"

bool multicore_lockout_victim_is_initialized(unsigned core);
bool multicore_lockout_start_timeout_us(uint64_t timeout);
bool multicore_lockout_end_timeout_us(uint64_t timeout);
extern unsigned times_parked;

static kemgen_t kg;
static semaphore_t never;

/* 'n' if it is refused, 'p' if core 1 was parked for it, and otherwise 'y'. */
static void try_writing(void)
{
    const unsigned before = times_parked;
    const bool allowed = multicore_lockout_victim_is_initialized(1) &&
                         multicore_lockout_start_timeout_us(1) &&
                         multicore_lockout_end_timeout_us(1);

    sim_write(!allowed ? "n" : times_parked != before ? "p" : "y", 1);
}

static void open_context(void)
{
    const char digit = (char)('0' - kemgen_init(&kg, NULL));

    sim_write(&digit, 1);
}

static void own_core1(void)
{
    sem_acquire_blocking(&never);
}

void app_main(void)
{
    static uint32_t stack[256];

    try_writing();
    open_context();
    try_writing();
    kemgen_deinit(&kg);
    try_writing();

    sem_init(&never, 0, 1);
    multicore_launch_core1_with_stack(own_core1, stack, sizeof stack);
    try_writing();
    open_context();
    multicore_reset_core1();
    try_writing();
    sim_write("\n", 1);
}
