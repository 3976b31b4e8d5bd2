/* Stands in for ESP-IDF's header of the same name. */
#ifndef SIM_ESP_MEMORY_UTILS_H
#define SIM_ESP_MEMORY_UTILS_H

#include <stdbool.h>
#include <stdint.h>

/* The ESP32 maps PSRAM to these 4 MB. The simulated chips have nothing there. */
#define SIM_PSRAM_ADDRESS 0x3F800000

static inline bool esp_ptr_internal(const void *pointer)
{
    return (uintptr_t)pointer - SIM_PSRAM_ADDRESS >= 0x400000;
}

#endif
