/* Versions of the samplers in kemgen_mlkem.h that each run in one lane of a vector. */
#ifndef KEMGEN_ML_KEM_LANES_H
#define KEMGEN_ML_KEM_LANES_H

#include "kemgen_lanes.h"
#include "kemgen_mlkem.h"

void kemgen_mlkem_prf_lane(kemgen_lane *lane, uint32_t *out, size_t words, const uint8_t seed[32],
                           uint32_t n);
void kemgen_mlkem_sample_ntt_lane(kemgen_lane *lane, uint16_t a[KEMGEN_N], const uint8_t rho[32],
                                  uint32_t j, uint32_t i);

#endif
