/* What Kyber (round 3) needs beyond the kernels of ML-KEM. */
#ifndef KEMGEN_KYBER_H
#define KEMGEN_KYBER_H

#include <stdint.h>

/* (rho, sigma) = G(d) */
void kemgen_kyber_g_seed(uint8_t rho[32], uint8_t sigma[32], const uint8_t d[32]);

#endif
