// The four custom properties that count: solid, fixed, sensor and one_way.
#pragma once

#include "import/builder.h"

#define PROPERTY_SOLID FLAG_SETS // the other three are a body's flags

// Zero says nothing.
typedef struct Properties {
    uint8_t given;
    uint8_t values; // of those given
} Properties;

// Those of a layer, a tile or an object.
Properties properties_read(Importer *importer, const DocNode *owner);

// The same from the list itself.
Properties properties_read_list(Importer *importer, const DocNode *list);

// What `near` says, and for the rest what `far` says.
static inline Properties properties_over(Properties near, Properties far) {
    return (Properties){near.given | far.given, near.values | (far.values & ~near.given)};
}

static inline bool properties_make_whole(Properties properties) {
    return properties.values & PROPERTY_SOLID;
}

static inline bool properties_leave_out(Properties properties) {
    return properties.given & ~properties.values & PROPERTY_SOLID;
}

static inline unsigned properties_flags(Properties properties) {
    return properties_over(properties, (Properties){FLAG_FIXED, FLAG_FIXED}).values % FLAG_SETS;
}
