/* Stands between engines.c and both Mbed TLS and the software, by the linker's --wrap.
 *
 * At exit it writes how often each function was called to the file that SPY_REPORT names. The
 * function that SPY_FAIL names does its work and then reports a failure, with its output spoilt. */
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mbedtls/build_info.h"

static FILE *report;
static const char *failing;

#define COUNTER(name)                                                                              \
    static atomic_uint name##_calls;                                                               \
    __attribute__((destructor)) static void report_##name(void)                                    \
    {                                                                                              \
        fprintf(report, "%s %u\n", #name, atomic_load(&name##_calls));                             \
    }

#define WATCH(name, parameters, arguments)                                                         \
    COUNTER(name)                                                                                  \
    void __real_##name parameters;                                                                 \
    void __wrap_##name parameters                                                                  \
    {                                                                                              \
        name##_calls++;                                                                            \
        __real_##name arguments;                                                                   \
    }

#define FALLIBLE(name, parameters, arguments, spoil)                                               \
    COUNTER(name)                                                                                  \
    int __real_##name parameters;                                                                  \
    int __wrap_##name parameters                                                                   \
    {                                                                                              \
        const int status = __real_##name arguments;                                                \
                                                                                                   \
        name##_calls++;                                                                            \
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

__attribute__((constructor)) static void begin(void)
{
    report = fopen(getenv("SPY_REPORT"), "w");
    failing = getenv("SPY_FAIL");
#if MBEDTLS_VERSION_MAJOR >= 4
    if (getenv("SPY_UNINITIALISED") == NULL && psa_crypto_init() != PSA_SUCCESS) {
        abort();
    }
#endif
}
