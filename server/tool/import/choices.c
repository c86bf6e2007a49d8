#include "import/choices.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *flag;
    TermKind names;
    uint8_t sets; // the body's flag that such a property stands for
} KINDS[CHOICE_KINDS] = {
    [CHOICE_SOLID] = {"solid", TERM_LAYER, 0},
    [CHOICE_SENSOR] = {"sensor", TERM_LAYER, 0},
    [CHOICE_ONE_WAY] = {"one-way", TERM_LAYER, 0},
    [CHOICE_SKIP] = {"skip", TERM_LAYER, 0},
    [CHOICE_SOLID_PROPERTY] = {"solid-property", TERM_PROPERTY, PROPERTY_MARKED},
    [CHOICE_SENSOR_PROPERTY] = {"sensor-property", TERM_PROPERTY, FLAG_SENSOR},
    [CHOICE_ONE_WAY_PROPERTY] = {"one-way-property", TERM_PROPERTY, FLAG_ONE_WAY},
    [CHOICE_LEVEL] = {"level", TERM_LEVEL, 0},
};

const char *choices_flag(ChoiceKind kind) {
    return KINDS[kind].flag;
}

const char *choices_first_flag(const ImportOptions *options) {
    for (ChoiceKind kind = 0; kind < CHOICE_KINDS; kind++) {
        if (options->choices[kind].count > 0) {
            return KINDS[kind].flag;
        }
    }
    return NULL;
}

static bool is_text(const char *name, const char *text, size_t length) {
    return strncmp(name, text, length) == 0 && name[length] == '\0';
}

// What follows "OWNER=" in a choice, or NULL.
static const char *list_after(const char *choice, const char *owner) {
    size_t length = owner ? strlen(owner) : 0;
    return owner && strncmp(choice, owner, length) == 0 && choice[length] == '='
               ? choice + length + 1
               : NULL;
}

// Steps through a list with commas. NULL after the last item.
static const char *next_item(const char *item) {
    const char *comma = strchr(item, ',');
    return comma ? comma + 1 + strspn(comma + 1, " ") : NULL;
}

static bool list_has(const char *list, const char *name) {
    for (const char *item = list; item; item = next_item(item)) {
        if (is_text(name, item, strcspn(item, ","))) {
            return true;
        }
    }
    return false;
}

static void note(Importer *importer, LevelTerm term) {
    // A failure is sticky, and the readers look for it.
    (void)LIST_ADD(&importer->terms, importer->work, term);
}

