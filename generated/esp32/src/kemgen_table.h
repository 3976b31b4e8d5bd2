/* Keeps constant tables out of the RAM of an AVR, whose flash is an address space of its own:
 *
 *     static const KEMGEN_TABLE uint8_t base_point[32] = {9};
 *
 * A pointer into such a table needs the qualifier too, and memcpy cannot read from it. */
#ifndef KEMGEN_TABLE_H
#define KEMGEN_TABLE_H

#ifdef __AVR__
#define KEMGEN_TABLE __flash /* needs a GNU dialect of C, such as -std=gnu11 */
#else
#define KEMGEN_TABLE
#endif

#endif
