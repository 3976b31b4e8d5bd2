/* A context's life, and several callers who share one. They make the last `call` again. */
#define _POSIX_C_SOURCE 200809L

#include <string.h>

#include "check.h"

#if CHECK_MISUSE && defined(KEMGEN_PORT_POSIX) && !defined(_WIN32)
#define CHECK_FORK
#include <sys/wait.h>
#include <unistd.h>
#endif
#ifdef KEMGEN_PORT_POSIX
#include <stdlib.h>
#endif
#if CHECK_MISUSE && defined(ESP_PLATFORM)
#include "esp_memory_utils.h"
#endif

#define URGENT 12
/* More than the runtime lists, unless a graph's workspace is too large for that. */
#define MANY_CONTEXTS (sizeof(kemgen_t) < 1024 * 1024 ? 70u : 2u)

void check_life(kemgen_t *kg, uint32_t number)
{
    static const int codes[] = {KEMGEN_OK,         KEMGEN_ERR_ARGUMENT, KEMGEN_ERR_STATE,
                                KEMGEN_ERR_LENGTH, KEMGEN_ERR_KEY,      KEMGEN_ERR_RANDOM,
                                KEMGEN_ERR_SYSTEM, KEMGEN_ERR_CHECK,    KEMGEN_ERR_SELF_TEST};

    (void)number;
    for (int i = 0; i < (int)(sizeof codes / sizeof codes[0]); i++) {
        check_that(codes[i] == -i, "a status has not the number that the manual gives");
    }
    check_that(kemgen_init(NULL, NULL) == KEMGEN_ERR_ARGUMENT, "kemgen_init took a NULL context");
    kemgen_deinit(NULL);
    memset(kg, 0xA5, sizeof *kg);
    check_open(kg);
    check_that(kemgen_init(kg, NULL) == KEMGEN_ERR_STATE, "kemgen_init took an open context");
    check_that(trial_repeats(kg), "a context that was not zeroed first gave another result");
#if CHECK_MISUSE
    check_that(kemgen_deinit(kg) == KEMGEN_OK, "kemgen_deinit failed");
    check_that(kemgen_deinit(kg) == KEMGEN_ERR_STATE, "kemgen_deinit took a closed context");
    check_that(kemgen_init_checked(kg, NULL, sizeof *kg - 4, KEMGEN_CALL_STACK_BYTES) ==
                       KEMGEN_ERR_BUILD &&
                   kemgen_init_checked(kg, NULL, sizeof *kg, KEMGEN_CALL_STACK_BYTES + 16) ==
                       KEMGEN_ERR_BUILD,
               "kemgen_init took the sizes of another build");
#ifdef ESP_PLATFORM
    check_that(kemgen_init((kemgen_t *)SIM_PSRAM_ADDRESS, NULL) == KEMGEN_ERR_SYSTEM,
               "kemgen_init took a context in PSRAM");
#endif
#endif
    kemgen_deinit(kg);
    check_that(check_is_filled(kg, sizeof *kg, 0), "kemgen_deinit did not wipe all the context");
}

/* Under Valgrind, this shows whether kemgen_init reads memory that nothing has written. */
void check_allocated(kemgen_t *kg, uint32_t number)
{
    (void)kg, (void)number;
#if CHECK_MISUSE && defined(KEMGEN_PORT_POSIX)
    check_open(kg);
    for (size_t i = 0; i < MANY_CONTEXTS; i++) {
        kemgen_t *const allocated = malloc(sizeof *allocated);

        check_open(allocated);
        check_that(i != 0 || trial_repeats(allocated), "a context from malloc gave another result");
        kemgen_deinit(allocated);
        free(allocated);
    }
    kemgen_deinit(kg);
#else
    check_skip();
#endif
}

void check_many(kemgen_t *kg, uint32_t number)
{
    (void)kg, (void)number;
#ifdef KEMGEN_PORT_POSIX
    static kemgen_t contexts[MANY_CONTEXTS];

    for (size_t i = 0; i < MANY_CONTEXTS; i++) {
        check_open(&contexts[i]);
    }
    for (size_t i = 0; i < MANY_CONTEXTS; i++) {
        check_detail = (uint32_t)i + 1;
        check_that(kemgen_init(&contexts[i], NULL) == KEMGEN_ERR_STATE,
                   "kemgen_init did not know that context # of many was open");
        kemgen_deinit(&contexts[i]);
        check_that(check_is_filled(&contexts[i], sizeof contexts[i], 0),
                   "kemgen_deinit did not close context # of many");
    }
#else
    check_skip();
#endif
}

#if CHECK_TASKS
static kemgen_t *shared;
static trial_t *queued;

static void call_from_task(void *trial)
{
    trial_run(trial, shared);
}

static void start_second_caller(kemgen_t *kg)
{
    shared = kg;
    check_start(0, call_from_task, queued = trial_prepare(1), URGENT);
}

static void queue_second_caller(kemgen_t *kg)
{
    start_second_caller(kg);
    check_settle();
    check_that(!check_has_ended(0), "a second caller did not wait for the first");
}

void check_turns(kemgen_t *kg, uint32_t number)
{
    trial_t *const first = trial_prepare(0);

    (void)number;
    check_open(kg);
    if (trial_random_bytes() != 0) {
        check_generator.once = queue_second_caller;
    } else {
        start_second_caller(kg);
    }
    trial_run(first, kg);
    check_that(check_generator.once == NULL, "the call did not draw from the generator");
    if (check_generator.once == NULL) {
        check_join(0);
        check_that(trial_agrees(first) && trial_agrees(queued), "two callers spoilt a result");
    }
    kemgen_deinit(kg);
}
#else
void check_turns(kemgen_t *kg, uint32_t number)
{
    (void)kg, (void)number;
    check_skip();
}
#endif

