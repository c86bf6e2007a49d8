// What each colour and line of a picture means. The inspector's theme.js matches it.
#pragma once

#include "image/display.h"

#define COLOUR_BACKGROUND 0x12161fffU
#define COLOUR_PANEL 0x0b0e14ebU
#define COLOUR_GRID 0xffffff0cU
#define COLOUR_TEXT 0xdde3eeffU
#define COLOUR_FAINT_TEXT 0x7d889cffU

// What is drawn besides bodies, in the legend's order.
typedef enum Role {
    ROLE_SENSOR,
    ROLE_ONE_WAY,
    ROLE_PUSH,
    ROLE_GAP,
    ROLE_PROBE,
    ROLE_PATH,
    ROLE_PIERCED,
    ROLE_UNTRAVELLED,
    ROLE_MOVE,
    ROLE_HIT,
    ROLE_MISS,
    ROLE_REFUSED,
    ROLE_RANGE,
    ROLE_SEEN,
    ROLE_NEARLY_SEEN,
    ROLE_AREA,
    ROLE_REWOUND,
    ROLE_PRESENT,
    ROLE_COUNT,
} Role;

typedef struct Look {
    const char *meaning;
    Style style;
} Look;

extern const Look LOOKS[ROLE_COUNT];

Colour theme_layer_colour(uint8_t layer);
