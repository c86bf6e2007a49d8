#include "codec/base64.h"

#define PADDING 64

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";

void base64_encode_group(const uint8_t *data, size_t size, char group[4]) {
    uint32_t bits = 0;
    for (size_t i = 0; i < 3; i++) {
        bits = bits << 8 | (i < size ? data[i] : 0);
    }
    for (size_t i = 0; i < 4; i++) {
        group[i] = alphabet[i <= size ? bits >> (18 - 6 * i) & 0x3f : PADDING];
    }
}

// -1 if it is no digit.
static int digit_value(char digit) {
    if (digit >= 'A' && digit <= 'Z') {
        return digit - 'A';
    }
    if (digit >= 'a' && digit <= 'z') {
        return digit - 'a' + 26;
    }
    if (digit >= '0' && digit <= '9') {
        return digit - '0' + 52;
    }
    if (digit == '+' || digit == '-') {
        return 62;
    }
    return digit == '/' || digit == '_' ? 63 : -1;
}

bool base64_decode(const char *text, size_t length, uint8_t *data, size_t *size) {
    if (length > 0 && length % 4 == 0 && text[length - 1] == '=') {
        length -= text[length - 2] == '=' ? 2 : 1;
    }
    *size = 0;
    uint32_t bits = 0;
    for (size_t i = 0; i < length; i++) {
        int value = digit_value(text[i]);
        if (value < 0) {
            return false;
        }
        bits = bits << 6 | (uint32_t)value;
        if (i % 4 > 0) {
            data[(*size)++] = (uint8_t)(bits >> (6 - 2 * (i % 4)));
        }
    }
    return length % 4 != 1;
}
