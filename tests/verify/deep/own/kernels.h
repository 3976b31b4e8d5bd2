/* Kernels as a user might write them. Most do something that graph.py does not declare. */
#include <stddef.h>
#include <stdint.h>

void add_one(uint8_t *out, const uint8_t *in, size_t length);
void one_too_many(uint8_t *out, const uint8_t *in, size_t length);
void smooth(uint8_t *out, const uint8_t *in, size_t length);
void clear_input(uint8_t *out, const uint8_t *in, size_t length);
void accumulate(uint8_t *out, const uint8_t *in, size_t length);
void through_static(uint8_t *out, const uint8_t *in, size_t length);
void through_table(uint8_t *out, const uint8_t *in, size_t length);

static inline void inline_overrun(uint8_t *out, const uint8_t *in, size_t length)
{
    add_one(out, in, length);
    out[length] = 0;
}

static inline void inline_with_array(uint8_t *out, const uint8_t *in, size_t length)
{
    uint8_t copy[8];

    add_one(copy, in, length);
    add_one(out, copy, length);
}
