/* Stands in for Mbed TLS's header of the same name, with the context of ESP-IDF's driver. */
#ifndef SIM_MBEDTLS_AES_H
#define SIM_MBEDTLS_AES_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t key_bytes;
    uint8_t key_in_hardware;
    uint8_t key[32];
} mbedtls_aes_context;

void mbedtls_aes_init(mbedtls_aes_context *ctx);
void mbedtls_aes_free(mbedtls_aes_context *ctx);
int mbedtls_aes_setkey_enc(mbedtls_aes_context *ctx, const unsigned char *key, unsigned keybits);
int mbedtls_aes_crypt_ctr(mbedtls_aes_context *ctx, size_t length, size_t *nc_off,
                          unsigned char nonce_counter[16], unsigned char stream_block[16],
                          const unsigned char *input, unsigned char *output);

#endif
