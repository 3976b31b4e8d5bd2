/* Hosts a generated component, and answers requests to run it and to time it. */
#include <string.h>

#include "call.h"
#include "protocol.h"
#include "survey.h"
#include "sync_costs.h"
#include "trace.h"

#ifdef FIRMWARE_CHECKS
#include "check.h"
#endif

static kemgen_t kg;

/* Replies with the size of the first worker's stack, and the most of it that has been used. */
static void reply_worker_stack(void)
{
#if KEMGEN_CORES > 1 && !defined(KEMGEN_PORT_POSIX)
    const uint8_t *const stack = (const uint8_t *)kg.team.workers[0].thread.stack;
    const size_t size = sizeof kg.team.workers[0].thread.stack;
    size_t unused = 0;

    while (unused < size && stack[unused] == STACK_PAINT) {
        unused++;
    }
    reply_number((uint32_t)size);
    reply_number((uint32_t)(size - unused));
#else
    reply_number(0);
    reply_number(0);
#endif
}

/* identify -> FINGERPRINT CLOCK_HZ CORES CONTEXT WORKSPACE TEAM WORKER_STACK WORKER_STACK_USED */
static void identify_command(void)
{
    reply_begin();
    reply_word(FIRMWARE_FINGERPRINT);
    reply_number(platform_clock_hz());
    reply_number(KEMGEN_CORES);
    reply_number(sizeof kg);
    reply_number(sizeof kg.workspace);
#if KEMGEN_CORES > 1
    reply_number(sizeof kg.team);
#else
    reply_number(0);
#endif
    reply_worker_stack();
    reply_end();
}

void firmware_main(void)
{
    kemgen_config_t config = KEMGEN_CONFIG_DEFAULT;

    config.random = call_random;
    memset(&kg, STACK_PAINT, sizeof kg);
    const bool started = kemgen_init(&kg, &config) == KEMGEN_OK;

    while (survey_next() || request_receive()) {
        const char *const command = request_word();

        if (!started) {
            reply_error("kemgen_init failed");
        } else if (strcmp(command, "call") == 0) {
            call_command(&kg);
        } else if (strcmp(command, "trace") == 0) {
            trace_command();
#ifdef FIRMWARE_CHECKS
        } else if (strcmp(command, "check") == 0) {
            check_command(&kg);
        } else if (strcmp(command, "drbg") == 0) {
            check_drbg_command();
#endif
        } else if (!request_end()) { /* the other commands have no arguments */
            continue;
        } else if (strcmp(command, "identify") == 0) {
            identify_command();
        } else if (strcmp(command, "sync") == 0) {
            sync_command(&kg);
        } else if (strcmp(command, "describe") == 0) {
            survey_describe_command();
        } else if (strcmp(command, "finish") == 0) {
            reply_begin();
            reply_word("end");
            reply_end();
        } else {
            reply_error("no such command");
        }
    }
    kemgen_deinit(&kg);
}
