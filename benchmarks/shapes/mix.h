#ifndef MIX_H
#define MIX_H

#include <stddef.h>
#include <stdint.h>

/* Fills `out` from 16 bytes of each input. It stands for any kernel of a few thousand cycles. */
void mix(uint8_t *out, size_t out_len, const uint8_t *first, const uint8_t *second);

#endif
