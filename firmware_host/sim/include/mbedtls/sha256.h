/* Stands in for Mbed TLS's header of the same name. */
#ifndef SIM_MBEDTLS_SHA256_H
#define SIM_MBEDTLS_SHA256_H

#include <stddef.h>

int mbedtls_sha256(const unsigned char *input, size_t ilen, unsigned char *output, int is224);

#endif
