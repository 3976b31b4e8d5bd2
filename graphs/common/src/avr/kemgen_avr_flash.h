/* How the assembly reads tables, wherever they are linked. On a chip with more than 64 KB of flash,
 * RAMPZ holds the top byte of the address in Z, and a read that increments Z carries into it. */
#ifndef KEMGEN_AVR_FLASH_H
#define KEMGEN_AVR_FLASH_H

#ifdef __AVR_HAVE_ELPMX__
#define SET_RAMPZ(from) out 0x3b, from
#define READ_FLASH(to) elpm to, Z+
#else
#define SET_RAMPZ(from)
#define READ_FLASH(to) lpm to, Z+
#endif

#endif
