/* The arithmetic helpers that compiled code calls. Debian's libgcc lacks some, and has the rest
 * only for the unwindowed ABI. Zig's takes long to build. */
#include <stdint.h>

#ifdef __XTENSA__
/* Debian's GCC does not know that the ESP32 can divide, or multiply to 64 bits. */
#define INSTRUCTION(function, mnemonic)                                                            \
    uint32_t function(uint32_t a, uint32_t b)                                                      \
    {                                                                                              \
        uint32_t result;                                                                           \
        __asm__(mnemonic " %0, %1, %2" : "=r"(result) : "r"(a), "r"(b));                           \
        return result;                                                                             \
    }

INSTRUCTION(__udivsi3, "quou")
INSTRUCTION(__divsi3, "quos")
INSTRUCTION(__umodsi3, "remu")
INSTRUCTION(__modsi3, "rems")
static INSTRUCTION(high_product, "muluh")
#else
uint32_t __udivsi3(uint32_t dividend, uint32_t divisor)
{
    uint32_t quotient = 0;
    for (int bit = 31; bit >= 0; bit--) {
        if (dividend >> bit >= divisor) {
            dividend -= divisor << bit;
            quotient |= 1u << bit;
        }
    }
    return quotient;
}

uint32_t __divsi3(uint32_t dividend, uint32_t divisor)
{
    uint32_t a = -(dividend >> 31), b = -(divisor >> 31);
    return (__udivsi3((dividend ^ a) - a, (divisor ^ b) - b) ^ a ^ b) - (a ^ b);
}

static uint32_t high_product(uint32_t a, uint32_t b)
{
    uint32_t a0 = a & 0xFFFF, a1 = a >> 16, b0 = b & 0xFFFF, b1 = b >> 16;
    uint32_t middle = a1 * b0 + (a0 * b0 >> 16);
    __asm__("" : "+r"(middle)); /* or clang would see a long product here, and call __muldi3 */
    return a1 * b1 + (middle >> 16) + ((a0 * b1 + (middle & 0xFFFF)) >> 16);
}
#endif

static uint64_t join(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

uint64_t __muldi3(uint64_t a, uint64_t b)
{
    uint32_t a0 = (uint32_t)a, a1 = (uint32_t)(a >> 32), b0 = (uint32_t)b, b1 = (uint32_t)(b >> 32);
    return join(high_product(a0, b0) + a0 * b1 + a1 * b0, a0 * b0);
}

uint64_t __ashldi3(uint64_t value, int count)
{
    uint32_t low = (uint32_t)value, high = (uint32_t)(value >> 32);
    if (count >= 32) {
        return join(low << (count - 32), 0);
    }
    return join(high << count | low >> 1 >> (31 - count), low << count);
}

uint64_t __lshrdi3(uint64_t value, int count)
{
    uint32_t low = (uint32_t)value, high = (uint32_t)(value >> 32);
    if (count >= 32) {
        return high >> (count - 32);
    }
    return join(high >> count, low >> count | high << 1 << (31 - count));
}

/* All ones for a negative value. */
static uint64_t sign_of(uint64_t value)
{
    return -(value >> 63);
}

static uint64_t negate_if(uint64_t sign, uint64_t value)
{
    return (value ^ sign) - sign;
}

uint64_t __ashrdi3(uint64_t value, int count)
{
    return __lshrdi3(value ^ sign_of(value), count) ^ sign_of(value);
}

/* Long division. The quotient's bits enter as the dividend's leave. */
uint64_t __udivdi3(uint64_t dividend, uint64_t divisor)
{
    uint64_t remainder = 0;
    for (int bit = 0; bit < 64; bit++) {
        remainder = remainder << 1 | dividend >> 63;
        dividend <<= 1;
        if (remainder >= divisor) {
            remainder -= divisor;
            dividend |= 1;
        }
    }
    return dividend;
}

uint64_t __umoddi3(uint64_t dividend, uint64_t divisor)
{
    return dividend - __udivdi3(dividend, divisor) * divisor;
}

uint64_t __divdi3(uint64_t dividend, uint64_t divisor)
{
    uint64_t a = sign_of(dividend), b = sign_of(divisor);
    return negate_if(a ^ b, __udivdi3(negate_if(a, dividend), negate_if(b, divisor)));
}

uint64_t __moddi3(uint64_t dividend, uint64_t divisor)
{
    return dividend - __divdi3(dividend, divisor) * divisor;
}

uint32_t __bswapsi2(uint32_t value)
{
    uint32_t outer = value << 24 | value >> 24;
    __asm__("" : "+r"(outer)); /* or GCC would see a byte swap here, and call this function */
    return outer | (value & 0xFF00) << 8 | (value >> 8 & 0xFF00);
}

uint64_t __bswapdi2(uint64_t value)
{
    return join(__bswapsi2((uint32_t)value), __bswapsi2((uint32_t)(value >> 32)));
}
