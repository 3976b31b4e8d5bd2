/* The ready-made generators and the self-tests. Prints what the DRBG gives, for Python to check. */
#include <string.h>

#include "expect.h"
#include "kemgen.h"

static kemgen_t kg;
static kemgen_drbg_t drbg;

static int broken_source(void *arg, uint8_t *out, size_t len)
{
    (void)arg;
    memset(out, 7, len);
    return 1;
}

static void print_draw(size_t length)
{
    uint8_t out[100];

    EXPECT(kemgen_random_drbg(&drbg, out, length) == KEMGEN_OK);
    for (size_t i = 0; i < length; i++) {
        printf("%02x", out[i]);
    }
    printf("\n");
}

static void drbg_outputs(void)
{
    uint8_t seed[256];

    for (size_t i = 0; i < sizeof seed; i++) {
        seed[i] = (uint8_t)i;
    }
    EXPECT(kemgen_drbg_seed(&drbg, seed, 32) == KEMGEN_OK);
    print_draw(64);
    print_draw(1);
    EXPECT(kemgen_drbg_seed(&drbg, seed, 103) == KEMGEN_OK); /* ends a block exactly */
    EXPECT(kemgen_drbg_seed(&drbg, seed, sizeof seed) == KEMGEN_OK);
    print_draw(100);
}

static void host_source_fills_everything(void)
{
    uint8_t out[600] = {0};
    const uint8_t zeroes[24] = {0};

    EXPECT(kemgen_random_host(NULL, out, sizeof out) == 0);
    for (size_t i = 0; i < sizeof out; i += sizeof zeroes) {
        EXPECT(memcmp(out + i, zeroes, sizeof zeroes) != 0);
    }
}

int main(void)
{
    static kemgen_mlkem512_self_test_t small;
    static kemgen_mlkem768_self_test_t middle;
    static kemgen_mlkem1024_self_test_t large;
    uint8_t ek[2][KEMGEN_MLKEM768_EK_BYTES], dk[2][KEMGEN_MLKEM768_DK_BYTES];
    kemgen_config_t config = KEMGEN_CONFIG_DEFAULT;

    config.random = kemgen_random_drbg;
    config.random_arg = &drbg;
    EXPECT(kemgen_mlkem768_self_test(&kg, &middle) == KEMGEN_ERR_STATE);
    EXPECT(kemgen_init(&kg, &config) == KEMGEN_OK);
    EXPECT(kemgen_mlkem768_self_test(&kg, NULL) == KEMGEN_ERR_ARGUMENT);
    if (kemgen_mlkem768_self_test(&kg, &middle) == KEMGEN_ERR_SELF_TEST) {
        printf("the self-test fails\n");
        return 0;
    }
    EXPECT(kemgen_mlkem512_self_test(&kg, &small) == KEMGEN_OK);
    EXPECT(kemgen_mlkem768_self_test(&kg, &middle) == KEMGEN_OK);
    EXPECT(kemgen_mlkem1024_self_test(&kg, &large) == KEMGEN_OK);

    EXPECT(kemgen_drbg_seed(&drbg, large.answers.ek, 31) == KEMGEN_ERR_LENGTH);
    EXPECT(kemgen_drbg_seed(&drbg, NULL, 32) == KEMGEN_ERR_ARGUMENT);
    EXPECT(kemgen_drbg_seed_from(&drbg, broken_source, NULL) == KEMGEN_ERR_RANDOM);
    EXPECT(kemgen_mlkem768_keygen(&kg, ek[0], dk[0]) == KEMGEN_ERR_RANDOM);
    EXPECT(kemgen_drbg_seed_from(&drbg, kemgen_random_host, NULL) == KEMGEN_OK);
    EXPECT(kemgen_mlkem768_keygen(&kg, ek[0], dk[0]) == KEMGEN_OK);
    EXPECT(kemgen_mlkem768_keygen(&kg, ek[1], dk[1]) == KEMGEN_OK);

    EXPECT(kemgen_mlkem768_pairwise_test(&kg, ek[0], dk[0]) == KEMGEN_OK);
    EXPECT(kemgen_mlkem768_pairwise_test(&kg, ek[0], dk[1]) == KEMGEN_ERR_SELF_TEST);
    EXPECT(kemgen_mlkem768_pairwise_test(&kg, ek[0], NULL) == KEMGEN_ERR_ARGUMENT);
    memcpy(dk[0], dk[1], 384); /* a polynomial of another secret, which check_dk cannot tell */
    EXPECT(kemgen_mlkem768_pairwise_test(&kg, ek[0], dk[0]) == KEMGEN_ERR_SELF_TEST);
    kemgen_drbg_wipe(&drbg);
    EXPECT(kemgen_mlkem768_pairwise_test(&kg, ek[1], dk[1]) == KEMGEN_ERR_RANDOM);

    host_source_fills_everything();
    drbg_outputs();
    kemgen_deinit(&kg);
    return 0;
}
