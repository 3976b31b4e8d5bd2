/* Stands in for Mbed TLS's header of the same name. */
#ifndef SIM_MBEDTLS_SHA512_H
#define SIM_MBEDTLS_SHA512_H

#include <stddef.h>

int mbedtls_sha512(const unsigned char *input, size_t ilen, unsigned char *output, int is384);

#endif
