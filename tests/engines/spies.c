/* Stands between engines.c and both Mbed TLS and the software, by the linker's --wrap.
 *
 * It counts calls in the file that SPY_REPORT names, mapped since firmware is killed when done.
 * The function that SPY_FAIL names does its work, spoils its output, and reports a failure. */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mbedtls/build_info.h"

#define TALLIES 16

static struct tally {
    char name[28];
    atomic_uint calls;
} *next_tally;

static const char *failing;

#define COUNTER(name_)                                                                             \
    static atomic_uint *name_##_calls;                                                             \
    __attribute__((constructor)) static void enrol_##name_(void)                                   \
    {                                                                                              \
        strcpy(next_tally->name, #name_);                                                          \
        name_##_calls = &next_tally++->calls;                                                      \
    }

#define WATCH(name, parameters, arguments)                                                         \
    COUNTER(name)                                                                                  \
    void __real_##name parameters;                                                                 \
    void __wrap_##name parameters                                                                  \
    {                                                                                              \
        ++*name##_calls;                                                                           \
        __real_##name arguments;                                                                   \
    }

#define FALLIBLE(name, parameters, arguments, spoil)                                               \
    COUNTER(name)                                                                                  \
    int __real_##name parameters;                                                                  \
    int __wrap_##name parameters                                                                   \
    {                                                                                              \
        const int status = __real_##name arguments;                                                \
                                                                                                   \
        ++*name##_calls;                                                                           \
        if (failing == NULL || strcmp(failing, #name) != 0) {                                      \
            return status;                                                                         \
        }                                                                                          \
        spoil;                                                                                     \
        return -141; /* PSA_ERROR_INSUFFICIENT_MEMORY */                                           \
    }

WATCH(kemgen_sha256, (void *out, const void *in, size_t n), (out, in, n))
WATCH(kemgen_sha512, (void *out, const void *in, size_t n), (out, in, n))
WATCH(kemgen_aes256_ctr, (void *out, size_t n, const void *key, unsigned a, unsigned b, unsigned c),
      (out, n, key, a, b, c))

#if MBEDTLS_VERSION_MAJOR >= 4
#include "psa/crypto.h"

FALLIBLE(psa_hash_compute,
         (psa_algorithm_t kind, const void *in, size_t n, uint8_t *out, size_t size, size_t *made),
         (kind, in, n, out, size, made), out[0]++)
FALLIBLE(psa_destroy_key, (psa_key_id_t id), (id), )
FALLIBLE(psa_import_key, (const void *attributes, const void *key, size_t n, psa_key_id_t *id),
         (attributes, key, n, id), __real_psa_destroy_key(*id))
FALLIBLE(psa_cipher_encrypt_setup, (void *cipher, psa_key_id_t id, psa_algorithm_t kind),
         (cipher, id, kind), )
FALLIBLE(psa_cipher_set_iv, (void *cipher, const void *iv, size_t n), (cipher, iv, n), )
FALLIBLE(psa_cipher_update,
         (void *cipher, const void *in, size_t n, uint8_t *out, size_t size, size_t *made),
         (cipher, in, n, out, size, made), out[0]++)
FALLIBLE(psa_cipher_abort, (void *cipher), (cipher), )
#else
FALLIBLE(mbedtls_sha256, (const void *in, size_t n, uint8_t *out, int is224), (in, n, out, is224),
         out[0]++)
FALLIBLE(mbedtls_sha512, (const void *in, size_t n, uint8_t *out, int is384), (in, n, out, is384),
         out[0]++)
FALLIBLE(mbedtls_aes_setkey_enc, (void *aes, const void *key, unsigned bits), (aes, key, bits), )
FALLIBLE(mbedtls_aes_crypt_ctr,
         (void *aes, size_t n, size_t *at, void *counter, void *last, const void *in, uint8_t *out),
         (aes, n, at, counter, last, in, out), out[0]++)
WATCH(mbedtls_aes_free, (void *aes), (aes))
#endif

__attribute__((constructor(101))) static void begin(void)
{
    const int report = open(getenv("SPY_REPORT"), O_RDWR | O_CREAT | O_TRUNC, 0600);
    const size_t size = TALLIES * sizeof *next_tally;

    if (ftruncate(report, (off_t)size) != 0) {
        abort();
    }
    next_tally = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, report, 0);
    failing = getenv("SPY_FAIL");
#if MBEDTLS_VERSION_MAJOR >= 4
    if (getenv("SPY_UNINITIALISED") == NULL && psa_crypto_init() != PSA_SUCCESS) {
        abort();
    }
#endif
}
