/* Measures how deep calls go, by painting the unused stack and looking at what is left. */
#ifndef STACK_H
#define STACK_H

#include <stddef.h>
#include <stdint.h>

#define STACK_PAINT 0xA5u /* as FreeRTOS fills a new task's stack */

__attribute__((always_inline)) static inline uintptr_t stack_pointer(void)
{
    uintptr_t pointer;

#if defined(__XTENSA__)
    __asm__ volatile("mov %0, a1" : "=r"(pointer));
#elif defined(__riscv)
    __asm__ volatile("mv %0, sp" : "=r"(pointer));
#elif defined(__arm__) || defined(__aarch64__)
    __asm__ volatile("mov %0, sp" : "=r"(pointer));
#elif defined(__AVR__)
    __asm__ volatile("in %A0, __SP_L__\n in %B0, __SP_H__" : "=r"(pointer));
    pointer++; /* it points at the first byte that is free */
#else
    pointer = (uintptr_t)__builtin_frame_address(0);
#endif
    return pointer;
}

/* Chooses the region to watch, which lies below the caller, and paints it. */
void stack_watch(void);

/* How far below `top` that region has been used, which it then paints again.
 * UINT32_MAX if it was used to its end. */
uint32_t stack_used(uintptr_t top);

#endif
