/* Runs both self-tests of the one scheme that NAME names, and prints their results. */
#include <stdio.h>

#include "kemgen.h"

#define JOIN(scheme, ending) kemgen_##scheme##_##ending
#define OF(scheme, ending) JOIN(scheme, ending)

int main(void)
{
    static kemgen_t kg;
    static OF(NAME, self_test_t) t;
    kemgen_config_t config = KEMGEN_CONFIG_DEFAULT;

    config.random = kemgen_random_host;
    if (kemgen_init(&kg, &config) != KEMGEN_OK) {
        return 1;
    }
    printf("%d", OF(NAME, self_test)(&kg, &t));
    printf(" %d", OF(NAME, pairwise_test)(&kg, t.answers.ek, t.answers.dk));
    t.answers.ek[0] ^= 1;
    const int damaged = OF(NAME, pairwise_test)(&kg, t.answers.ek, t.answers.dk);

    printf(" %d\n", damaged == KEMGEN_ERR_SELF_TEST);
    kemgen_deinit(&kg);
    return 0;
}
