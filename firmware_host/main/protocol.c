#include "protocol.h"

#include "firmware_config.h"
#include "platform.h"

#define MARK "$kemgen "
#define MARK_LENGTH (sizeof MARK - 1)
#define CRC_DIGITS 8

static const char digits[] = "0123456789abcdef";

static enum { IN_WORDS, AT_CRC, INTACT, DAMAGED } progress;
static const char *own_request; /* its unread part, or NULL for a request from the input */
static bool input_ended;
static uint32_t sequence, request_crc;

static char pending[PLATFORM_CHUNK_BYTES];
static size_t pending_length;
static uint32_t reply_crc;

static void refuse(const char *reason);

/* CRC-32 as zlib has it, four bits at a time. Start from 0. */
static uint32_t crc32_add(uint32_t crc, const char *text, size_t length)
{
    static const IN_FLASH uint32_t table[16] = {
        0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC, 0x76DC4190, 0x6B6B51F4,
        0x4DB26158, 0x5005713C, 0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C,
        0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C,
    };

    crc = ~crc;
    for (size_t i = 0; i < length; i++) {
        crc ^= (uint8_t)text[i];
        crc = crc >> 4 ^ table[crc & 15];
        crc = crc >> 4 ^ table[crc & 15];
    }
    return ~crc;
}

