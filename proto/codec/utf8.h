// The project's one UTF-8 decoder, and its encoder.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UTF8_MAX_BYTES 4

// False for surrogates, and beyond U+10FFFF.
static inline bool unicode_is_scalar(uint32_t code) {
    return code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
}

// The length of the first character, or 0 if it is malformed, overlong or cut short. `size` is not
// 0. It reads nothing past a NUL, so UTF8_MAX_BYTES will do for a terminated text.
size_t utf8_decode(const uint8_t *data, size_t size, uint32_t *code);

// Returns the length.
size_t utf8_write(uint32_t code, char *out);

// How many of the first bytes are UTF-8 with no NUL: `size` if all are.
size_t utf8_valid_length(const uint8_t *data, size_t size);
