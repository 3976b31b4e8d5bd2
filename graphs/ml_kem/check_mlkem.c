/* ML-KEM's encodings, against FIPS 203's definitions in plain arithmetic.
 *
 * Decryption rounds a small error away, and rejection hides a large one. So a fault of these
 * kernels may change no known answer, and still fail on rare keys or help an attacker. */
#include <string.h>

#include "check.h"
#include "kemgen_mlkem.h"

#define Q 3329
#define GUARD 8
#define CLASSES 32 /* the most coefficients that one turn of a loop takes */

check_t check_mlkem;

typedef void encoder_t(uint8_t *out, const uint16_t *f);
typedef void decoder_t(uint16_t *f, const uint8_t *in);

static _Alignas(4) uint16_t f[KEMGEN_N + GUARD], w[KEMGEN_N], values[KEMGEN_N];
static _Alignas(4) uint8_t packed[384 + 4 + GUARD], found[sizeof packed];

/* ByteEncode of `values`, from byte `start` of `packed`. */
static void pack(unsigned bits, size_t start)
{
    uint32_t buffer = 0, held = 0;

    memset(packed, CHECK_PAINT, sizeof packed);
    for (size_t i = 0; i < KEMGEN_N; i++) {
        buffer |= (uint32_t)values[i] << held;
        for (held += bits; held >= 8; held -= 8, buffer >>= 8) {
            packed[start++] = (uint8_t)buffer;
        }
    }
}

/* A pass has every 16-bit value once, and CLASSES passes have each in every place of a loop. */
static void check_encoder(encoder_t *encode, unsigned bits, uint32_t pass)
{
    static uint16_t of_residue[Q];

    for (uint32_t x = 0; x < Q; x++) {
        of_residue[x] = (uint16_t)(bits == 12 ? x : (((x << bits) + Q / 2) / Q) % (1u << bits));
    }
    check_detail = bits;
    for (uint32_t round = 0; round < 256; round++) {
        const size_t start = round % 8 < 5 ? 0 : round % 4;

        for (uint32_t i = 0; i < KEMGEN_N; i++) {
            f[i] = (uint16_t)((round * 256 + i + pass) * 40503u);
            values[i] = of_residue[f[i] % Q];
        }
        pack(bits, start);
        memset(found, CHECK_PAINT, sizeof found);
        encode(found + start, f);
        check_that(memcmp(found, packed, sizeof found) == 0, "encoding in # bits is wrong");
    }
}

/* Every value comes in every place of a loop, once aligned and once not. */
static void check_decoder(decoder_t *decode, unsigned bits)
{
    const uint32_t count = 1u << bits, rounds = count * CLASSES / KEMGEN_N;
    uint8_t offsets[CLASSES];

    check_detail = bits;
    for (uint32_t round = 0; round < 2 * rounds + 16; round++) {
        const size_t start = round < rounds ? 0 : 1 + round % 3;

        for (size_t i = 0; i < CLASSES && round % rounds == 0; i++) {
            offsets[i] = check_noise();
        }
        for (uint32_t i = 0; i < KEMGEN_N; i++) {
            values[i] = (round * 8 + i / CLASSES + offsets[i % CLASSES]) * 1237u & (count - 1);
        }
        pack(bits, start);
        memset(f, CHECK_PAINT, sizeof f);
        decode(f, packed + start);
        for (size_t i = 0; i < KEMGEN_N && bits != 12; i++) {
            values[i] = (uint16_t)(((values[i] * Q + count / 2) >> bits) + KEMGEN_NTT_BIAS);
        }
        check_that(memcmp(f, values, sizeof values) == 0 &&
                       check_is_filled(f + KEMGEN_N, 2 * GUARD, CHECK_PAINT),
                   "decoding from # bits is wrong");
    }
}

static void decode12(uint16_t *out, const uint8_t *in)
{
    kemgen_mlkem_decode12(out, in, 384);
}

static void check_modulus(void)
{
    for (size_t place = 0; place <= 2 * KEMGEN_N; place++) {
        const size_t start = place < KEMGEN_N ? 0 : 1 + place % 3;

        for (size_t i = 0; i < KEMGEN_N; i++) {
            values[i] = place % 2 ? Q - 1 : check_noise();
        }
        check_detail = place % KEMGEN_N;
        for (int invalid = 0; invalid < 2; invalid++) {
            values[place % KEMGEN_N] = (uint16_t)(Q - 1 + invalid);
            pack(12, start);
            check_that(kemgen_mlkem_decode12_checked(f, packed + start, 384) == invalid &&
                           memcmp(f, values, sizeof values) == 0,
                       "the modulus check is wrong at coefficient #");
        }
    }
}

static void check_subtract(void)
{
    for (size_t i = 0; i < KEMGEN_N; i++) {
        f[i] = (uint16_t)(4 * Q + check_noise() * 13);
        w[i] = (uint16_t)(check_noise() * 51);
        values[i] = f[i] - w[i];
    }
    memset(f + KEMGEN_N, CHECK_PAINT, 2 * GUARD);
    kemgen_mlkem_subtract(f, w);
    check_that(memcmp(f, values, sizeof values) == 0 &&
                   check_is_filled(f + KEMGEN_N, 2 * GUARD, CHECK_PAINT),
               "a subtraction is wrong");
}

/* `number` is that of the pass. The first also has every value for the decoders. */
void check_mlkem(kemgen_t *kg, uint32_t number)
{
    (void)kg;
    if (number == 0) {
        check_subtract();
        check_decoder(kemgen_mlkem_decompress4, 4);
        check_decoder(kemgen_mlkem_decompress5, 5);
        check_decoder(kemgen_mlkem_decompress10, 10);
        check_decoder(kemgen_mlkem_decompress11, 11);
        check_decoder(decode12, 12);
        check_modulus();
    }
    check_encoder(kemgen_mlkem_compress1, 1, number);
    check_encoder(kemgen_mlkem_compress4, 4, number);
    check_encoder(kemgen_mlkem_compress5, 5, number);
    check_encoder(kemgen_mlkem_compress10, 10, number);
    check_encoder(kemgen_mlkem_compress11, 11, number);
    check_encoder(kemgen_mlkem_encode12, 12, number);
}
