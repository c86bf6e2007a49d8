#include "codec/utf8.h"

size_t utf8_decode(const uint8_t *data, size_t size, uint32_t *code) {
    static const uint32_t least_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    size_t length = data[0] >= 0xf0 ? 4 : data[0] >= 0xe0 ? 3 : 2;
    *code = data[0];
    if (data[0] < 0xc0 || data[0] >= 0xf8 || length > size) {
        return data[0] < 0x80;
    }
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((data[i] & 0xc0) != 0x80) {
            return 0;
        }
        *code = *code << 6 | (data[i] & 0x3fU);
    }
    return *code >= least_code[length] && unicode_is_scalar(*code) ? length : 0;
}

size_t utf8_write(uint32_t code, char *out) {
    static const uint8_t lead[] = {[2] = 0xc0, [3] = 0xe0, [4] = 0xf0};
    size_t length = 1U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = length - 1; i > 0; i--, code >>= 6) {
        out[i] = (char)(0x80 | (code & 0x3f));
    }
    out[0] = (char)(lead[length] | code);
    return length;
}

size_t utf8_valid_length(const uint8_t *data, size_t size) {
    size_t valid = 0;
    for (size_t length = 1; length > 0 && valid < size && data[valid] != 0; valid += length) {
        uint32_t code;
        length = data[valid] < 0x80 ? 1 : utf8_decode(data + valid, size - valid, &code);
    }
    return valid;
}
