/* Lets an output serve as workspace until the output itself is written. */
#ifndef KEMGEN_LENT_H
#define KEMGEN_LENT_H

#include "kemgen_bytes.h"

/* The first word boundary from `offset` on, since the output may have any alignment. The plan
 * leaves room for the 3 bytes that this may skip. */
KEMGEN_INLINE void *kemgen_lent(void *output, size_t offset)
{
    uint8_t *const start = (uint8_t *)output + offset;

    return start + ((0 - (uintptr_t)start) & 3);
}

#endif
