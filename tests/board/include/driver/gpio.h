/* Stands in for ESP-IDF's GPIO driver. It prints each change as "gpio PIN LEVEL CYCLES". */
#include <stdint.h>

#include "sim.h"

#define GPIO_IS_VALID_OUTPUT_GPIO(pin) ((pin) < 34)
#define GPIO_MODE_OUTPUT 2

typedef struct {
    uint64_t pin_bit_mask;
    int mode;
} gpio_config_t;

static uint64_t gpio_outputs;

static inline int gpio_config(const gpio_config_t *config)
{
    gpio_outputs |= config->mode == GPIO_MODE_OUTPUT ? config->pin_bit_mask : 0;
    return 0;
}

static inline int gpio_set_level(int pin, uint32_t level)
{
    const uint32_t numbers[] = {(uint32_t)pin, level, sim_cycles()};
    char line[] = "gpio 01234567 01234567 01234567\n";

    for (unsigned i = 0; i < 24; i++) {
        line[5 + i + i / 8] = "0123456789abcdef"[numbers[i / 8] >> (28 - i % 8 * 4) & 15];
    }
    if (gpio_outputs & UINT64_C(1) << pin) {
        sim_write(line, sizeof line - 1);
    }
    return 0;
}
