/* How keygen draws, and draws again. Standard input has a seed whose g has no inverse, then a good
 * one. */
#include <string.h>

#include "../emit/expect.h"
#include "kemgen.h"

#define SEED_BYTES KEMGEN_SNTRUP761_SEED_BYTES

static kemgen_t kg;
static uint8_t unlucky[SEED_BYTES], good[SEED_BYTES];
static unsigned calls, unlucky_runs, failing_call;

static struct {
    uint8_t ek[KEMGEN_SNTRUP761_EK_BYTES], dk[KEMGEN_SNTRUP761_DK_BYTES];
} keys, expected, zeroes;

static int generator(void *arg, uint8_t *out, size_t length)
{
    const unsigned part = calls % 3, run = calls / 3;

    (void)arg;
    EXPECT(length == (part < 2 ? 3044 : 191));
    memcpy(out, (run < unlucky_runs ? unlucky : good) + 3044 * part, length);
    return ++calls == failing_call;
}

static int keygen(unsigned bad_runs, unsigned bad_call)
{
    calls = 0;
    unlucky_runs = bad_runs;
    failing_call = bad_call;
    memset(&keys, 0xCC, sizeof keys);
    return kemgen_sntrup761_keygen(&kg, keys.ek, keys.dk);
}

#define KEYS_ARE(these) (memcmp(&keys, &(these), sizeof keys) == 0)

int main(void)
{
    static kemgen_sntrup761_self_test_t room;
    kemgen_config_t config = KEMGEN_CONFIG_DEFAULT;

    EXPECT(fread(unlucky, SEED_BYTES, 1, stdin) == 1 && fread(good, SEED_BYTES, 1, stdin) == 1);
    EXPECT(kemgen_init(&kg, &config) == KEMGEN_OK);
    EXPECT(kemgen_sntrup761_self_test(&kg, &room) == KEMGEN_OK);
    EXPECT(keygen(0, 0) == KEMGEN_ERR_RANDOM && KEYS_ARE(zeroes));
    kemgen_deinit(&kg);
    EXPECT(keygen(0, 0) == KEMGEN_ERR_STATE);

    config.random = generator;
    EXPECT(kemgen_init(&kg, &config) == KEMGEN_OK);
    EXPECT(kemgen_sntrup761_keygen_derand(&kg, expected.ek, expected.dk, good) == KEMGEN_OK);
    EXPECT(keygen(0, 0) == KEMGEN_OK && calls == 3 && KEYS_ARE(expected));
    EXPECT(kemgen_sntrup761_keygen_derand(&kg, keys.ek, keys.dk, unlucky) == KEMGEN_ERR_RERUN);
    EXPECT(calls == 3 && KEYS_ARE(zeroes));

    EXPECT(keygen(1, 0) == KEMGEN_OK && calls == 6 && KEYS_ARE(expected));
    EXPECT(keygen(KEMGEN_MOST_RUNS + 1, 0) == KEMGEN_ERR_RERUN);
    EXPECT(calls == 3 * KEMGEN_MOST_RUNS && KEYS_ARE(zeroes));
    for (unsigned call = 1; call <= 6; call++) {
        EXPECT(keygen(1, call) == KEMGEN_ERR_RANDOM && calls == call && KEYS_ARE(zeroes));
    }
    kemgen_deinit(&kg);
    return 0;
}
