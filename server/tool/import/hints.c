#include "import/hints.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Each is the start of a word, or with a full stop all of it.
static const char *const STEMS[HINT_NONE] = {
    [HINT_SCENERY] = "background bg. back. foreground fg. deco shadow parallax sky. light. lights "
                     "air. empty no. non not. passable walkable",
    [HINT_ONE_WAY] = "oneway jumpthr passthr dropthr fallthr semisolid ledge shel plank floating",
    [HINT_SENSOR] = "sensor trigger coin gem. gems pickup collect item key. keys chest treasure "
                    "star. stars heart powerup ladder water lava spike hazard damage deadly death "
                    "kill trap exit goal finish checkpoint portal teleport warp door secret "
                    "health heal. potion ammo bonus loot",
    [HINT_START] = "player hero start spawn",
    [HINT_MARKER] = "patrol path route waypoint camera enem mob. mobs monster npc marker",
    [HINT_SOLID] = "colli solid wall obstacle block impassable",
    [HINT_GROUND] = "ground terrain platform floor land. world level main",
};

static bool is_word_start(const char *name, const char *at) {
    if (at == name) {
        return true;
    }
    unsigned char before = (unsigned char)at[-1];
    return !isalpha(before) || (islower(before) && isupper((unsigned char)*at));
}

// Case and separators do not count: "oneway" matches One_Way.
static bool stem_matches(const char *stem, const char *name, const char *at) {
    for (; isalpha((unsigned char)*stem); stem++, at++) {
        at += *at == '_' || *at == '-' || *at == ' ';
        if (tolower((unsigned char)*at) != *stem) {
            return false;
        }
    }
    return *stem != '.' || !isalpha((unsigned char)*at) || is_word_start(name, at);
}

Hint hint_within(const char *name, size_t reach) {
    Hint found = HINT_NONE;
    for (const char *at = name; *at != '\0' && (size_t)(at - name) < reach; at++) {
        for (Hint hint = 0; hint < found && is_word_start(name, at); hint++) {
            for (const char *stem = STEMS[hint]; *stem; stem += strspn(stem, " ")) {
                found = stem_matches(stem, name, at) ? hint : found;
                stem += strcspn(stem, " ");
            }
        }
    }
    return found;
}

Hint hint_of(const char *name) {
    return hint_within(name, SIZE_MAX);
}
