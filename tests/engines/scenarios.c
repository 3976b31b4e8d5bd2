/* The engines, through kemgen's kernels and through the calls beneath them. */
#include "bignum_impl.h"
#include "hal/mpi_hal.h"
#include "kemgen_bignum.h"
#include "kemgen_engines.h"
#include "mbedtls/aes.h"
#include "mbedtls/sha512.h"
#include "scenarios.h"

/* The test fills and reads these. */
uint32_t a[64], b[64], results[2][128], words;

static const mbedtls_mpi number = {a, 1, 64};
static volatile uint32_t finished;

static void sha256(int core) { kemgen_engine_sha256((void *)results[core], (void *)a, 4 * words); }
static void sha512(int core) { kemgen_engine_sha512((void *)results[core], (void *)a, 4 * words); }
static void aes(int core) { kemgen_engine_aes256_ctr(results[core], words, (void *)b, 1, 2, 0x3FE); }
static void start(void) { kemgen_bignum_start(a, b, words); }
static void collect(int core) { kemgen_bignum_collect(results[core], a, b, words); }
static void multiply(size_t size) { esp_mpi_mul_mpi_hw_op(&number, &number, size); }
static void enable(void) { esp_mpi_enable_hardware_hw_op(); }
static void disable(void) { esp_mpi_disable_hardware_hw_op(); }

static void other_aes(void) { aes(1); finished = now(); }
static void other_collect(void) { collect(1); }
static void other_spin(void) { for (volatile int i = 0; i < 10000; i++) {} }

static void other_product(void)
{
    kemgen_bignum_start(b, b, words);
    finished = now();
    kemgen_bignum_collect(results[1], b, b, words);
}

static void spin(uint32_t cycles)
{
    for (const uint32_t from = now(); now() - from < cycles;) {}
}

static void beside(void (*job)(void))
{
    spawn(0, 1, job);
    xSemaphoreGive(go);
}

static void run(const char *name)
{
    SCENARIO("sha256") TIMED(sha256(0));
    SCENARIO("sha512") TIMED(sha512(0));
    SCENARIO("aes") TIMED(aes(0));
    SCENARIO("untimed") sha256(0), aes(0), start(), collect(0);
    SCENARIO("product") {
        uint32_t times[4] = {now()};
        start();
        times[1] = now();
        kemgen_bignum_wait();
        times[2] = now();
        collect(0);
        times[3] = now();
        for (int i = 0; i < 3; i++) print(times[i + 1] - times[i]);
    }
    SCENARIO("no work between") TIMED(start(); collect(0));
    SCENARIO("work between") TIMED(start(); spin(4000); collect(0));
    SCENARIO("busy neighbour") {
        beside(other_spin);
        spin(3000);
        start();
        TIMED(kemgen_bignum_wait());
        collect(0);
    }
    SCENARIO("aes beside sha") {
        beside(other_aes);
        const uint32_t from = now();
        sha512(0);
        const uint32_t own = now();
        take(done);
        print(own - from);
        print(finished - from);
    }
    SCENARIO("two products") {
        beside(other_product);
        start();
        spin(30000);
        const uint32_t held_until = now();
        collect(0);
        take(done);
        print(finished > held_until);
    }
    SCENARIO("uncleared") {
        enable();
        multiply(48);
        mpi_hal_read_result_hw_op(results[0], 96, 96);
        disable();
    }
    SCENARIO("no lock") multiply(48);
    SCENARIO("release") disable();
    SCENARIO("foreign collect") start(), fork_and_join(1, other_collect);
    SCENARIO("second start") start(), start();
    SCENARIO("stale") enable(), multiply(48), multiply(48);
    SCENARIO("idle") enable(), kemgen_bignum_wait();
    SCENARIO("read twice") start(), mpi_hal_read_result_hw_op(results[0], 96, 96), collect(0);
    SCENARIO("too long") enable(), multiply(64);
    SCENARIO("odd size") enable(), multiply(32);
    SCENARIO("absent") mbedtls_sha512((void *)a, 1, (void *)results, 0);
    SCENARIO("no key") {
        mbedtls_aes_context context;
        size_t offset = 0;
        mbedtls_aes_init(&context);
        mbedtls_aes_crypt_ctr(&context, 16, &offset, (void *)a, (void *)b, (void *)a, (void *)a);
    }
}
