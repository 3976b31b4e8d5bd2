#include "stack.h"

#define PAINT_WORD (STACK_PAINT * UINT32_C(0x01010101))

#if defined(__AVR__)
extern uint8_t __heap_start; /* the end of the data; all from there up is the stack's */
#define WATCHED_FROM ((uintptr_t)&__heap_start)
#define OWN_BYTES 4
#elif __SIZEOF_POINTER__ > 4
#define WATCHED_FROM (stack_pointer() - 65536)
#define OWN_BYTES 256 /* a frame, and the red zone under it */
#else
#define WATCHED_FROM (stack_pointer() - 8192)
#define OWN_BYTES 32
#endif

/* Xtensa's ABI reserves the 16 bytes under the stack pointer. They are written only when an
 * interrupt comes, so the paint does not show them. */
#ifdef __XTENSA_WINDOWED_ABI__
#define RESERVED_BYTES 16
#else
#define RESERVED_BYTES 0
#endif

static volatile uint32_t *bottom;

__attribute__((noinline, no_sanitize_address)) static void paint_from(volatile uint32_t *word)
{
    for (const uintptr_t end = stack_pointer() - OWN_BYTES; (uintptr_t)word < end; word++) {
        *word = PAINT_WORD;
    }
}

void stack_watch(void)
{
    bottom = (volatile uint32_t *)WATCHED_FROM;
    paint_from(bottom);
}

__attribute__((no_sanitize_address)) uint32_t stack_used(uintptr_t top)
{
    volatile uint32_t *word = bottom;

    while (*word == PAINT_WORD) {
        word++;
    }
    paint_from(word);
    return word == bottom ? UINT32_MAX : (uint32_t)(top - (uintptr_t)word) + RESERVED_BYTES;
}
