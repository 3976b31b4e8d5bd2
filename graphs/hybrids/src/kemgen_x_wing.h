/* The two hashes of X-Wing, draft-connolly-cfrg-xwing-kem. */
#ifndef KEMGEN_X_WING_H
#define KEMGEN_X_WING_H

#include <stdint.h>

/* SHAKE256: ML-KEM's seed, then X25519's scalar. */
void kemgen_x_wing_expand(uint8_t expanded[96], const uint8_t dk[32]);

/* SHA3-256 of both shared secrets, X25519's ciphertext and public key, and the label. */
void kemgen_x_wing_combine(uint8_t ss[32], const uint8_t secrets[64], const uint8_t ct_x[32],
                           const uint8_t ek_x[32]);

#endif
