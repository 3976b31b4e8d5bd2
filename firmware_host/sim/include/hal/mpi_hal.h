/* Stands in for ESP-IDF's header of the same name. */
#ifndef SIM_HAL_MPI_HAL_H
#define SIM_HAL_MPI_HAL_H

#include <stddef.h>
#include <stdint.h>

void mpi_hal_read_result_hw_op(uint32_t *p, size_t n, size_t z_words);

#endif
