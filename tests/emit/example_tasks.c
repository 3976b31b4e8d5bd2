/* Follows a manual's example in one file, and calls its reply() from several threads at once. */
#include <pthread.h>
#include <string.h>

#include "expect.h"

enum { THREADS = 4, REPLIES = 50 };

static uint8_t peer_ek[1184], peer_dk[2400];
static uint8_t secrets[THREADS][REPLIES][32];

static void *answer_peers(void *own_secrets)
{
    for (size_t i = 0; i < REPLIES; i++) {
        uint8_t *const secret = (uint8_t *)own_secrets + 32 * i;
        uint8_t ct[1088], received[32];

        EXPECT(reply(peer_ek, sizeof peer_ek, ct, secret) == KEMGEN_OK);
        EXPECT(kemgen_mlkem768_decaps(&kg, received, ct, sizeof ct, peer_dk) == KEMGEN_OK);
        EXPECT(memcmp(secret, received, 32) == 0);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];

    EXPECT(start() == KEMGEN_OK && kemgen_mlkem768_keygen(&kg, peer_ek, peer_dk) == KEMGEN_OK);
    for (size_t i = 0; i < THREADS; i++) {
        EXPECT(pthread_create(&threads[i], NULL, answer_peers, secrets[i]) == 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        EXPECT(i == 0 || memcmp(secrets[i][0], secrets[0][0], 32) != 0);
    }
    printf("passed\n");
    return 0;
}
