/* Runs on the simulator, and prints what kemgen_init says and what is done to the chip's generator.
 * A status is printed as a digit without its sign. */
#include <string.h>

#include "bootloader_random.h"
#include "esp_memory_utils.h"
#include "esp_random.h"
#include "hal/rng_ll.h"
#include "kemgen.h"
#include "sim.h"

#ifdef THREAD_LOCAL_BYTES
#define TEXT(macro) QUOTED(macro)
#define QUOTED(number) #number

/* The linker's marks, with 100 of the bytes initialised. */
__asm__(".pushsection .rodata\n"
        ".global _thread_local_data_start, _thread_local_data_end\n"
        ".global _thread_local_bss_start, _thread_local_bss_end\n"
        "_thread_local_data_start: .space 100\n"
        "_thread_local_data_end: .space 12\n"
        "_thread_local_bss_start: .space " TEXT(THREAD_LOCAL_BYTES) " - 100\n"
        "_thread_local_bss_end:\n"
        ".popsection");
#endif

static kemgen_t kg;

static void print(const char *text)
{
    sim_write(text, strlen(text));
}

static void show(const char *label, int status)
{
    const char digit[] = {(char)('0' - status), ',', ' ', '\0'};

    print(label);
    print(digit);
}

TaskHandle_t __wrap_xTaskCreateStaticPinnedToCore(void)
{
    return NULL;
}

void bootloader_random_enable(void)
{
    print(" on");
}

void esp_fill_random(void *buffer, size_t length)
{
    memset(buffer, 1, length);
    print(" drawn");
}

void bootloader_random_disable(void)
{
    print(" off");
}

void rng_ll_enable(void)
{
    print(" started");
}

void app_main(void)
{
    uint8_t seed[8];

    show("psram ", kemgen_init((kemgen_t *)SIM_PSRAM_ADDRESS, NULL));
    show("init ", kemgen_init(&kg, NULL));
    show("again ", kemgen_init(&kg, NULL));
    print("source");
    print(kemgen_random_bootloader(NULL, seed, sizeof seed) == 0 ? "\n" : " failed\n");
}
