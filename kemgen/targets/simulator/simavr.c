/* Steps simavr's core, watches the stack after every instruction, and is the device that
 * firmware_host/main/platform_avr.c talks to. simavr.py mirrors the types that it shares. */
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <simavr/sim_avr.h>
#include <simavr/sim_core.h>

#include "guard.h"

#define DATA_SPACE_BYTES 0x10000
#define COMMAND_REGISTER 0x3E
#define DATA_REGISTER 0x4A
#define STORE_BIT 0x0200 /* in the opcode of every load and store */

enum { READ, WRITE, CYCLES, INSTRUCTIONS, CLOCK_HZ, SELECT, STORE, LOAD };
enum { RUNNING, WANTS_INPUT, WROTE_LINE, AT_BREAKPOINT, AT_RESET, STACK_OVERFLOW, FAULT };

typedef struct {
    uint64_t cycles, instructions;
    uint8_t *data;
    const uint8_t *input;
    struct guard *guard; /* unless NULL, it checks loads and stores */
    uint32_t input_length, output_length;
    uint32_t pc, breakpoint; /* in bytes; the breakpoint is 0 if there is none */
    uint32_t stack_limit, lowest_sp;
    uint8_t output[4096];
    char fault[160];
} shared_t;

typedef struct {
    shared_t shared;
    avr_t *avr;
    int stop;
    bool reading;
    uint32_t number, selected, stored[0x10000];
} chip_t;

/* simavr only logs a bad address or opcode, and would go on. */
static void on_log(avr_t *avr, const int level, const char *format, va_list arguments)
{
    chip_t *const chip = avr == NULL ? NULL : avr->custom.data;

    if (chip != NULL && level == LOG_ERROR && chip->stop != FAULT) {
        vsnprintf(chip->shared.fault, sizeof chip->shared.fault, format, arguments);
        chip->stop = FAULT;
    }
}

static void read_input(chip_t *chip)
{
    chip->reading = chip->shared.input_length == 0;
    if (chip->reading) {
        chip->stop = WANTS_INPUT;
    } else {
        chip->number = *chip->shared.input++;
        chip->shared.input_length--;
    }
}

static void on_command(avr_t *avr, avr_io_addr_t address, uint8_t command, void *context)
{
    chip_t *const chip = context;
    shared_t *const shared = &chip->shared;

    (void)address;
    switch (command) {
    case READ:
        read_input(chip);
        break;
    case WRITE:
        shared->output[shared->output_length++] = (uint8_t)chip->number;
        if (chip->number == '\n' || shared->output_length == sizeof shared->output) {
            chip->stop = WROTE_LINE;
        }
        break;
    case CYCLES:
        chip->number = (uint32_t)avr->cycle;
        break;
    case INSTRUCTIONS:
        chip->number = (uint32_t)shared->instructions;
        break;
    case CLOCK_HZ:
        chip->number = avr->frequency;
        break;
    case SELECT:
        chip->selected = (uint16_t)chip->number;
        break;
    case STORE:
        chip->stored[chip->selected] = chip->number;
        break;
    case LOAD:
        chip->number = chip->stored[chip->selected];
        break;
    }
}

static void on_data_write(avr_t *avr, avr_io_addr_t address, uint8_t byte, void *context)
{
    chip_t *const chip = context;

    (void)avr;
    (void)address;
    chip->number = chip->number >> 8 | (uint32_t)byte << 24;
}

static uint8_t on_data_read(avr_t *avr, avr_io_addr_t address, void *context)
{
    chip_t *const chip = context;
    const uint8_t byte = (uint8_t)chip->number;

    (void)avr;
    (void)address;
    chip->number >>= 8;
    return byte;
}

/* NULL if simavr lacks that chip, or the program is too long for it. */
chip_t *chip_open(const char *name, uint32_t clock_hz, uint8_t *flash, uint32_t flash_bytes,
                  uint32_t ram_end)
{
    avr_global_logger_set(on_log);
    avr_t *const avr = avr_make_mcu_by_name(name);
    chip_t *const chip = calloc(1, sizeof *chip);

    if (avr == NULL || chip == NULL || flash_bytes > avr->flashend) {
        free(avr);
        free(chip);
        return NULL;
    }
    /* simavr carries out an access that it has reported, so every address needs its byte. */
    avr->ramend = DATA_SPACE_BYTES - 1;
    avr_init(avr);
    avr->ramend = (uint16_t)ram_end;
    avr->frequency = clock_hz;
    avr->custom.data = chip;
    avr_loadcode(avr, flash, flash_bytes, 0);
    avr_register_io_write(avr, COMMAND_REGISTER, on_command, chip);
    avr_register_io_write(avr, DATA_REGISTER, on_data_write, chip);
    avr_register_io_read(avr, DATA_REGISTER, on_data_read, chip);
    chip->avr = avr;
    chip->shared.data = avr->data;
    return chip;
}