#if CHECK_TASKS && CHECK_MISUSE
static void close_from_task(void *status)
{
    *(int *)status = kemgen_deinit(shared);
}

static int closing_status;

/* The caller behind kemgen_deinit has the lowest priority, so it is the last to leave. */
static void queue_closer_and_caller(kemgen_t *kg)
{
    shared = kg;
    check_start(0, close_from_task, &closing_status, URGENT);
    check_settle();
    check_start(1, call_from_task, queued = trial_prepare(1), 0);
    check_settle();
    check_that(!check_has_ended(0), "kemgen_deinit did not wait for a call that was under way");
}

void check_closing(kemgen_t *kg, uint32_t number)
{
    (void)number;
    check_open(kg);
    check_generator.once = queue_closer_and_caller;
    check_that(trial_repeats(kg), "kemgen_deinit spoilt a call that was under way");
    check_join(0);
    check_join(1);
    check_that(closing_status == KEMGEN_OK, "kemgen_deinit failed behind a call");
#ifdef KEMGEN_PORT_POSIX /* whose queue has no order */
    const bool overtook = trial_agrees(queued);
#else
    const bool overtook = false;
#endif
    check_that(overtook || trial_failed_with(queued, KEMGEN_ERR_STATE),
               "a caller behind kemgen_deinit did not get KEMGEN_ERR_STATE and zeroes");
    check_that(check_is_filled(kg, sizeof *kg, 0), "a caller wrote to a context that was closed");
}
#else
void check_closing(kemgen_t *kg, uint32_t number)
{
    (void)kg, (void)number;
    check_skip();
}
#endif

#ifdef CHECK_FORK
/* Returns the number of the first thing that went wrong, or 0. */
static int in_the_child(kemgen_t *kg)
{
    trial_t *const trial = trial_prepare(0);

    trial_run(trial, kg);
    if (!trial_failed_with(trial, KEMGEN_ERR_STATE)) {
        return 1;
    }
    const kemgen_config_t config = check_config(kg);

    return kemgen_init(kg, &config) == KEMGEN_OK && trial_repeats(kg) ? 0 : 2;
}

void check_fork(kemgen_t *kg, uint32_t number)
{
    int status = -1;

    (void)number;
#if KEMGEN_HAVE_SHA3
    kemgen_drbg_t drbg = {0};
    uint8_t bytes[32] = {0};

    check_that(kemgen_drbg_seed(&drbg, bytes, sizeof bytes) == KEMGEN_OK, "seeding failed");
#define drbg_works() (kemgen_random_drbg(&drbg, bytes, sizeof bytes) == KEMGEN_OK)
#else
#define drbg_works() false
#endif
    check_open(kg);
    const pid_t child = fork();

    if (child == 0) {
        alarm(5); /* or a child that hangs would outlive the firmware */
        _exit(drbg_works() ? 3 : in_the_child(kg));
    }
    const bool exited = waitpid(child, &status, 0) == child && WIFEXITED(status);
    const int fault = exited ? WEXITSTATUS(status) : 1;

    check_that(fault != 1, "a call in a fork's child did not give KEMGEN_ERR_STATE and zeroes");
    check_that(fault != 2, "the child of a fork could not open its context again");
    check_that(fault != 3, "the child of a fork repeated its parent's DRBG");
    check_that(trial_repeats(kg) && drbg_works() == KEMGEN_HAVE_SHA3, "a fork harmed the parent");
    kemgen_deinit(kg);
}
#else
void check_fork(kemgen_t *kg, uint32_t number)
{
    (void)kg, (void)number;
    check_skip();
}
#endif

#if defined(KEMGEN_PORT_FREERTOS) && KEMGEN_CORES > 1
static bool worker_has(kemgen_t *kg, UBaseType_t priority)
{
    return uxTaskPriorityGet(kg->team.workers[0].thread.handle) == priority;
}

static void queue_two_callers(kemgen_t *kg)
{
    check_that(worker_has(kg, URGENT - 2), "the worker did not rise to its caller's priority");
    queue_second_caller(kg);
    check_that(worker_has(kg, URGENT), "the worker did not rise to a waiting caller's priority");
    check_start(1, call_from_task, trial_prepare(2), 0);
    check_settle();
    check_that(worker_has(kg, URGENT), "the worker dropped while an urgent caller was waiting");
}

void check_priorities(kemgen_t *kg, uint32_t number)
{
    const UBaseType_t own = uxTaskPriorityGet(NULL);

    (void)number;
    check_open(kg);
    vTaskPrioritySet(NULL, URGENT - 2);
    check_generator.once = queue_two_callers;
    check_that(trial_repeats(kg), "callers of other priorities spoilt a result");
    check_join(0);
    check_join(1);
    check_that(worker_has(kg, KEMGEN_WORKER_PRIORITY), "the worker did not drop again");
    for (UBaseType_t more = 0; more < 2; more++) {
        vTaskPrioritySet(NULL, more ? own : KEMGEN_WORKER_PRIORITY + 1);
        check_that(trial_repeats(kg) && worker_has(kg, KEMGEN_WORKER_PRIORITY + !more),
                   "the worker did not follow its caller's priority");
    }
    kemgen_deinit(kg);
}
#else
void check_priorities(kemgen_t *kg, uint32_t number)
{
    (void)kg, (void)number;
    check_skip();
}
#endif