static int digit_value(char digit)
{
    if (digit >= '0' && digit <= '9') {
        return digit - '0';
    }
    return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

static char input[PLATFORM_CHUNK_BYTES];
static size_t input_next, input_end;

/* The line's next character, which stays unread. Every line ends in '\n'. */
static char peek(void)
{
    if (own_request != NULL) {
        return *own_request == '\0' ? '\n' : *own_request;
    }
    for (;; input_next++) {
        if (input_next == input_end) {
            input_next = 0;
            input_end = input_ended ? 0 : platform_read(input, sizeof input);
            input_ended = input_end == 0;
        }
        if (input_ended || input[input_next] != '\r') {
            return input_ended ? '\n' : input[input_next];
        }
    }
}

static char take(void)
{
    const char character = peek();

    if (own_request != NULL) {
        own_request += *own_request != '\0';
    } else {
        input_next += !input_ended;
    }
    return character;
}

/* The word's next character, or '\0' at its end. */
static char take_from_word(void)
{
    if (progress != IN_WORDS || peek() == '\n') {
        progress = progress == IN_WORDS ? AT_CRC : progress;
        return '\0';
    }
    const char character = take();

    if (character == ' ' && peek() == '*') {
        progress = AT_CRC;
        return '\0';
    }
    request_crc = crc32_add(request_crc, &character, 1);
    return character == ' ' ? '\0' : character;
}

static bool take_crc(void)
{
    uint32_t crc = 0;

    if (peek() != '*') {
        return false;
    }
    take();
    for (size_t i = 0; i < CRC_DIGITS; i++) {
        if (digit_value(peek()) < 0) {
            return false;
        }
        crc = crc << 4 | (uint32_t)digit_value(take());
    }
    return crc == request_crc && peek() == '\n';
}

static void refuse_damaged_line(void)
{
    while (take() != '\n') {
    }
    progress = DAMAGED;
    sequence = 0;
    refuse("damaged request");
}

bool request_receive(void)
{
    own_request = NULL;
    for (;;) {
        size_t matched = 0;

        while (peek() == '\n') {
            if (input_ended) {
                return false;
            }
            take();
        }
        for (; matched < MARK_LENGTH && peek() == MARK[matched]; matched++) {
            take();
        }
        if (matched == MARK_LENGTH) {
            progress = IN_WORDS;
            request_crc = 0;
            sequence = request_number();
            return true;
        }
        refuse_damaged_line();
    }
}

void request_make(uint32_t number, const char *text)
{
    own_request = text;
    progress = IN_WORDS;
    sequence = number;
}

bool request_end(void)
{
    while (progress == IN_WORDS) {
        take_from_word();
    }
    if (progress == AT_CRC) {
        if (own_request != NULL || take_crc()) {
            progress = INTACT;
        } else {
            refuse_damaged_line();
        }
    }
    return progress == INTACT;
}

const char *request_word(void)
{
    static char word[FIRMWARE_WORD_BYTES];
    size_t length = 0;

    for (char character; (character = take_from_word()) != '\0';) {
        if (length < sizeof word - 1) {
            word[length++] = character;
        }
    }
    word[length] = '\0';
    return word;
}

bool request_has(char prefix)
{
    return progress == IN_WORDS && peek() == prefix && take_from_word() == prefix;
}

uint32_t request_number(void)
{
    uint32_t number = 0;

    for (const char *word = request_word(); digit_value(*word) >= 0; word++) {
        number = number << 4 | (uint32_t)digit_value(*word);
    }
    return number;
}

int request_byte(void)
{
    const char first = take_from_word();

    if (first == '\0') {
        return REQUEST_NO_MORE;
    }
    const int high = digit_value(first), low = digit_value(take_from_word());

    return high < 0 || low < 0 ? REQUEST_NO_BYTE : high << 4 | low;
}

/* Takes the whole bytes of a word that have arrived, in one piece. Reading a key character by
 * character would cost a simulator as much as the operation does. */
static size_t take_arrived_bytes(uint8_t *out, size_t capacity)
{
    const size_t arrived = own_request == NULL && progress == IN_WORDS ? input_end - input_next : 0;
    const char *const text = input + input_next;
    size_t count = 0;

    for (; count < capacity && count < arrived / 2; count++) {
        const int high = digit_value(text[2 * count]), low = digit_value(text[2 * count + 1]);

        if (high < 0 || low < 0) {
            break;
        }
        out[count] = (uint8_t)(high << 4 | low);
    }
    request_crc = crc32_add(request_crc, text, 2 * count);
    input_next += 2 * count;
    return count;
}

bool request_bytes(uint8_t *out, size_t capacity, size_t *length)
{
    int byte;

    *length = 0;
    if (request_has('-')) {
        return request_byte() == REQUEST_NO_MORE;
    }
    while ((byte = request_byte()) >= 0) {
        if (*length < capacity) {
            out[(*length)++] = (uint8_t)byte;
            *length += take_arrived_bytes(out + *length, capacity - *length);
        }
    }
    return byte == REQUEST_NO_MORE && *length != 0;
}

static void flush(void)
{
    reply_crc = crc32_add(reply_crc, pending, pending_length);
    platform_write(pending, pending_length);
    pending_length = 0;
}

static void put(char character)
{
    if (pending_length == sizeof pending) {
        flush();
    }
    pending[pending_length++] = character;
}

static void put_digits(uint32_t number, int least)
{
    for (int digit = 7; digit >= 0; digit--) {
        if (digit < least || number >> 4 * digit != 0) {
            put(digits[number >> 4 * digit & 15]);
        }
    }
}

static void begin(const char *outcome)
{
    platform_write(MARK, MARK_LENGTH);
    reply_crc = 0;
    for (const char *prefix = own_request != NULL ? "log " : ""; *prefix != '\0'; prefix++) {
        put(*prefix);
    }
    put_digits(sequence, 1);
    reply_word(outcome);
}

void reply_begin(void)
{
    begin("ok");
}

void reply_word(const char *word)
{
    for (put(' '); *word != '\0'; word++) {
        put(*word);
    }
}

void reply_number(uint32_t number)
{
    put(' ');
    put_digits(number, 1);
}

void reply_bytes(const uint8_t *bytes, size_t length)
{
    reply_word(length == 0 ? "-" : "");
    for (size_t i = 0; i < length; i++) {
        put(digits[bytes[i] >> 4]);
        put(digits[bytes[i] & 15]);
    }
}

void reply_end(void)
{
    flush();
    const uint32_t crc = reply_crc;

    reply_word("*");
    put_digits(crc, CRC_DIGITS);
    put('\n');
    flush();
}

static void refuse(const char *reason)
{
    begin("error");
    reply_word(reason);
    reply_end();
}

void reply_error(const char *reason)
{
    if (request_end()) {
        refuse(reason);
    }
}
