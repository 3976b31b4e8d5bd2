#include "mix.h"

void mix(uint8_t *out, size_t out_len, const uint8_t *first, const uint8_t *second)
{
    for (size_t i = 0; i < out_len; i++) {
        out[i] = (uint8_t)(3 * first[i % 16] + second[i / 16 % 16] + i);
    }
}
