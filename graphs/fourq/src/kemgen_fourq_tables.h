/* FourQ's constants, under the names that draft-ladd-cfrg-4q gives them. */
#ifndef KEMGEN_FOURQ_TABLES_H
#define KEMGEN_FOURQ_TABLES_H

#include "kemgen_fourq_field.h"

typedef enum {
    FOURQ_ONE,
    FOURQ_HALF,
    FOURQ_D,
    FOURQ_TWICE_D,
    FOURQ_TAU,
    FOURQ_TAU_DUAL,
    FOURQ_PHI0,
    FOURQ_PHI1,
    FOURQ_PHI2,
    FOURQ_PHI3,
    FOURQ_PHI4,
    FOURQ_PHI5,
    FOURQ_PHI6,
    FOURQ_PHI7,
    FOURQ_PHI8,
    FOURQ_PHI9,
    FOURQ_PSI1,
    FOURQ_PSI2,
    FOURQ_PSI3,
    FOURQ_PSI4,
    FOURQ_CONSTANTS
} kemgen_fourq_constant;

extern const KEMGEN_TABLE uint32_t kemgen_fourq_constants[FOURQ_CONSTANTS][FOURQ_ELEMENT];

/* Integers, 16 bits at a time from the low end: N, each L, each -b, and c'. */
extern const KEMGEN_TABLE uint16_t kemgen_fourq_order[16];
extern const KEMGEN_TABLE uint16_t kemgen_fourq_rounding[4][13];
extern const KEMGEN_TABLE uint16_t kemgen_fourq_negated_basis[4][4][4];
extern const KEMGEN_TABLE uint16_t kemgen_fourq_offset[4][4];

/* Entry e of comb c is [2^(32 c) (2^24 +- 2^16 +- 2^8 +- 1)]G, with a plus for each bit of e that
 * is set. It is (x + y, y - x, 2 d x y), laid out for kemgen_fourq_field_gather. */
#define FOURQ_COMBS 8
#define FOURQ_SPACING 8
#define FOURQ_COMB_WORDS (3 * FOURQ_ELEMENT * FOURQ_ENTRIES)
extern const KEMGEN_TABLE uint32_t kemgen_fourq_combs[FOURQ_COMBS][FOURQ_COMB_WORDS];

#endif
