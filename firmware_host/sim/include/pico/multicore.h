/* Stands in for the Pico SDK's header of the same name. */
#ifndef SIM_PICO_MULTICORE_H
#define SIM_PICO_MULTICORE_H

#include "sim.h"

void multicore_launch_core1_with_stack(void (*entry)(void), uint32_t *stack_bottom,
                                       size_t stack_size_bytes);
void multicore_reset_core1(void);
void multicore_lockout_victim_deinit(void);

#endif
