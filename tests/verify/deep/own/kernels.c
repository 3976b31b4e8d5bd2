#include "kernels.h"

void add_one(uint8_t *out, const uint8_t *in, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        out[i] = (uint8_t)(in[i] + 1);
    }
}

void one_too_many(uint8_t *out, const uint8_t *in, size_t length)
{
    for (size_t i = 0; i <= length; i++) {
        ((volatile uint8_t *)out)[i] = in[0];
    }
}

void smooth(uint8_t *out, const uint8_t *in, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        out[i] = (uint8_t)(in[i] + (in - 1)[i]);
    }
}

void clear_input(uint8_t *out, const uint8_t *in, size_t length)
{
    add_one(out, in, length);
    ((uint8_t *)in)[2] = 0;
}

void accumulate(uint8_t *out, const uint8_t *in, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        out[i] ^= in[i];
    }
}

void through_static(uint8_t *out, const uint8_t *in, size_t length)
{
    static volatile uint8_t last;

    last = in[0];
    add_one(out, in, length);
    out[0] = last;
}

void through_table(uint8_t *out, const uint8_t *in, size_t length)
{
    static const uint8_t table[4] = {9, 4, 7, 1};

    for (size_t i = 0; i < length; i++) {
        out[i] = table[in[i] & 3];
    }
}
