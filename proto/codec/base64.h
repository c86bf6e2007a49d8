// Base64, as the JSON mapping has it: standard and padded out; either alphabet, padded or not, in.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Encodes the first three bytes of `data`, or as many as there are.
void base64_encode_group(const uint8_t *data, size_t size, char group[4]);

// `data` needs room for three quarters of `length`, rounded up. False if the text is not base64.
bool base64_decode(const char *text, size_t length, uint8_t *data, size_t *size);
