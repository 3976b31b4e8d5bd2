/* Misuses of the C API on a host. Runs the scenario that its argument names, and prints "passed". */
#define _DEFAULT_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"
#include "kemgen.h"

#define EK KEMGEN_MLKEM512_EK_BYTES
#define DK KEMGEN_MLKEM512_DK_BYTES
#define CT KEMGEN_MLKEM512_CT_BYTES
#define THREADS 4

static kemgen_t kg;
static kemgen_drbg_t drbg;
static uint8_t ek[EK], dk[DK], ct[CT], ss[32];
static const uint8_t seed[64] = {1}, zeroes[DK];
static void (*in_the_generator)(void);
static atomic_int refusals, successes;

static int generator(void *arg, uint8_t *out, size_t len)
{
    void (*const hook)(void) = in_the_generator;

    if (hook != NULL) {
        in_the_generator = NULL;
        hook();
    }
    return kemgen_random_host(arg, out, len);
}

static const kemgen_config_t config = {generator, NULL, KEMGEN_OTHER_CORE, 5};

static void open_with_keys(void)
{
    EXPECT(kemgen_init(&kg, &config) == KEMGEN_OK);
    EXPECT(kemgen_mlkem512_keygen_derand(&kg, ek, dk, seed) == KEMGEN_OK);
    EXPECT(kemgen_mlkem512_encaps_derand(&kg, ct, ss, ek, EK, seed) == KEMGEN_OK);
}

