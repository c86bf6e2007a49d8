#include "image/theme.h"

const Look LOOKS[ROLE_COUNT] = {
    [ROLE_SENSOR] = {"sensor", {0, 0xaab4c8ff, 1.2F, true}},
    [ROLE_ONE_WAY] = {"solid side", {0, 0xf4f7fcff, 2.4F, false}},
    [ROLE_PUSH] = {"push", {0, 0xff5468ff, 2, false}},
    [ROLE_GAP] = {"distance", {0, 0xff9aa6ff, 1.2F, true}},
    [ROLE_PROBE] = {"probe", {0xffffff14, 0xf4f7fcff, 1.2F, false}},
    [ROLE_PATH] = {"ray or sweep", {0xffd84d14, 0xffd84dff, 1.4F, false}},
    [ROLE_PIERCED] = {"pierced", {0, 0xffd84dff, 4, false}},
    [ROLE_UNTRAVELLED] = {"not reached", {0, 0xc9d1e078, 1.1F, true}},
    [ROLE_MOVE] = {"move", {0x62e6ff14, 0x62e6ffff, 1.4F, false}},
    [ROLE_HIT] = {"shot: hit", {0x5cf08c14, 0x5cf08cff, 1.8F, false}},
    [ROLE_MISS] = {"shot: miss", {0xc9d1e014, 0xc9d1e0ff, 1.4F, false}},
    [ROLE_REFUSED] = {"shot: refused", {0xff8f3d14, 0xff8f3dff, 1.8F, false}},
    [ROLE_RANGE] = {"range of sight", {0, 0xb8f05c50, 1, true}},
    [ROLE_SEEN] = {"seen", {0, 0xb8f05cff, 1.4F, false}},
    [ROLE_NEARLY_SEEN] = {"within margin", {0, 0xb8f05cc0, 1.2F, true}},
    [ROLE_AREA] = {"visible area", {0xfff3b026, 0xfff3b0ff, 1.2F, false}},
    [ROLE_REWOUND] = {"rewound", {0xf08cff1c, 0xf08cffff, 1.3F, true}},
    [ROLE_PRESENT] = {"now", {0, 0xf4f7fca0, 1.1F, true}},
};

// Softer than the roles' colours, so that queries stand out from the world.
static const Colour LAYER_COLOURS[] = {
    0x8fa3c4ff, 0x58a6f5ff, 0x5fc9a0ff, 0xe5ad5cff, 0xb195f5ff, 0xea86adff,
    0x4fc4d6ff, 0xadc95fff, 0xe08e6dff, 0x7f8cf0ff, 0xcdbb96ff, 0xcf7fd1ff,
};

Colour theme_layer_colour(uint8_t layer) {
    return LAYER_COLOURS[layer % COUNT_OF(LAYER_COLOURS)];
}
