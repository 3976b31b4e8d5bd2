/* Stands in for ESP-IDF's header of the same name, and for Mbed TLS's numbers. */
#ifndef SIM_BIGNUM_IMPL_H
#define SIM_BIGNUM_IMPL_H

#include <stddef.h>
#include <stdint.h>

#define MBEDTLS_PRIVATE(member) private_##member

typedef uint32_t mbedtls_mpi_uint;

typedef struct {
    mbedtls_mpi_uint *MBEDTLS_PRIVATE(p);
    signed short MBEDTLS_PRIVATE(s);
    unsigned short MBEDTLS_PRIVATE(n);
} mbedtls_mpi;

void esp_mpi_enable_hardware_hw_op(void);
void esp_mpi_disable_hardware_hw_op(void);
void esp_mpi_mul_mpi_hw_op(const mbedtls_mpi *X, const mbedtls_mpi *Y, size_t num_words);

#endif
