/* Stands in for the header of the same name in ESP-IDF 6.2. The simulator has no such generator. */
#ifndef SIM_HAL_RNG_LL_H
#define SIM_HAL_RNG_LL_H

void rng_ll_enable(void);

#endif
