/* Stands in for ESP-IDF's header of the same name. */
#ifndef SIM_HAL_MPI_LL_H
#define SIM_HAL_MPI_LL_H

#include <stdbool.h>

/* Whether the engine still works. Here one call lasts as long as a loop that polls it would. */
bool mpi_ll_get_int_status(void);

#endif
