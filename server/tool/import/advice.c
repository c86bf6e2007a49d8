#include "import/advice.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "import/choices.h"
#include "import/hints.h"

// The line of flags must fit a terminal's few rows.
#define MAX_ADVICE_BYTES 800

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

// Whether it is such as bodyType=static, with which a physics library is told of a wall.
static bool is_static_body(const LevelTerm *term) {
    return strcasecmp(term->value, "static") == 0 &&
           (strncasecmp(term->name, "body", 4) == 0 || strncasecmp(term->name, "physics", 7) == 0);
}

static void advise_on_properties(Advice *advice) {
    Importer *importer = advice->importer;
    for (uint32_t i = 0; i < importer->terms.count; i++) {
        const LevelTerm *term = &importer->terms.items[i];
        if (term->kind != TERM_PROPERTY || properties_count_unasked(term->name)) {
            continue;
        }
        if (is_static_body(term)) {
            suggest(advice, CHOICE_SOLID_PROPERTY,
                    importer_print(importer, "%s=%s", term->name, term->value));
        }
        // "is_wall" says what a thing is, and "dropsCoins" does not.
        bool holds = strcasecmp(term->value, "true") == 0;
        Hint hint = holds ? hint_within(term->name, sizeof "has_") : HINT_NONE;
        if (hint == HINT_SOLID || hint == HINT_GROUND) {
            suggest(advice, CHOICE_SOLID_PROPERTY, term->name);
        } else if (hint == HINT_SENSOR || hint == HINT_ONE_WAY) {
            suggest(advice, hint == HINT_SENSOR ? CHOICE_SENSOR_PROPERTY : CHOICE_ONE_WAY_PROPERTY,
                    term->name);
        }
    }
}

// For a layer or a class in it, given how many of its things are walls and how many could be
// bodies. True if the name says that it is no wall.
static bool advise_on_name(Advice *advice, const LayerTally *layer, const char *name,
                           uint64_t walls, uint64_t unchosen) {
    Hint hint = hint_of(name);
    // As a sensor, the start is a body that the game can look up.
    bool is_sensor = hint == HINT_SENSOR || (hint == HINT_START && layer->grids.count == 0);
    if (walls + unchosen > 0 && (is_sensor || hint == HINT_ONE_WAY)) {
        suggest(advice, is_sensor ? CHOICE_SENSOR : CHOICE_ONE_WAY, name);
    } else if (walls > 0 && hint < HINT_SOLID) {
        suggest(advice, CHOICE_SKIP, name);
    }
    return hint < HINT_SOLID;
}

static void advise_on_names(Advice *advice, const LayerTally *layer) {
    bool is_settled = advise_on_name(advice, layer, layer->name, summary_total(layer, FATE_SOLID),
                                     summary_total(layer, FATE_UNCHOSEN));
    for (uint32_t i = 0; !is_settled && i < layer->classes.count; i++) {
        const ClassTally *tally = layer->classes.items[i];
        bool is_no_wall = advise_on_name(advice, layer, tally->name, tally->counts[FATE_SOLID],
                                         tally->counts[FATE_UNCHOSEN]);
        // A room. With no name it can only be chosen with its layer, which may hold the walls.
        if (tally->is_vast && !is_no_wall &&
            (tally->name[0] || hint_of(layer->name) == HINT_NONE)) {
            suggest(advice, CHOICE_SENSOR, tally->name[0] ? tally->name : layer->name);
        }
    }
}

// A point that was put on the floor, or a pixel into it, is not covered.
static const ClassTally *class_over_start(LevelStart start, const LayerTally *layer) {
    static const Vec2 AROUND[] = {{0, -1}, {0, 1}, {-1, 0}, {1, 0}};
    bool is_covered = start.place != NULL;
    for (size_t i = 0; is_covered && i < COUNT_OF(AROUND); i++) {
        is_covered = summary_class_at(layer, vec_add(start.middle, AROUND[i])) != NULL;
    }
    return is_covered ? summary_class_at(layer, start.middle) : NULL;
}

// Whether making a layer solid, or only one class in it, would leave no room to play. Says so.
static bool would_bury(Importer *importer, const LayerTally *layer, const ClassTally *only) {
    const ClassTally *at_start = class_over_start(importer->start, layer);
    bool fills = summary_fills(layer, only ? only->counts[FATE_UNCHOSEN]
                                           : summary_total(layer, FATE_UNCHOSEN) +
                                                 summary_total(layer, FATE_SOLID));
    if (!fills && !(at_start && (!only || at_start == only))) {
        return false;
    }
    summary_add_line(
        importer, importer_print(importer, "\"%.100s%s%.100s\" covers %s, so it is hardly solid.",
                                 layer->name, only ? "=" : "", only ? only->name : "",
                                 fills ? "nearly everything" : "the start"));
    return true;
}

// LAYER=VALUE,... with the values of an IntGrid that do not seem to be something else.
static const char *solid_values(Importer *importer, const LayerTally *layer) {
    const char *list = "";
    bool is_all = true;
    uint64_t cells = 0;
    for (uint32_t i = 0; list && i < layer->classes.count; i++) {
        const ClassTally *tally = layer->classes.items[i];
        // Seen from above, a value called "floor" is what is not solid.
        if (hint_of(tally->name) < HINT_SOLID || strncasecmp(tally->name, "floor", 5) == 0 ||
            would_bury(importer, layer, tally)) {
            is_all = false;
        } else if (tally->name[0] != '\0') {
            list = importer_print(importer, "%s,%s", list, tally->name);
            cells += tally->counts[FATE_UNCHOSEN];
        }
    }
    if (!list || (summary_fills(layer, cells) && would_bury(importer, layer, NULL))) {
        return NULL;
    }
    if (is_all) {
        return layer->name;
    }
    return list[0] ? importer_print(importer, "%s=%s", layer->name, list + 1) : NULL;
}

// What --solid should name of a grid, or NULL.
static const char *solid_cells(Importer *importer, const LayerTally *layer) {
    if (layer->content == CONTENT_CELLS) {
        return solid_values(importer, layer);
    }
    return would_bury(importer, layer, NULL) ? NULL : layer->name;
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
        bool has_more = is_grid && summary_total(layer, FATE_UNCHOSEN) > 0;
        const char *cells = has_more ? solid_cells(importer, layer) : NULL;
        found |= walls > 0 || cells;
        if (cells) {
            suggest(advice, CHOICE_SOLID, cells);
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
    suggest(&advice, CHOICE_SENSOR, importer->start.name);
    int length = (int)strlen(advice.flags) - 1;
    if (length > 0) {
        summary_add_line(importer,
                         importer_print(importer, "Its names suggest:%.*s", length, advice.flags));
    }
    summary_add_line(importer, "--solid, --sensor, --one-way and --skip take any of these names.");
}

void advice_write(Importer *importer, bool with_flags) {
    LevelStart start = importer->start;
    if (start.place) {
        summary_add_line(importer, importer_print(importer, "\"%.100s\" is at (%.10g, %.10g).",
                                                  start.name, start.position.x, start.position.y));
    }
    if (with_flags) {
        write_flags(importer);
    }
}