static bool is_layer(const Importer *importer, const char *name) {
    for (uint32_t i = 0; i < importer->solid_layers.count; i++) {
        if (strcmp(importer->solid_layers.items[i], name) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_named(const Importer *importer, ChoiceKind kind, const LevelTerm *term) {
    ImportLines choices = importer->options.choices[kind];
    for (size_t i = 0; i < choices.count; i++) {
        const char *choice = choices.items[i];
        // --solid fills whole cells, so it does not spread from a layer to a class of that name.
        bool is_taken =
            kind == CHOICE_SOLID && term->kind == TERM_CLASS && is_layer(importer, choice);
        if ((!is_taken && strcmp(choice, term->name) == 0) ||
            list_has(list_after(choice, term->layer), term->name)) {
            return true;
        }
    }
    return false;
}

static Properties role_of(Importer *importer, LevelTerm term) {
    note(importer, term);
    Properties asked = {0};
    for (ChoiceKind kind = 0; kind <= CHOICE_SKIP; kind++) {
        asked.role |= (uint8_t)(is_named(importer, kind, &term) << kind);
    }
    if (asked.role) {
        bool whole = properties_have_role(asked, CHOICE_SOLID) && !importer->options.keep_shapes;
        asked.given = PROPERTY_SOLID | PROPERTY_WHOLE;
        asked.values = PROPERTY_SOLID | (whole ? PROPERTY_WHOLE : 0);
    }
    return asked;
}

Properties choices_for_layer(Importer *importer, const char *name) {
    Properties asked = role_of(importer, (LevelTerm){.kind = TERM_LAYER, .name = name});
    if (properties_have_role(asked, CHOICE_SOLID) && !is_layer(importer, name)) {
        (void)LIST_ADD(&importer->solid_layers, importer->work, name);
    }
    return asked;
}

Properties choices_for_class(Importer *importer, const char *layer, const char *name) {
    LevelTerm term = {.kind = TERM_CLASS, .name = name, .layer = layer};
    return name[0] != '\0' ? role_of(importer, term) : (Properties){0};
}

Properties choices_for_property(Importer *importer, const char *name, const char *value) {
    note(importer, (LevelTerm){.kind = TERM_PROPERTY, .name = name, .value = value});
    Properties said = {0};
    for (ChoiceKind kind = CHOICE_SOLID_PROPERTY; kind <= CHOICE_ONE_WAY_PROPERTY; kind++) {
        ImportLines choices = importer->options.choices[kind];
        for (size_t i = 0; i < choices.count; i++) {
            const char *values = list_after(choices.items[i], name);
            if (!values && strcmp(choices.items[i], name) != 0) {
                continue;
            }
            bool holds = values ? list_has(values, value)
                                : strcasecmp(value, "false") != 0 && strcmp(value, "0") != 0;
            said.values |= holds ? KINDS[kind].sets | PROPERTY_MARKED : 0;
            // What it chooses keeps its collision objects, even in a layer that is whole.
            said.given |= KINDS[kind].sets | said.values | (holds ? PROPERTY_WHOLE : 0);
            if (holds && kind != CHOICE_SOLID_PROPERTY) {
                said.mark = values ? importer_print(importer, "%s=%s", name, value) : name;
            }
        }
    }
    return said;
}

bool choices_name_level(Importer *importer, const char *name) {
    LevelTerm term = {.kind = TERM_LEVEL, .name = name};
    note(importer, term);
    return is_named(importer, CHOICE_LEVEL, &term);
}

// A search among the terms of an import and of those before it.
typedef struct TermSearch {
    const Importer *last;
    TermKind kind;
    const char *owner; // if set, the layer of a class, or the property whose values are sought
    char seen[800];    // the first names that did not match, for a refusal
} TermSearch;

static const Importer *importer_before(const Importer *importer) {
    return importer->options.previous ? importer->options.previous->importer : NULL;
}

// NULL if the search passes it by.
static const char *name_to_match(const TermSearch *search, const LevelTerm *term) {
    if (term->kind != search->kind) {
        return NULL;
    }
    if (search->owner && term->kind == TERM_PROPERTY) {
        return strcmp(term->name, search->owner) == 0 ? term->value : NULL;
    }
    bool elsewhere = search->owner && term->layer && strcmp(term->layer, search->owner) != 0;
    return elsewhere ? NULL : term->name;
}

static void add_seen(TermSearch *search, const char *name) {
    char quoted[100];
    (void)snprintf(quoted, sizeof quoted, "\"%.80s\"", name);
    size_t used = strlen(search->seen);
    if (!strstr(search->seen, quoted) && !strstr(search->seen, ", ...")) {
        bool fits = used + 2 * sizeof quoted < sizeof search->seen;
        (void)snprintf(search->seen + used, sizeof search->seen - used, "%s%s",
                       used > 0 ? ", " : "", fits ? quoted : "...");
    }
}

static bool find_term(TermSearch *search, const char *text, size_t length) {
    for (const Importer *importer = search->last; importer; importer = importer_before(importer)) {
        for (uint32_t i = 0; i < importer->terms.count; i++) {
            const char *name = name_to_match(search, &importer->terms.items[i]);
            if (name && is_text(name, text, length)) {
                return true;
            }
            if (name) {
                add_seen(search, name);
            }
        }
    }
    return false;
}

static const char *seen_by(const TermSearch *search) {
    return search->seen[0] != '\0' ? search->seen : "none";
}

static bool check_list(Importer *importer, ChoiceKind kind, const char *choice) {
    const char *equals = strchr(choice, '=');
    const char *owner = importer_print(importer, "%.*s", (int)(equals - choice), choice);
    TermKind sought = KINDS[kind].names == TERM_LAYER ? TERM_CLASS : TERM_PROPERTY;
    for (const char *item = equals + 1; owner && item; item = next_item(item)) {
        TermSearch search = {.last = importer, .kind = sought, .owner = owner};
        size_t length = strcspn(item, ",");
        if (!find_term(&search, item, length)) {
            return importer_fail(importer, NULL, "--%s: \"%.100s\" has no \"%.*s\"; it has %s",
                                 KINDS[kind].flag, owner, (int)MIN(length, 100), item,
                                 seen_by(&search));
        }
    }
    return importer_ok(importer);
}

static bool check_choice(Importer *importer, ChoiceKind kind, const char *choice) {
    static const char *const NOUNS[] = {
        [TERM_LAYER] = "layer or class", [TERM_PROPERTY] = "property", [TERM_LEVEL] = "level"};
    TermSearch names = {.last = importer, .kind = KINDS[kind].names};
    TermSearch classes = {.last = importer, .kind = TERM_CLASS};
    if (find_term(&names, choice, strlen(choice)) ||
        (names.kind == TERM_LAYER && find_term(&classes, choice, strlen(choice)))) {
        return true;
    }
    size_t length = names.kind == TERM_LEVEL ? strlen(choice) : strcspn(choice, "=");
    if (choice[length] == '=' && find_term(&names, choice, length)) {
        return check_list(importer, kind, choice);
    }
    return importer_fail(importer, NULL, "--%s: no %s is named \"%.*s\"; it has %s%s%s",
                         KINDS[kind].flag, NOUNS[names.kind], (int)MIN(length, 100), choice,
                         seen_by(&names), classes.seen[0] ? ", and the classes " : "",
                         classes.seen);
}

bool choices_check(Importer *importer) {
    const Importer *level = importer;
    while (level && !level->is_level) {
        level = importer_before(level);
    }
    if (!level) {
        return true;
    }
    importer->path = level->path;
    for (ChoiceKind kind = 0; kind < CHOICE_KINDS; kind++) {
        for (size_t i = 0; i < importer->options.choices[kind].count; i++) {
            if (!check_choice(importer, kind, importer->options.choices[kind].items[i])) {
                return false;
            }
        }
    }
    return true;
}
