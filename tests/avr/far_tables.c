/* Runs a scheme on fixed random bytes, and prints the status and a checksum of all its outputs. */
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>
#include <stdio.h>
#include <util/crc16.h>

#include "kemgen.h"

#define JOIN(a, b, c) a##b##c
#define EXPAND(a, b, c) JOIN(a, b, c)
#define FUNCTION(name) EXPAND(kemgen_, SYMBOL, _##name)
#define BYTES(name) EXPAND(KEMGEN_, MACRO, _##name##_BYTES)

static kemgen_t kg;
static struct {
    uint8_t ek[BYTES(EK)], dk[BYTES(DK)];
#if WHOLE_EXCHANGE
    uint8_t ct[BYTES(CT)], sent[BYTES(SS)], received[BYTES(SS)];
#endif
} outputs;

static int fixed_bytes(void *state, uint8_t *out, size_t length)
{
    uint16_t *const crc = state;

    for (size_t i = 0; i < length; i++) {
        *crc = _crc16_update(*crc, (uint8_t)i);
        out[i] = (uint8_t)*crc;
    }
    return 0;
}

int main(void)
{
    kemgen_config_t config = KEMGEN_CONFIG_DEFAULT;
    uint16_t state = 1, checksum = 0;
    char line[32];

    config.random = fixed_bytes;
    config.random_arg = &state;
    int status = kemgen_init(&kg, &config);

    status |= FUNCTION(keygen)(&kg, outputs.ek, outputs.dk);
#if WHOLE_EXCHANGE
    status |= FUNCTION(encaps)(&kg, outputs.ct, outputs.sent, outputs.ek, BYTES(EK));
    status |= FUNCTION(decaps)(&kg, outputs.received, outputs.ct, BYTES(CT), outputs.dk);
#endif
    for (size_t i = 0; i < sizeof outputs; i++) {
        checksum = _crc16_update(checksum, ((const uint8_t *)&outputs)[i]);
    }
    sprintf(line, "status %d checksum %04x\n", status, checksum);
    UCSR0B = _BV(TXEN0);
    for (const char *next = line; *next != '\0'; next++) {
        loop_until_bit_is_set(UCSR0A, UDRE0);
        UDR0 = (uint8_t)*next;
    }
    cli();
    sleep_enable();
    sleep_cpu();
}
