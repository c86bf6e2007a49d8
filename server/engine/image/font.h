// A small fixed-width font of strokes, for the labels of a PNG.
#pragma once

#include <stddef.h>
#include <stdint.h>

// A character's cell, in points.
#define FONT_ADVANCE 7
#define FONT_HEIGHT 15
#define FONT_BASELINE 11

// Takes a character from UTF-8 text. One that cannot be shown, such as a control, becomes U+FFFD.
uint32_t font_next_character(const char **text);

double font_width(const char *text);

// Strokes, separated by spaces. Each is a run of points, written as two hexadecimal digits: x from
// 0 to 4, then y from 0 (a capital's top) through 8 (the baseline) to a (a descender's foot).
const char *font_glyph(uint32_t character);
