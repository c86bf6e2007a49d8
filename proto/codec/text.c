#include "codec/text.h"

#include <string.h>

#include "codec/allocator.h"
#include "codec/utf8.h"

#define BYTE_ORDER_MARK 0xfeff
#define FIRST_HIGH_SURROGATE 0xd800
#define FIRST_LOW_SURROGATE 0xdc00

typedef struct UnitForm {
    size_t width; // in bytes
    bool big_endian;
} UnitForm;

static uint32_t read_unit(const uint8_t *data, UnitForm form) {
    uint32_t unit = 0;
    for (size_t i = 0; i < form.width; i++) {
        unit = unit << 8 | data[form.big_endian ? i : form.width - 1 - i];
    }
    return unit;
}

static UnitForm guess_form(const uint8_t *data, size_t size) {
    static const UnitForm wide_forms[] = {{4, false}, {4, true}, {2, false}, {2, true}};
    for (size_t i = 0; i < sizeof wide_forms / sizeof wide_forms[0]; i++) {
        uint32_t first = size >= wide_forms[i].width ? read_unit(data, wide_forms[i]) : 0;
        if (first == BYTE_ORDER_MARK || (first >= '\t' && first <= '~')) {
            return wide_forms[i];
        }
    }
    return (UnitForm){.width = 1};
}

static bool convert_wide(const uint8_t *data, size_t size, UnitForm form, char *text,
                         size_t *length, CodecError *error) {
    *length = 0;
    for (size_t at = 0; at < size; at += form.width) {
        uint32_t code = size - at >= form.width ? read_unit(data + at, form) : UINT32_MAX;
        if (form.width == 2 && code >> 10 == FIRST_HIGH_SURROGATE >> 10 && size - at >= 4) {
            uint32_t low = read_unit(data + at + 2, form);
            if (low >> 10 == FIRST_LOW_SURROGATE >> 10) {
                code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
                at += 2;
            }
        }
        if (!unicode_is_scalar(code)) {
            return codec_error_set(error, COLLIDE__V1__CODE__CODE_INVALID,
                                   "the text begins as UTF-%zu, but is not at byte %zu",
                                   8 * form.width, at);
        }
        *length += utf8_write(code, text + *length);
    }
    return true;
}

// Returns the new length. `text` is terminated.
static size_t drop_mark_and_returns(char *text, size_t length) {
    static const char mark[] = "\xef\xbb\xbf";
    size_t kept = 0;
    bool marked = length >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0;
    for (size_t i = marked ? strlen(mark) : 0; i < length; i++) {
        if (text[i] != '\r') {
            text[kept++] = text[i];
        } else if (text[i + 1] != '\n') {
            text[kept++] = '\n';
        }
    }
    text[kept] = '\0';
    return kept;
}

char *text_decode(const uint8_t *data, size_t size, ProtobufCAllocator *allocator, size_t *length,
                  CodecError *error) {
    UnitForm form = guess_form(data, size);
    // Only UTF-16 can grow: two bytes become three at most.
    char *text = allocator_take(allocator, size + (form.width == 2 ? size / 2 : 0) + 1, error);
    if (!text) {
        return NULL;
    }
    size_t converted = size;
    if (form.width > 1) {
        if (!convert_wide(data, size, form, text, &converted, error)) {
            allocator_free(allocator, text);
            return NULL;
        }
    } else if (size > 0) {
        memcpy(text, data, size);
    }
    text[converted] = '\0';
    *length = drop_mark_and_returns(text, converted);
    return text;
}
