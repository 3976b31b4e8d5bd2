/* calls THREADS ROUNDS: each thread calls the three twins once a round, on its own painted stack.
 * Then each prints its outputs, in hexadecimal, and the most stack that it used. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kemgen_engines.h"

#define PAINT 0xA5

typedef struct {
    uint8_t sha256[32], sha512[64];
    uint32_t stream[48];
} outputs_t;

static struct thread {
    _Alignas(4096) uint8_t stack[1 << 17];
    pthread_t id;
    uint8_t data[1 + 400];
    outputs_t *outputs;
    size_t stack_bytes;
} threads[2];

static unsigned rounds;

static void *work(void *argument)
{
    struct thread *const own = argument;
    const uint8_t *const data = own->data + 1; /* no alignment is promised */
    size_t unused = 0;

    for (unsigned round = 0; round < rounds; round++) {
        outputs_t *const out = &own->outputs[round];

        kemgen_engine_sha256(out->sha256, data, round % 300);
        kemgen_engine_sha512(out->sha512, data, round % 300);
        kemgen_engine_aes256_ctr(out->stream, 4 + 4 * (round % 12), data + round % 300, round % 256,
                                 7, 0x01020300 + round);
    }
    while (own->stack[unused] == PAINT) {
        unused++;
    }
    own->stack_bytes = (size_t)((uint8_t *)__builtin_frame_address(0) - own->stack) - unused;
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        return 2;
    }
    struct thread *const end = threads + atoi(argv[1]);

    rounds = (unsigned)atoi(argv[2]);
    for (struct thread *one = threads; one != end; one++) {
        pthread_attr_t attributes;

        one->outputs = calloc(rounds, sizeof *one->outputs);
        memset(one->stack, PAINT, sizeof one->stack);
        if (fread(one->data + 1, sizeof one->data - 1, 1, stdin) != 1 ||
            pthread_attr_init(&attributes) ||
            pthread_attr_setstack(&attributes, one->stack, sizeof one->stack) ||
            pthread_create(&one->id, &attributes, work, one)) {
            return 1;
        }
    }
    for (struct thread *one = threads; one != end; one++) {
        pthread_join(one->id, NULL);
        for (size_t i = 0; i < rounds * sizeof *one->outputs; i++) {
            printf("%02x", ((uint8_t *)one->outputs)[i]);
        }
        printf(" %zu\n", one->stack_bytes);
    }
    return 0;
}
