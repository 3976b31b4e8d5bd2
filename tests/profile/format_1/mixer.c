#include "mixer.h"

void mixer_add(uint8_t *out, const uint8_t *in, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        out[i] = (uint8_t)(in[i] + 7);
    }
}

void mixer_flip(uint8_t *out, const uint8_t *in, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        out[i] = in[length - 1 - i];
    }
}