static void on_threads(void *(*body)(void *))
{
    pthread_t threads[THREADS];

    for (size_t i = 0; i < THREADS; i++) {
        EXPECT(pthread_create(&threads[i], NULL, body, (void *)i) == 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
}

/* The secret is right, or else the call is refused and leaves zeroes. */
static int right_or_refused(kemgen_t *context)
{
    uint8_t received[32];
    const int status = kemgen_mlkem512_decaps(context, received, ct, CT, dk);

    EXPECT(status == KEMGEN_OK || status == KEMGEN_ERR_STATE);
    EXPECT(memcmp(received, status == KEMGEN_OK ? ss : zeroes, 32) == 0);
    atomic_fetch_add(status == KEMGEN_OK ? &successes : &refusals, 1);
    return status;
}

static void overlapping_buffers(void)
{
    static uint8_t room[32 + DK + 32];
    uint8_t *const key = room + 32;

    open_with_keys();
    memcpy(key, dk, DK);
    for (size_t at = 0; at + 32 <= sizeof room; at++) {
        const int apart = at == 0 || at == 32 + DK;
        const int status = kemgen_mlkem512_decaps(&kg, room + at, ct, CT, key);

        EXPECT(status == (apart ? KEMGEN_OK : KEMGEN_ERR_ARGUMENT));
        EXPECT(memcmp(key, dk, DK) == 0);
    }
    memcpy(key, ek, EK);
    EXPECT(kemgen_mlkem512_encaps(&kg, ct, key, key, EK) == KEMGEN_ERR_ARGUMENT);
    EXPECT(memcmp(key, ek, EK) == 0 && memcmp(ct, zeroes, CT) == 0);

    EXPECT(kemgen_mlkem512_keygen(&kg, key + DK - EK, key) == KEMGEN_ERR_ARGUMENT);
    EXPECT(memcmp(key, zeroes, DK) == 0);
    EXPECT(kemgen_mlkem512_keygen_derand(&kg, ek, key, key + DK - 1) == KEMGEN_ERR_ARGUMENT);
    EXPECT(kemgen_mlkem512_keygen_derand(&kg, key, dk, seed) == KEMGEN_OK);
    EXPECT(kemgen_mlkem512_encaps_derand(&kg, ct, ss, key, EK, key) == KEMGEN_OK); /* both read */

    EXPECT(kemgen_mlkem512_decaps(&kg, (uint8_t *)(&kg + 1) - 32, ct, CT, dk) == KEMGEN_ERR_ARGUMENT);
    EXPECT(kemgen_mlkem512_decaps(&kg, ss, (uint8_t *)&kg, CT, dk) == KEMGEN_ERR_ARGUMENT);
    EXPECT(kemgen_mlkem512_keygen(&kg, ek, dk) == KEMGEN_OK);

    /* A short ciphertext right before the secret does not overlap it. */
    memset(room, 1, sizeof room);
    EXPECT(kemgen_mlkem512_decaps(&kg, key, room, 32, dk) == KEMGEN_ERR_LENGTH);
    EXPECT(memcmp(key, zeroes, 32) == 0 && room[31] == 1);

    EXPECT(kemgen_drbg_seed(&drbg, seed, 32) == KEMGEN_OK);
    EXPECT(kemgen_random_drbg(&drbg, drbg.key, 32) == KEMGEN_ERR_ARGUMENT);
}

static void call_back_in(void)
{
    EXPECT(right_or_refused(&kg) == KEMGEN_ERR_STATE);
    EXPECT(kemgen_deinit(&kg) == KEMGEN_ERR_STATE);
    EXPECT(kemgen_init(&kg, NULL) == KEMGEN_ERR_STATE);
}

static void a_generator_that_calls_back_in(void)
{
    uint8_t other_ek[EK], other_dk[DK];

    open_with_keys();
    in_the_generator = call_back_in;
    EXPECT(kemgen_mlkem512_keygen(&kg, other_ek, other_dk) == KEMGEN_OK);
    EXPECT(refusals == 1 && right_or_refused(&kg) == KEMGEN_OK);
}

static void *call_often(void *unused)
{
    for (int round = 0; round < 200; round++) {
        right_or_refused(&kg);
    }
    return unused;
}

static void several_callers(void)
{
    open_with_keys();
    on_threads(call_often);
    EXPECT(successes > 0);
#ifndef KEMGEN_PORT_NONE
    EXPECT(refusals == 0);
#endif
}

static void *open_call_and_close(void *unused)
{
    for (int round = 0; round < 100; round++) {
        const int status = kemgen_init(&kg, &config);

        EXPECT(status == KEMGEN_OK || status == KEMGEN_ERR_STATE);
        if (status == KEMGEN_OK) {
            EXPECT(right_or_refused(&kg) == KEMGEN_OK);
            EXPECT(kemgen_deinit(&kg) == KEMGEN_OK);
        }
    }
    return unused;
}

static void several_tasks_that_each_initialise(void)
{
    open_with_keys();
    kemgen_deinit(&kg);
    on_threads(open_call_and_close);
    EXPECT(successes > 0);
}

static void a_copied_context(void)
{
    static kemgen_t copy;

    open_with_keys();
    copy = kg;
    EXPECT(right_or_refused(&copy) == KEMGEN_ERR_STATE);
}

#ifdef KEMGEN_PORT_POSIX
static pthread_t closer, late;

static void *close_context(void *unused)
{
    EXPECT(kemgen_deinit(&kg) == KEMGEN_OK);
    return unused;
}

static void *call_until_refused(void *unused)
{
    while (right_or_refused(&kg) == KEMGEN_OK) {
    }
    return unused;
}

static void wait_for_callers(unsigned count)
{
    while (__atomic_load_n(&kg.gate.callers, __ATOMIC_RELAXED) < count) {
        usleep(100);
    }
    usleep(2000); /* until the last has reached the lock */
}

static void queue_deinit_and_then_a_caller(void)
{
    EXPECT(pthread_create(&closer, NULL, close_context, NULL) == 0);
    wait_for_callers(2);
    EXPECT(pthread_create(&late, NULL, call_until_refused, NULL) == 0);
    wait_for_callers(3);
}

static void a_caller_behind_deinit(void)
{
    uint8_t other_ek[EK], other_dk[DK];

    open_with_keys();
    in_the_generator = queue_deinit_and_then_a_caller;
    EXPECT(kemgen_mlkem512_keygen(&kg, other_ek, other_dk) == KEMGEN_OK);
    pthread_join(closer, NULL);
    pthread_join(late, NULL);
    EXPECT(refusals == 1 && kemgen_init(&kg, NULL) == KEMGEN_OK);
}

static void a_call_after_fork(void)
{
    uint8_t drawn[32];
    int how;

    open_with_keys();
    EXPECT(kemgen_drbg_seed(&drbg, seed, 32) == KEMGEN_OK);
    if (fork() == 0) {
        alarm(20);
        EXPECT(right_or_refused(&kg) == KEMGEN_ERR_STATE);
        EXPECT(kemgen_deinit(&kg) == KEMGEN_ERR_STATE);
        EXPECT(kemgen_init(&kg, NULL) == KEMGEN_OK && right_or_refused(&kg) == KEMGEN_OK);
        EXPECT(kemgen_random_drbg(&drbg, drawn, 32) == KEMGEN_ERR_RANDOM);
        EXPECT(kemgen_drbg_seed_from(&drbg, kemgen_random_host, NULL) == KEMGEN_OK);
        EXPECT(kemgen_random_drbg(&drbg, drawn, 32) == KEMGEN_OK);
        exit(0);
    }
    EXPECT(wait(&how) > 0 && how == 0);
    EXPECT(right_or_refused(&kg) == KEMGEN_OK && kemgen_random_drbg(&drbg, drawn, 32) == KEMGEN_OK);
}

static void open_from_malloc(size_t count)
{
    kemgen_t *contexts[count];

    for (size_t i = 0; i < count; i++) {
        EXPECT((contexts[i] = malloc(sizeof(kemgen_t))) != NULL);
        EXPECT(kemgen_deinit(contexts[i]) == KEMGEN_ERR_STATE);
        EXPECT(kemgen_init(contexts[i], NULL) == KEMGEN_OK);
    }
    for (size_t i = 0; i < count; i++) {
        EXPECT(kemgen_init(contexts[i], NULL) == KEMGEN_ERR_STATE);
        EXPECT(kemgen_deinit(contexts[i]) == KEMGEN_OK);
        free(contexts[i]);
    }
}

static void contexts_from_malloc(void)
{
    open_from_malloc(3);
}

static void more_contexts_than_are_listed(void)
{
    open_from_malloc(70);
}

#define DRAWS 5000
static uint8_t draws[THREADS * DRAWS][32];

/* The first thread also seeds, with the same bytes each time. */
static void *draw_often(void *number)
{
    for (size_t i = 0; i < DRAWS; i++) {
        EXPECT(kemgen_random_drbg(&drbg, draws[(size_t)number * DRAWS + i], 32) == KEMGEN_OK);
        EXPECT(number != NULL || kemgen_drbg_seed(&drbg, seed, 32) == KEMGEN_OK);
    }
    return NULL;
}

static int compare_draws(const void *a, const void *b)
{
    return memcmp(a, b, 32);
}

static void one_drbg_for_several_tasks(void)
{
    EXPECT(kemgen_drbg_seed(&drbg, seed, 32) == KEMGEN_OK);
    on_threads(draw_often);
    qsort(draws, THREADS * DRAWS, 32, compare_draws);
    for (size_t i = 1; i < THREADS * DRAWS; i++) {
        EXPECT(memcmp(draws[i - 1], draws[i], 32) != 0);
    }
}
#endif

#define SCENARIO(name) {#name, name}

static const struct {
    const char *name;
    void (*run)(void);
} scenarios[] = {
    SCENARIO(overlapping_buffers),
    SCENARIO(a_generator_that_calls_back_in),
    SCENARIO(several_callers),
    SCENARIO(several_tasks_that_each_initialise),
    SCENARIO(a_copied_context),
#ifdef KEMGEN_PORT_POSIX
    SCENARIO(a_caller_behind_deinit),
    SCENARIO(a_call_after_fork),
    SCENARIO(contexts_from_malloc),
    SCENARIO(more_contexts_than_are_listed),
    SCENARIO(one_drbg_for_several_tasks),
#endif
};

int main(int count, char **arguments)
{
    EXPECT(count == 2);
    for (size_t i = 0; i < sizeof scenarios / sizeof scenarios[0]; i++) {
        if (strcmp(scenarios[i].name, arguments[1]) == 0) {
            scenarios[i].run();
            kemgen_deinit(&kg);
            printf("passed\n");
        }
    }
    return 0;
}
