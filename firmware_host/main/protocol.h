/* Lines of words, each with a CRC-32 of what lies between its marks:
 *
 *     $kemgen SEQUENCE WORD... *CRC
 *
 * A reply repeats its request's sequence number, and then says "ok" or "error". Numbers are in
 * hexadecimal, and so are byte strings, of which the empty one is "-". */
#ifndef PROTOCOL_H
#define PROTOCOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Waits for the start of a request. False when input has ended.
 *
 * A small chip has no room for a whole line, so a request is read as it arrives, and a command must
 * not act or reply until request_end has found it intact. */
bool request_receive(void);

/* Starts a request from the firmware to itself. The reply has "log" before its sequence number. */
void request_make(uint32_t number, const char *text);

/* The request's next word, or "" after the last. The next call overwrites it. */
const char *request_word(void);
uint32_t request_number(void);

/* Whether the next word starts with `prefix`, which is then skipped. */
bool request_has(char prefix);

/* The word's next byte, or one of these. */
enum { REQUEST_NO_MORE = -1, REQUEST_NO_BYTE = -2 };
int request_byte(void);

/* Reads a word of hexadecimal bytes, and drops those beyond `capacity`. False if it is not one. */
bool request_bytes(uint8_t *out, size_t capacity, size_t *length);

/* Skips the words that are left. False if the request was damaged, and has been refused. */
bool request_end(void);

void reply_begin(void);
void reply_word(const char *word);
void reply_number(uint32_t number);
void reply_bytes(const uint8_t *bytes, size_t length);
void reply_end(void);

/* Sends a whole error reply, and ends the request. */
void reply_error(const char *reason);

#endif
