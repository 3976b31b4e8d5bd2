/* The specification's Encode and Decode, in place and without recursion, and the maps to R/3.
 *
 * Each level joins neighbours into one value, and gives off its low bytes until it is under 2^14.
 * All values of a level have one modulus, but for the last. */
#include "kemgen_sntrup_field.h"
#include "kemgen_table.h"

#define P KEMGEN_SNTRUP_P
#define Q KEMGEN_SNTRUP_Q
#define HALF_Q (Q / 2)
#define LEVELS 11

typedef struct {
    uint16_t count, modulus, last_modulus;
    uint8_t bytes, last_bytes; /* that a pair gives off; the latter, if it has the last value */
    uint16_t shift, reciprocal; /* 2^shift is an eighth to a quarter of the modulus */
} level;

#define LEVEL(count, modulus, last_modulus, bytes, last_bytes, shift)                              \
    {count, modulus, last_modulus, bytes, last_bytes, shift, (UINT32_C(1) << (17 + shift)) / modulus}

static const KEMGEN_TABLE level whole[LEVELS] = {
    LEVEL(761, 4591, 4591, 2, 0, 10), LEVEL(381, 322, 4591, 1, 0, 6),
    LEVEL(191, 406, 4591, 1, 0, 6),   LEVEL(96, 644, 4591, 1, 1, 7),
    LEVEL(48, 1621, 11550, 1, 2, 8),  LEVEL(24, 10265, 286, 2, 1, 11),
    LEVEL(12, 1608, 11468, 1, 2, 8),  LEVEL(6, 10101, 282, 2, 1, 11),
    LEVEL(3, 1557, 11127, 1, 0, 8),   LEVEL(2, 9470, 11127, 2, 2, 11),
    LEVEL(1, 1608, 1608, 0, 2, 8),
};

static const KEMGEN_TABLE level rounded[LEVELS] = {
    LEVEL(761, 1531, 1531, 1, 0, 8), LEVEL(381, 9157, 1531, 2, 0, 11),
    LEVEL(191, 1280, 1531, 1, 0, 8), LEVEL(96, 6400, 1531, 2, 2, 10),
    LEVEL(48, 625, 150, 1, 1, 7),    LEVEL(24, 1526, 367, 1, 1, 8),
    LEVEL(12, 9097, 2188, 2, 2, 11), LEVEL(6, 1263, 304, 1, 1, 8),
    LEVEL(3, 6232, 1500, 2, 0, 10),  LEVEL(2, 593, 1500, 1, 1, 7),
    LEVEL(1, 3475, 3475, 0, 2, 9),
};

/* This is a function of its own, since avr-gcc 5 reads RAM in place of flash once it has
 * optimised a loop's addresses. */
static KEMGEN_NOINLINE level level_at(const KEMGEN_TABLE level *entry)
{
    return *entry;
}

static void encode(uint8_t *out, uint16_t *f, const KEMGEN_TABLE level *levels)
{
    for (; levels->count > 1; levels++) {
        const level at = level_at(levels);

        for (size_t i = 0; i + 1 < at.count; i += 2) {
            uint32_t joined = f[i] + (uint32_t)f[i + 1] * at.modulus;

            *out++ = (uint8_t)joined;
            joined >>= 8;
            if ((i + 2 == at.count ? at.last_bytes : at.bytes) == 2) {
                *out++ = (uint8_t)joined;
                joined >>= 8;
            }
            f[i / 2] = (uint16_t)joined;
        }
        if (at.count % 2 != 0) {
            f[at.count / 2] = f[at.count - 1];
        }
    }
    out[0] = (uint8_t)f[0];
    out[1] = (uint8_t)(f[0] >> 8);
}

/* The quotient, which must be under 12,000. Truncating x takes at most 1/4 from the estimate, and
 * truncating the reciprocal less than 3/4. */
KEMGEN_INLINE uint32_t divide(uint16_t *remainder, uint32_t x, const level *by)
{
    const uint32_t estimate = (x >> by->shift) * by->reciprocal >> 17;
    const uint32_t excess = x - (estimate + 1) * by->modulus;
    const uint32_t too_far = kemgen_sntrup_sign_mask(excess);

    *remainder = (uint16_t)(excess + (by->modulus & too_far));
    return estimate + 1 + too_far;
}

