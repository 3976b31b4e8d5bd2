#include <stddef.h>
#include <stdint.h>

void mixer_add(uint8_t *out, const uint8_t *in, size_t length);
void mixer_flip(uint8_t *out, const uint8_t *in, size_t length);
