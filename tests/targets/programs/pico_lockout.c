/* Stands in for the part of the Pico SDK that parks core 1, once that core has agreed to it. */
#include <stdbool.h>
#include <stdint.h>

unsigned times_parked;
static bool agreed;

bool __wrap_flash_safe_execute_core_init(void)
{
    return agreed = true;
}

void __wrap_multicore_lockout_victim_deinit(void)
{
    agreed = false;
}

bool multicore_lockout_victim_is_initialized(unsigned core)
{
    return core == 1 && agreed;
}

bool multicore_lockout_start_timeout_us(uint64_t timeout)
{
    times_parked++;
    return agreed && timeout != 0;
}

bool multicore_lockout_end_timeout_us(uint64_t timeout)
{
    return agreed && timeout != 0;
}