/* From the end of the bytes, and of each level, so that a level can spread over the one above. */
static void decode(uint16_t *f, const uint8_t *end, const KEMGEN_TABLE level *levels)
{
    const level top = levels[LEVELS - 1];

    end -= 2;
    divide(&f[0], end[0] | (uint32_t)end[1] << 8, &top);
    for (size_t number = LEVELS - 1; number-- != 0;) {
        const level at = level_at(&levels[number]);
        const int odd = at.count % 2;
        uint16_t high_modulus = odd ? at.modulus : at.last_modulus;
        uint8_t bytes = odd ? at.bytes : at.last_bytes;

        if (odd) {
            f[at.count - 1] = f[at.count / 2];
        }
        for (size_t i = at.count / 2; i-- != 0; high_modulus = at.modulus, bytes = at.bytes) {
            uint32_t joined = (uint32_t)f[i] << 8 | *--end;

            if (bytes == 2) {
                joined = joined << 8 | *--end;
            }
            /* Only bytes that no encoder made need the second reduction. */
            f[2 * i + 1] = kemgen_sntrup_once_below(divide(&f[2 * i], joined, &at), high_modulus);
        }
    }
}

/* The centred coefficient plus (q - 1) / 2, which is a multiple of 3. */
KEMGEN_INLINE uint16_t lifted(uint16_t x)
{
    return kemgen_sntrup_once_below((uint32_t)x + HALF_Q, Q);
}

KEMGEN_INLINE uint16_t lowered(uint32_t x)
{
    return kemgen_sntrup_once_below(x + Q - HALF_Q, Q);
}

/* x / 3, for x < 2^15. */
KEMGEN_INLINE uint16_t third(uint32_t x)
{
    return (uint16_t)(x * 10923 >> 15);
}

/* 1 more than the centred coefficient's centred residue modulo 3. */
KEMGEN_INLINE uint8_t code_of(uint16_t x)
{
    const uint32_t above = (uint32_t)lifted(x) + 1;

    return (uint8_t)(above - 3 * (uint32_t)third(above));
}

void kemgen_sntrup_encode(uint8_t out[1158], uint16_t f[761])
{
    for (size_t i = 0; i < P; i++) {
        f[i] = lifted(f[i]);
    }
    encode(out, f, whole);
}

void kemgen_sntrup_encode_rounded(uint8_t out[1007], uint16_t f[761])
{
    for (size_t i = 0; i < P; i++) {
        f[i] = third((uint32_t)lifted(f[i]) + 1);
    }
    encode(out, f, rounded);
}

void kemgen_sntrup_decode(uint16_t f[761], const uint8_t in[1158])
{
    decode(f, in + 1158, whole);
    for (size_t i = 0; i < P; i++) {
        f[i] = lowered(f[i]);
    }
}

void kemgen_sntrup_decode_rounded(uint16_t f[761], const uint8_t in[1007])
{
    decode(f, in + 1007, rounded);
    for (size_t i = 0; i < P; i++) {
        f[i] = lowered(3 * (uint32_t)f[i]);
    }
}

void kemgen_sntrup_triple_mod3(uint16_t f[761])
{
    for (size_t i = 0; i < P; i++) {
        const uint8_t code = code_of(kemgen_sntrup_reduce(3 * (uint32_t)f[i]));

        f[i] = kemgen_sntrup_once_below((uint32_t)code + Q - 1, Q);
    }
}

void kemgen_sntrup_recover(uint8_t small[191], const uint16_t f[761])
{
    uint32_t zeroes = 0;

    for (size_t i = 0; i < P; i++) {
        const uint8_t code = code_of(f[i]);

        zeroes += code & 1;
        small[i / 4] = (uint8_t)(i % 4 == 0 ? code : small[i / 4] | code << 2 * (i % 4));
    }
    const uint8_t wrong = (uint8_t)kemgen_sntrup_sign_mask(0 - (zeroes ^ (P - KEMGEN_SNTRUP_W)));

    for (size_t i = 0; i <= P / 4; i++) {
        const size_t mixed = KEMGEN_SNTRUP_W / 4; /* has the last two ones */
        const uint8_t fallback = i < mixed ? 0xAA : i == mixed ? 0x5A : i < P / 4 ? 0x55 : 0x01;

        small[i] ^= wrong & (small[i] ^ fallback);
    }
}
