/* One program with two components: ML-KEM-512 on two cores as `pq`, and X25519 on one as `ec`. */
#include <string.h>

#include "ec.h"
#include "pq.h"

#ifdef ESP_PLATFORM
#include "bootloader_random.h"
#include "esp_random.h"
#include "sim.h"
#define GENERATOR(prefix) prefix##_random_bootloader
#else
#define GENERATOR(prefix) prefix##_random_host
#endif

_Static_assert(PQ_CORES == 2 && EC_CORES == 1, "each component keeps its own settings");

static pq_t pq;
static ec_t ec;
static uint8_t ek[PQ_MLKEM512_EK_BYTES], dk[PQ_MLKEM512_DK_BYTES], ct[PQ_MLKEM512_CT_BYTES];
static uint8_t sent[64], received[64];

static bool both_agree(void)
{
    pq_config_t pq_config = PQ_CONFIG_DEFAULT;
    ec_config_t ec_config = EC_CONFIG_DEFAULT;

    pq_config.random = GENERATOR(pq);
    ec_config.random = GENERATOR(ec);
    return pq_init(&pq, &pq_config) == PQ_OK && ec_init(&ec, &ec_config) == EC_OK &&
           pq_mlkem512_keygen(&pq, ek, dk) == PQ_OK &&
           pq_mlkem512_encaps(&pq, ct, sent, ek, sizeof ek) == PQ_OK &&
           pq_mlkem512_decaps(&pq, received, ct, sizeof ct, dk) == PQ_OK &&
           ec_x25519_keygen(&ec, ek, dk) == EC_OK &&
           ec_x25519_encaps(&ec, ct, sent + 32, ek, EC_X25519_EK_BYTES) == EC_OK &&
           ec_x25519_decaps(&ec, received + 32, ct, EC_X25519_CT_BYTES, dk) == EC_OK &&
           memcmp(sent, received, sizeof sent) == 0 && pq_deinit(&pq) == PQ_OK &&
           ec_deinit(&ec) == EC_OK;
}

#ifdef ESP_PLATFORM
/* The simulator has no noise source. This one gives zeroes, which are bad keys, while it is off. */
static bool source_is_on;

void bootloader_random_enable(void)
{
    source_is_on = true;
}

void bootloader_random_disable(void)
{
    source_is_on = false;
}

void esp_fill_random(void *out, size_t len)
{
    static uint8_t next;

    for (size_t i = 0; i < len; i++) {
        ((uint8_t *)out)[i] = source_is_on ? next++ : 0;
    }
}

void app_main(void)
{
    sim_write(both_agree() ? "agreed\n" : "failed\n", 7);
    sim_exit(0);
}
#else
int main(void)
{
    return both_agree() ? 0 : 1;
}
#endif
