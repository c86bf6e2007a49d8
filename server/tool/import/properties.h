// What a file's custom properties and the command line say about a thing in a level.
#pragma once

#include "import/builder.h"

// The lower bits are a body's flags.
enum {
    PROPERTY_SOLID = FLAG_SETS,
    PROPERTY_WHOLE = FLAG_SETS << 1,  // a solid tile fills its cell, whatever its collision objects
    PROPERTY_MARKED = FLAG_SETS << 2, // by a property of the game's own, which a flag names
};

// Zero says nothing.
typedef struct Properties {
    uint8_t given;
    uint8_t values;   // of those given
    uint8_t role;     // bit k: the ChoiceKind k names it, which outranks the file
    const char *mark; // the game's own property that makes it a sensor or one-way, or NULL
} Properties;

// Those of a Tiled layer, tile or object.
Properties properties_read(Importer *importer, const DocNode *owner);

// The same from the list itself.
Properties properties_read_list(Importer *importer, const DocNode *list);

// What one property says, in any format.
Properties properties_read_one(Importer *importer, const DocNode *place, const char *name,
                               const char *value);

// Whether a property of this name has a meaning without any flag.
bool properties_count_unasked(const char *name);

// What `near` says, and for the rest what `far` says.
static inline Properties properties_over(Properties near, Properties far) {
    uint8_t inherited = far.values & ~near.given;
    const char *far_mark = inherited & (FLAG_SENSOR | FLAG_ONE_WAY) ? far.mark : NULL;
    return (Properties){near.given | far.given, near.values | inherited,
                        near.role ? near.role : far.role, near.mark ? near.mark : far_mark};
}

// For two of the same thing's, of which true wins.
static inline Properties properties_beside(Properties a, Properties b) {
    return (Properties){a.given | b.given, a.values | b.values, a.role | b.role,
                        a.mark ? a.mark : b.mark};
}

static inline bool properties_equal(Properties a, Properties b) {
    // --solid says no more than the property does.
    unsigned roles = (a.role ^ b.role) & ~(1u << CHOICE_SOLID);
    return a.given == b.given && a.values == b.values && roles == 0;
}

static inline bool properties_have_role(Properties properties, ChoiceKind kind) {
    return properties.role >> kind & 1;
}

static inline bool properties_leave_out(Properties properties) {
    unsigned deciding = properties.given & PROPERTY_SOLID ? PROPERTY_SOLID : PROPERTY_MARKED;
    return properties_have_role(properties, CHOICE_SKIP) ||
           properties.given & ~properties.values & deciding;
}

// Whether a tile, a cell or an entity becomes its whole rectangle.
static inline bool properties_make_whole(Properties properties, bool has_shapes) {
    return !properties_leave_out(properties) &&
           properties.values & (has_shapes ? PROPERTY_WHOLE : PROPERTY_SOLID | PROPERTY_MARKED);
}

static inline unsigned properties_flags(Properties properties) {
    unsigned flags =
        properties_over(properties, (Properties){.given = FLAG_FIXED, .values = FLAG_FIXED}).values;
    flags |= properties_have_role(properties, CHOICE_SENSOR) ? FLAG_SENSOR : 0;
    flags |= properties_have_role(properties, CHOICE_ONE_WAY) ? FLAG_ONE_WAY : 0;
    return flags % FLAG_SETS;
}
