/* Comparing, copying, selecting and wiping, at every length up to two turns of their longest
 * loops, and at every alignment. A whole operation would hide most faults of a comparison. */
#include <string.h>

#include "check.h"
#include "kemgen_bytes.h"

#define MOST_BYTES 100
#define ROOM_BYTES (MOST_BYTES + 60)
#define MOST_DIFFERENCES 8

static _Alignas(4) uint8_t left[ROOM_BYTES], right[ROOM_BYTES], expected[ROOM_BYTES];

static void scramble(void)
{
    for (size_t i = 0; i < ROOM_BYTES; i++) {
        left[i] = expected[i] = check_noise();
        right[i] = check_noise();
    }
}

static bool compare_finds(const uint8_t *a, const uint8_t *b, size_t length, int wanted)
{
    uint32_t difference = !wanted;

    kemgen_compare(&difference, a, b, length);
    return (difference != 0) == wanted && kemgen_differ(a, b, length) == wanted;
}

static void check_copy_and_compare(uint8_t *a, const uint8_t *b, size_t length)
{
    scramble();
    memcpy(expected + (a - left), b, length);
    kemgen_copy(a, b, length);
    check_that(memcmp(left, expected, ROOM_BYTES) == 0, "a copy of # bytes is wrong");
    check_that(compare_finds(a, b, length, 0), "# equal bytes compare as different");
    for (size_t at = 0; at < length; at++) {
        /* Two equal changes would cancel in a comparison that combines differences by XOR or by
         * a sum. */
        const size_t partner = at + 1 + check_noise() % 32;
        const uint8_t bit = (uint8_t)(1 << (at + length) % 8);

        a[at] ^= bit;
        check_that(compare_finds(a, b, length, 1), "a change in one of # bytes goes unnoticed");
        if (partner < length) {
            a[partner] ^= bit;
            check_that(compare_finds(a, b, length, 1), "two changes in # bytes go unnoticed");
            a[partner] ^= bit;
        }
        a[at] ^= bit;
    }
}

static void check_words(size_t count)
{
    scramble();
    for (size_t i = 0; i < 4 * count; i++) {
        expected[i] ^= right[i];
    }
    kemgen_xor_words((void *)left, (const void *)right, count);
    check_that(memcmp(left, expected, ROOM_BYTES) == 0, "an XOR of # bytes is wrong");
    memset(expected + 4, 0, count / 3 * 16);
    kemgen_wipe_quads(left + 4, count / 3);
    check_that(memcmp(left, expected, ROOM_BYTES) == 0, "a wipe of whole words is wrong");
}

static void check_select(size_t count)
{
    const uint8_t *const if_equal = right, *const otherwise = right + 40;

    for (size_t bit = 0; bit <= 32 * count + 1; bit++) {
        uint32_t differences[MOST_DIFFERENCES + 1] = {0};
        const bool twice = bit > 32 * count && count > 1;

        differences[bit / 32] = UINT32_C(1) << bit % 32;
        differences[0] |= twice;
        differences[1] |= twice;
        left[32] = expected[32];
        memcpy(expected, bit < 32 * count || twice ? otherwise : if_equal, 32);
        kemgen_select(left, if_equal, otherwise, 32, differences, count);
        check_that(memcmp(left, expected, 33) == 0, "a selection by # differences is wrong");
    }
}

void check_bytes(kemgen_t *kg, uint32_t number)
{
    (void)kg, (void)number;
    for (size_t length = 0; length <= MOST_BYTES; length++) {
        check_detail = (uint32_t)length;
        check_copy_and_compare(left + 4, right + 4, length);
        check_copy_and_compare(left + 4 + length % 4, right + 4 + length / 4 % 4, length);
        check_words(length / 4);
        memset(expected + 1, 0, length);
        kemgen_wipe(left + 1, length);
        check_that(memcmp(left, expected, ROOM_BYTES) == 0, "a wipe of # bytes is wrong");
    }
    for (size_t count = 1; count <= MOST_DIFFERENCES; count++) {
        check_detail = (uint32_t)count;
        check_select(count);
    }
}
