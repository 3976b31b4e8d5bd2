/* A context's life, and what happens around every operation: the lock, random bytes, wiping. */
#include "kemgen_runtime.h"

/* What tasks leave in unused registers would reach a stack at the next spill or interrupt. */
#if defined(__XTENSA_WINDOWED_ABI__)
/* The caller has 8 of the 64 registers, and each level of this recursion the next 8. A level takes
 * 32 bytes of stack, so tasks with less stack than 7 levels cannot have reached them all either. */
#define WINDOWS (KEMGEN_STACK_WIPE_BYTES < 7 * 32 ? KEMGEN_STACK_WIPE_BYTES / 32 : 7)

void kemgen_wipe_windows(unsigned count);
__asm__(".pushsection .text.kemgen_wipe_windows, \"ax\", @progbits\n"
        ".global kemgen_wipe_windows\n"
        ".type kemgen_wipe_windows, @function\n"
        ".align 4\n"
        "kemgen_wipe_windows:\n"
        "    entry a1, 32\n"
        "    movi a3, 0; movi a4, 0; movi a5, 0; movi a6, 0; movi a7, 0\n"
        "    beqi a2, 1, .Lkemgen_last_window\n"
        "    addi a10, a2, -1\n"
        "    call8 kemgen_wipe_windows\n"
        ".Lkemgen_last_window:\n"
        "    retw\n"
        ".size kemgen_wipe_windows, . - kemgen_wipe_windows\n"
        ".popsection");

#define wipe_registers() kemgen_wipe_windows(WINDOWS)

#elif defined(__GNUC__) && defined(__riscv) && !defined(__riscv_32e)
#define wipe_registers()                                                                           \
    __asm__ volatile(".irp r, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7\n"        \
                     "li \\r, 0\n"                                                                 \
                     ".endr"                                                                       \
                     :                                                                             \
                     :                                                                             \
                     : "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a0", "a1", "a2", "a3", "a4",     \
                       "a5", "a6", "a7", "memory")

#elif defined(__GNUC__) && defined(__arm__)
#define wipe_registers()                                                                           \
    __asm__ volatile("movs r0, #0; movs r1, #0; movs r2, #0; movs r3, #0; mov r12, r0"             \
                     :                                                                             \
                     :                                                                             \
                     : "r0", "r1", "r2", "r3", "r12", "cc", "memory")

#elif defined(__AVR__)
#define wipe_registers()                                                                           \
    __asm__ volatile(".irp r, 0, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 30, 31\n"                 \
                     "clr \\r\n"                                                                   \
                     ".endr"                                                                       \
                     :                                                                             \
                     :                                                                             \
                     : "r18", "r19", "r20", "r21", "r22", "r23", "r24", "r25", "r26", "r27",       \
                       "r30", "r31", "cc", "memory")

#else
#define wipe_registers() ((void)0)
#endif

/* Overwrites what the tasks that this function's caller ran have left on the stack. */
static KEMGEN_NOINLINE void wipe_stack(void)
{
    uint32_t below[KEMGEN_STACK_WIPE_BYTES / 4];

    kemgen_wipe_quads(below, sizeof below / 16);
}

static bool is_open(const kemgen_t *kg)
{
    return kg != NULL && kg->self == kg;
}

int kemgen_init(kemgen_t *kg, const kemgen_config_t *config)
{
    static const kemgen_config_t defaults = KEMGEN_CONFIG_DEFAULT;

    if (kg == NULL) {
        return KEMGEN_ERR_ARGUMENT;
    }
    if (is_open(kg)) {
        return KEMGEN_ERR_STATE;
    }
    if (config == NULL) {
        config = &defaults;
    }
    kg->random = config->random;
    kg->random_arg = config->random_arg;
#if KEMGEN_CORES > 1
    for (size_t i = 0; i < KEMGEN_CORES - 1; i++) {
        kg->team.workers[i].kg = kg;
    }
#endif
    const int status = kemgen_port_open(kg, config);

    kg->self = status == KEMGEN_OK ? kg : NULL;
    return status;
}

void kemgen_deinit(kemgen_t *kg)
{
    if (!is_open(kg)) {
        return;
    }
    kemgen_port_lock(kg); /* lets a call that is under way finish */
    kg->self = NULL;
#if KEMGEN_CORES > 1
    kg->team.job = NULL;
    for (unsigned core = 1; core < KEMGEN_CORES; core++) {
        kemgen_give(kg, KEMGEN_SIGNAL_TO_WORKER(core));
    }
#endif
    kemgen_port_unlock(kg);
    kemgen_port_close(kg);
    kemgen_wipe(kg, sizeof *kg);
}

#if KEMGEN_CORES > 1
void kemgen_serve(kemgen_worker_t *worker)
{
    kemgen_t *const kg = worker->kg;
    unsigned core = 1;

    while (worker != &kg->team.workers[core - 1]) { /* subtracting the pointers would divide */
        core++;
    }
    for (;;) {
        kemgen_take(kg, KEMGEN_SIGNAL_TO_WORKER(core));
        if (kg->team.job == NULL) {
            return;
        }
        worker->failed = kg->team.job->shares[core](kg, kg->team.arguments);
        wipe_registers();
        wipe_stack();
        kemgen_give(kg, KEMGEN_SIGNAL_FROM_WORKER(core));
    }
}
#endif

static int fill_random(kemgen_t *kg, const KEMGEN_TABLE kemgen_range_t *range, const uint8_t *given)
{
    uint8_t *const out = kemgen_at(kg, range->offset);

    if (given != NULL) {
        kemgen_copy(out, given, range->length);
    } else if (range->length != 0) {
        if (kg->random == NULL || kg->random(kg->random_arg, out, range->length) != 0) {
            return KEMGEN_ERR_RANDOM;
        }
    }
    return KEMGEN_OK;
}

KEMGEN_INLINE int run_shares(kemgen_t *kg, const KEMGEN_TABLE kemgen_job_t *job,
                             const void *arguments)
{
#if KEMGEN_CORES > 1
    kg->team.job = job;
    kg->team.arguments = arguments;
#endif
    int failed = job->shares[0](kg, arguments);

#if KEMGEN_CORES > 1
    for (size_t core = 1; core < KEMGEN_CORES && job->shares[core] != NULL; core++) {
        failed |= kg->team.workers[core - 1].failed;
    }
#endif
    return failed != 0 ? job->failure : KEMGEN_OK;
}

int kemgen_run(kemgen_t *kg, const KEMGEN_TABLE kemgen_job_t *job, const void *arguments,
               const uint8_t *given)
{
    KEMGEN_HIDE_TABLE(job);
    if (!is_open(kg)) {
        return KEMGEN_ERR_STATE;
    }
    kemgen_port_lock(kg);
    int status = fill_random(kg, &job->random, given);

    if (status == KEMGEN_OK) {
        status = run_shares(kg, job, arguments);
    }
    for (size_t i = 0; i < job->secret_ranges; i++) {
        kemgen_wipe_quads(kemgen_at(kg, job->secrets[i].offset), job->secrets[i].length / 16);
    }
    wipe_registers();
    wipe_stack();
    kemgen_port_unlock(kg);
    return status;
}

void kemgen_clear(void *output, size_t length)
{
    if (output != NULL) {
        kemgen_wipe(output, length);
    }
}
