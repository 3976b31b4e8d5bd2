/* Stands in for the Pico SDK's header of the same name. The simulator never writes flash. */
#ifndef SIM_PICO_FLASH_H
#define SIM_PICO_FLASH_H

#include <stdbool.h>

bool flash_safe_execute_core_init(void);

#endif