void chip_close(chip_t *chip)
{
    avr_terminate(chip->avr);
    free(chip->avr);
    free(chip);
}

/* A frame is made by writing SPH, then SREG, then SPL. Until the last, SP means nothing. */
static bool sp_is_half_written(const avr_t *avr)
{
    for (avr_flashaddr_t at = avr->pc; at <= avr->pc + 2 && at < avr->flashend; at += 2) {
        if (((avr->flash[at] | avr->flash[at + 1] << 8) & 0xFE0F) == 0xBE0D) { /* out SPL, r */
            return true;
        }
    }
    return false;
}

static uint16_t word_at(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

/* simavr has no hook for RAM, so this decodes the next instruction. -1 unless that is a load or a
 * store of data. */
static int32_t data_address(const avr_t *avr, uint16_t opcode)
{
    const uint16_t x = word_at(&avr->data[R_XL]), y = word_at(&avr->data[R_YL]);
    const uint16_t z = word_at(&avr->data[R_ZL]), sp = word_at(&avr->data[R_SPL]);

    if ((opcode & 0xD000) == 0x8000) { /* LDD and STD */
        const int offset = (opcode >> 8 & 0x20) | (opcode >> 7 & 0x18) | (opcode & 7);

        return (uint16_t)((opcode & 8 ? y : z) + offset);
    }
    switch ((opcode & 0xFC00) == 0x9000 ? opcode & 0xF : -1) {
    case 0x0: return word_at(&avr->flash[avr->pc + 2]); /* LDS and STS */
    case 0x1: return z;
    case 0x2: return (uint16_t)(z - 1);
    case 0x9: return y;
    case 0xA: return (uint16_t)(y - 1);
    case 0xC:
    case 0xD: return x;
    case 0xE: return (uint16_t)(x - 1);
    case 0xF: return opcode & STORE_BIT ? sp : sp + 1; /* PUSH and POP */
    default: return -1;
    }
}

static void check_access(const avr_t *avr, struct guard *guard)
{
    const uint16_t opcode = word_at(&avr->flash[avr->pc]);
    const int32_t address = data_address(avr, opcode);

    if (address >= 0 && guard_refuses(guard, (uint32_t)address, 1, opcode & STORE_BIT)) {
        guard->pc = avr->pc;
    }
}

/* Returns why it stopped, which is RUNNING once `cycles` have passed. No timer or interrupt runs. */
int chip_run(chip_t *chip, uint32_t cycles)
{
    avr_t *const avr = chip->avr;
    shared_t *const shared = &chip->shared;
    const avr_cycle_count_t end = avr->cycle + cycles;

    chip->stop = RUNNING;
    avr->pc = shared->pc;
    avr->run_cycle_count = 0; /* so that avr_run_one runs just one */
    if (chip->reading) {
        read_input(chip);
    }
    while (chip->stop == RUNNING && avr->cycle < end) {
        shared->pc = avr->pc;
        if (shared->guard != NULL && avr->pc + 3 <= avr->flashend) {
            check_access(avr, shared->guard);
        }
        avr->pc = avr_run_one(avr);
        shared->instructions++;

        const uint32_t sp = avr->data[R_SPL] | (uint32_t)avr->data[R_SPH] << 8;

        if (sp < shared->lowest_sp && !sp_is_half_written(avr)) {
            shared->lowest_sp = sp;
            if (sp + 1 < shared->stack_limit) {
                chip->stop = STACK_OVERFLOW;
            }
        }
        if (chip->stop == RUNNING && avr->state != cpu_Running) {
            strcpy(shared->fault, "the core has stopped");
            chip->stop = FAULT;
        } else if (chip->stop == RUNNING && avr->pc == 0) {
            chip->stop = AT_RESET;
        } else if (chip->stop == RUNNING && avr->pc == shared->breakpoint) {
            chip->stop = AT_BREAKPOINT;
        }
    }
    if (chip->stop < AT_RESET) { /* after a fault, pc stays at the instruction to blame */
        shared->pc = avr->pc;
    }
    shared->cycles = avr->cycle;
    return chip->stop;
}
