/* Stands in for the version and configuration of ESP-IDF 5's Mbed TLS. */
#ifndef SIM_MBEDTLS_BUILD_INFO_H
#define SIM_MBEDTLS_BUILD_INFO_H

#define MBEDTLS_VERSION_MAJOR 3

#define MBEDTLS_AES_C
#define MBEDTLS_CIPHER_MODE_CTR
#define MBEDTLS_SHA256_C
#define MBEDTLS_SHA512_C

#endif
