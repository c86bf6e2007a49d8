#include "import/advice.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "import/choices.h"

// The line of flags must fit a terminal's few rows.
#define MAX_ADVICE_BYTES 800

// What a name suggests. Of several, the first here counts: "wall shadows" are scenery.
typedef enum Hint {
    HINT_SCENERY,
    HINT_ONE_WAY,
    HINT_SENSOR,
    HINT_START,
    HINT_MARKER,
    HINT_SOLID,
    HINT_GROUND, // solid from the side, but walked over from above
    HINT_NONE,
} Hint;

// Each is the start of a word, or with a full stop all of it.
static const char *const STEMS[HINT_NONE] = {
    [HINT_SCENERY] = "background bg. back. foreground fg. deco shadow parallax sky. light. lights "
                     "air. empty no. non not. passable walkable",
    [HINT_ONE_WAY] = "oneway jumpthr passthr dropthr fallthr semisolid ledge shel plank",
    [HINT_SENSOR] = "sensor trigger coin gem. gems pickup collect item key. keys chest treasure "
                    "star. stars heart powerup ladder water lava spike hazard damage deadly death "
                    "kill trap exit goal finish checkpoint portal teleport warp door secret",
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

// Of the words that start in the first `reach` bytes.
static Hint hint_within(const char *name, size_t reach) {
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

static Hint hint_of(const char *name) {
    return hint_within(name, SIZE_MAX);
}

typedef struct Advice {
    Importer *importer;
    const char *flags; // as a shell would take them, each after a space; never NULL
    bool has_solid_property;
} Advice;

static const char *shell_word(Importer *importer, const char *text) {
    size_t plain = 0;
    while (isalnum((unsigned char)text[plain]) || (text[plain] && strchr("_-=,.", text[plain]))) {
        plain++;
    }
    if (text[plain] == '\0') {
        return text;
    }
    // One that is cut short here is too long to be shown at all.
    char quoted[MAX_ADVICE_BYTES + sizeof "'\\''"];
    char *out = quoted;
    for (; *text != '\0' && out < quoted + MAX_ADVICE_BYTES; text++) {
        out = stpcpy(out, *text == '\'' ? "'\\''" : (char[]){*text, '\0'});
    }
    return importer_print(importer, "'%s'", quoted);
}

static void add_flag(Advice *advice, const char *flag, const char *value) {
    Importer *importer = advice->importer;
    const char *word = value ? shell_word(importer, value) : "";
    const char *more =
        word ? importer_print(importer, " --%s%s%s ", flag, value ? " " : "", word) : NULL;
    if (more && !strstr(advice->flags, more) &&
        strlen(advice->flags) + strlen(more) < MAX_ADVICE_BYTES) {
        const char *flags = importer_print(importer, "%s%s", advice->flags, more + 1);
        advice->flags = flags ? flags : advice->flags;
    }
}

static void suggest(Advice *advice, ChoiceKind kind, const char *value) {
    if (value && value[0] != '\0') {
        add_flag(advice, choices_flag(kind), value);
        advice->has_solid_property |= kind == CHOICE_SOLID_PROPERTY;
    }
}

static void advise_on_properties(Advice *advice) {
    const Importer *importer = advice->importer;
    for (uint32_t i = 0; i < importer->terms.count; i++) {
        const LevelTerm *term = &importer->terms.items[i];
        if (term->kind != TERM_PROPERTY || strcasecmp(term->value, "true") != 0 ||
            properties_count_unasked(term->name)) {
            continue;
        }
        // "is_wall" says what a thing is, and "dropsCoins" does not.
        Hint hint = hint_within(term->name, sizeof "has_");
        if (hint == HINT_SOLID || hint == HINT_GROUND) {
            suggest(advice, CHOICE_SOLID_PROPERTY, term->name);
        } else if (hint == HINT_SENSOR || hint == HINT_ONE_WAY) {
            suggest(advice, hint == HINT_SENSOR ? CHOICE_SENSOR_PROPERTY : CHOICE_ONE_WAY_PROPERTY,
                    term->name);
        }
    }
}

// For a layer or a class, given how many of its things are walls and how many could be bodies.
// True if the name says that it is no wall.
static bool advise_on_name(Advice *advice, const char *name, uint64_t walls, uint64_t unchosen) {
    Hint hint = hint_of(name);
    if (walls + unchosen > 0 && (hint == HINT_SENSOR || hint == HINT_ONE_WAY)) {
        suggest(advice, hint == HINT_SENSOR ? CHOICE_SENSOR : CHOICE_ONE_WAY, name);
    } else if (walls > 0 && hint < HINT_SOLID) {
        suggest(advice, CHOICE_SKIP, name);
    }
    return hint < HINT_SOLID;
}

static void advise_on_names(Advice *advice, const LayerTally *layer) {
    // An object that was not chosen is mostly a point, of which no flag makes a body.
    bool can_choose = layer->content != CONTENT_OBJECTS;
    bool is_settled = advise_on_name(advice, layer->name, summary_total(layer, FATE_SOLID),
                                     can_choose ? summary_total(layer, FATE_UNCHOSEN) : 0);
    for (uint32_t i = 0; !is_settled && i < layer->classes.count; i++) {
        const ClassTally *tally = layer->classes.items[i];
        advise_on_name(advice, tally->name, tally->counts[FATE_SOLID],
                       can_choose ? tally->counts[FATE_UNCHOSEN] : 0);
    }
}

// LAYER=VALUE,... with the values of an IntGrid that do not sound like something else.
static const char *solid_values(Importer *importer, const LayerTally *layer) {
    const char *list = "";
    bool is_all = true;
    for (uint32_t i = 0; list && i < layer->classes.count; i++) {
        const ClassTally *tally = layer->classes.items[i];
        // Seen from above, a value called "floor" is what is not solid.
        if (hint_of(tally->name) < HINT_SOLID || strncasecmp(tally->name, "floor", 5) == 0) {
            is_all = false;
        } else if (tally->name[0] != '\0') {
            list = importer_print(importer, "%s,%s", list, tally->name);
        }
    }
    if (is_all || !list) {
        return layer->name;
    }
    return list[0] ? importer_print(importer, "%s=%s", layer->name, list + 1) : NULL;
}

// Suggests the grids whose names give this hint. True if there is one, even if it is solid already.
static bool advise_on_grids(Advice *advice, Hint hint) {
    Importer *importer = advice->importer;
    bool found = false;
    for (uint32_t i = 0; i < importer->tallies.count; i++) {
        const LayerTally *layer = importer->tallies.items[i];
        if (hint_of(layer->name) != hint) {
            continue;
        }
        uint64_t walls = summary_total(layer, FATE_SOLID);
        bool is_grid =
            layer->content == CONTENT_CELLS ||
            (layer->content == CONTENT_TILES && hint != HINT_NONE && !advice->has_solid_property);
        found |= walls > 0;
        if (is_grid && summary_total(layer, FATE_UNCHOSEN) > 0) {
            found = true;
            suggest(advice, CHOICE_SOLID,
                    layer->content == CONTENT_CELLS ? solid_values(importer, layer) : layer->name);
            if (walls + summary_total(layer, FATE_ONE_WAY) > 0) {
                add_flag(advice, "keep-shapes", NULL);
            }
        }
    }
    return found;
}

static void write_flags(Importer *importer) {
    Advice advice = {.importer = importer, .flags = " "};
    advise_on_properties(&advice);
    bool has_ground = false;
    for (Hint hint = HINT_SOLID; !has_ground && hint <= HINT_NONE; hint++) {
        has_ground = advise_on_grids(&advice, hint);
    }
    for (uint32_t i = 0; i < importer->tallies.count; i++) {
        advise_on_names(&advice, importer->tallies.items[i]);
    }
    int length = (int)strlen(advice.flags) - 1;
    if (length > 0) {
        summary_add_line(importer,
                         importer_print(importer, "Its names suggest:%.*s", length, advice.flags));
    }
    summary_add_line(importer, "--solid, --sensor, --one-way and --skip take any of these names.");
}

static void write_start(Importer *importer) {
    for (uint32_t i = 0; i < importer->tallies.count; i++) {
        const LayerTally *layer = importer->tallies.items[i];
        for (uint32_t k = 0; k < layer->classes.count; k++) {
            const ClassTally *tally = layer->classes.items[k];
            const char *name = tally->name[0] != '\0' ? tally->name : layer->name;
            if (!isnan(tally->position.x) && hint_of(name) == HINT_START) {
                summary_add_line(importer,
                                 importer_print(importer, "\"%.100s\" is at (%.10g, %.10g).", name,
                                                tally->position.x, tally->position.y));
                return;
            }
        }
    }
}

void advice_write(Importer *importer, bool with_flags) {
    write_start(importer);
    if (with_flags) {
        write_flags(importer);
    }
}
