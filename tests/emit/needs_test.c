/* Runs on the simulator, and reports the header's figures beside the stack that calls took. */
#include <string.h>

#include "kemgen.h"
#include "sim.h"
#include "stack.h"

static kemgen_t kg;
static kemgen_drbg_t drbg;
static kemgen_mlkem1024_self_test_t t;
static int failures;
static volatile int fill; /* in a register, it would be spilled to the stack with the DRBG's own */
static uint32_t residues[3];

static void report(const char *name, uint32_t value)
{
    char digits[] = " 00000000\n";

    for (size_t i = 8; i > 0; i--, value >>= 4) {
        digits[i] = "0123456789abcdef"[value & 15];
    }
    sim_write(name, strlen(name));
    sim_write(digits, sizeof digits - 1);
}

static int counting(void *arg, uint8_t *out, size_t len)
{
    (void)arg;
    while (len-- > 0) {
        out[len] = (uint8_t)len;
    }
    return 0;
}

/* A checksum of the stack that the DRBG has used, with the start of ek as its seed. */
__attribute__((noinline)) static uint32_t residue(void)
{
    const volatile uint32_t *const end = (uint32_t *)(stack_pointer() - 32);
    uint32_t sum = 0;

    kemgen_drbg_wipe(&drbg);
    stack_watch();
    kemgen_drbg_seed(&drbg, t.answers.ek, 32);
    kemgen_random_drbg(&drbg, t.answers.dk, 64);
    for (const volatile uint32_t *word = end - 1024; word != end; word++) {
        sum = 31 * sum + *word;
    }
    return sum;
}

#define MEASURE(name, call)                                                                        \
    do {                                                                                           \
        stack_watch();                                                                             \
        failures += (call) != KEMGEN_OK;                                                           \
        report(name, stack_used(stack_pointer()));                                                 \
    } while (0)

void app_main(void)
{
    uint8_t *const ek = t.answers.ek, *const dk = t.answers.dk, *const ct = t.answers.ct;
    uint8_t *const ss = t.answers.sent;
    kemgen_config_t config = KEMGEN_CONFIG_DEFAULT;

    config.random = counting;
    MEASURE("init", kemgen_init(&kg, &config));
    MEASURE("keygen", kemgen_mlkem1024_keygen(&kg, ek, dk));
    MEASURE("encaps", kemgen_mlkem1024_encaps(&kg, ct, ss, ek, sizeof t.answers.ek));
    MEASURE("decaps", kemgen_mlkem1024_decaps(&kg, ss, ct, sizeof t.answers.ct, dk));
    MEASURE("self_test", kemgen_mlkem1024_self_test(&kg, &t));
    MEASURE("seed", kemgen_drbg_seed_from(&drbg, counting, NULL));
    kemgen_deinit(&kg);

    config.random = kemgen_random_drbg;
    config.random_arg = &drbg;
    failures += kemgen_init(&kg, &config) != KEMGEN_OK;
    MEASURE("keygen_with_drbg", kemgen_mlkem1024_keygen(&kg, ek, dk));
    MEASURE("pairwise_with_drbg", kemgen_mlkem1024_pairwise_test(&kg, ek, dk));

    /* One call serves both seeds, or its return address would be a difference. */
    for (fill = 0; fill < 3; fill++) {
        memset(t.answers.ek, fill, 32);
        residues[fill] = residue();
    }
    report("residue_1", residues[1]);
    report("residue_2", residues[2]);
    report("failures", (uint32_t)failures);
    report("context", sizeof kg);
    report("ASSEMBLY", KEMGEN_ASSEMBLY);
    report("CALL", KEMGEN_CALL_STACK_BYTES);
    report("EXTRA", KEMGEN_EXTRA_STACK_BYTES);
    report("CT", KEMGEN_MLKEM1024_CT_BYTES);
    sim_write("end\n", 4);
    sim_exit(0);
}
