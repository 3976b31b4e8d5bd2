#include "kemgen_aes.h"
#include "kemgen_bytes.h"
#include "kemgen_kyber_90s.h"

#define BLOCK_WORDS 4
#define GROUP_WORDS 3
#define GROUP_CANDIDATES 8

/* Whole groups, and whole pairs of blocks, which is how AES makes them. */
#define CHUNK_GROUPS 8
#define CHUNK_WORDS (CHUNK_GROUPS * GROUP_WORDS)

/* A polynomial that is being sampled: into f, or if there is a factor, into f += a factor / R. */
typedef struct {
    uint16_t *f;
    const uint16_t *factor;
    uint16_t done; /* coefficients so far */
    uint16_t odd;  /* the last of an odd number of them, since products take pairs */
} sampling;

/* Samples from at most one chunk. It is not inlined, so that its locals and those of AES share
 * the same stack space. */
static KEMGEN_NOINLINE void take(sampling *s, const uint32_t *xof, size_t groups)
{
    _Alignas(4) uint16_t a[1 + CHUNK_GROUPS * GROUP_CANDIDATES];
    const size_t first = s->done & ~1u;

    a[0] = s->odd;
    size_t count = (size_t)(kemgen_mlkem_accept(a + s->done % 2, xof, groups) - a);

    count = count < KEMGEN_N - first ? count : KEMGEN_N - first;
    if (count % 2 != 0) {
        s->odd = a[count - 1];
    }
    s->done = (uint16_t)(first + count);
    if (s->factor == NULL) {
        kemgen_copy_words((void *)(s->f + first), (const void *)a, count / 2);
    } else if (count >= 2) {
        kemgen_mlkem_multiply_add_part(s->f + first, count, a, s->factor + first, first);
    }
}

/* Goes on from that group of the stream to the end. Stacks are sized by measuring, and parse rarely
 * comes here, so it matters that the other two kernels always do. */
static KEMGEN_NOINLINE void finish(sampling *s, const uint8_t rho[32], uint32_t j, uint32_t i,
                                   unsigned group)
{
    uint32_t keys[KEMGEN_AES256_KEY_WORDS], chunk[CHUNK_WORDS];

    kemgen_aes256_expand(keys, rho);
    while (s->done < KEMGEN_N) {
        const unsigned block = group / CHUNK_GROUPS * (CHUNK_WORDS / BLOCK_WORDS);
        const unsigned used = group % CHUNK_GROUPS;

        kemgen_aes256_stream(chunk, CHUNK_WORDS, keys, j, i, block);
        take(s, chunk + used * GROUP_WORDS, CHUNK_GROUPS - used);
        group += CHUNK_GROUPS - used;
    }
}

void kemgen_kyber_90s_split(uint8_t rho[32], uint8_t sigma[32], const uint8_t digest[64])
{
    kemgen_copy(rho, digest, 32);
    kemgen_copy(sigma, digest + 32, 32);
}

void kemgen_kyber_90s_sample_ntt(uint16_t a[KEMGEN_N], const uint8_t rho[32], uint32_t j,
                                 uint32_t i)
{
    sampling s = {a, NULL, 0, 0};

    finish(&s, rho, j, i, 0);
}

void kemgen_kyber_90s_parse(uint16_t a[KEMGEN_N], const uint32_t xof[KEMGEN_KYBER_90S_XOF_WORDS],
                            const uint8_t rho[32], uint32_t j, uint32_t i)
{
    enum { GIVEN = KEMGEN_KYBER_90S_XOF_WORDS / GROUP_WORDS };
    enum { FITTING = KEMGEN_N / GROUP_CANDIDATES }; /* groups that cannot overfill a */
    const size_t done = (size_t)(kemgen_mlkem_accept(a, xof, FITTING) - a);
    sampling s = {a, NULL, (uint16_t)done, done % 2 != 0 ? a[done - 1] : 0};

    take(&s, xof + FITTING * GROUP_WORDS, CHUNK_GROUPS);
    if (s.done < KEMGEN_N) {
        take(&s, xof + (FITTING + CHUNK_GROUPS) * GROUP_WORDS, GIVEN - FITTING - CHUNK_GROUPS);
    }
    if (s.done < KEMGEN_N) {
        finish(&s, rho, j, i, GIVEN);
    }
}

void kemgen_kyber_90s_sample_multiply_add(uint16_t sum[KEMGEN_N], const uint8_t rho[32], uint32_t j,
                                          uint32_t i, const uint16_t b[KEMGEN_N])
{
    sampling s = {sum, b, 0, 0};

    finish(&s, rho, j, i, 0);
}
