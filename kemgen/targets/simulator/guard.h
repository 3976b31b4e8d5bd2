/* Checks a thread's loads and stores against the rights that it has to each byte of RAM. Every
 * simulator calls this, and guard.py mirrors it. */
#ifndef GUARD_H
#define GUARD_H

#include <stdbool.h>
#include <stdint.h>

enum { MAY_LOAD = 1, MAY_STORE = 2 };

struct guard {
    uint8_t *rights; /* one for each byte of RAM */
    uint32_t ram_start, ram_bytes;
    uint32_t size, store, pc, address; /* of the first access that was refused; size 0 if none */
    uint32_t refused;                  /* the first of its bytes that it had no right to */
};

/* True for the first access that is refused, and the caller then fills in `pc`. What lies outside
 * RAM is constant. A thread may load whatever it has stored. */
static inline bool guard_refuses(struct guard *guard, uint32_t address, uint32_t size, bool store)
{
    const uint32_t start = address - guard->ram_start;

    for (uint32_t at = start; at - start < size && at < guard->ram_bytes && !guard->size; at++) {
        if (!(guard->rights[at] & (store ? MAY_STORE : MAY_LOAD))) {
            guard->size = size;
            guard->store = store;
            guard->address = address;
            guard->refused = guard->ram_start + at;
            return true;
        }
        guard->rights[at] |= MAY_LOAD;
    }
    return false;
}

#endif
