// What the command line says of a layer, a class, a property or a level, in any format.
//
// A "class" is whatever sorts the things in a layer: Tiled's class or an object's name, LDtk's
// IntGrid value, entity or tag. Each name that is asked about is noted, so that a flag which names
// nothing can be refused with the names that it could have had.
#pragma once

#include "import/properties.h"

typedef enum TermKind {
    TERM_LAYER,
    TERM_CLASS,
    TERM_PROPERTY,
    TERM_LEVEL
} TermKind;

struct LevelTerm {
    TermKind kind;
    const char *name;
    const char *layer; // the only one that a class is found in, or NULL
    const char *value; // a property's
};

// Without its dashes.
const char *choices_flag(ChoiceKind kind);

// One that was given, or NULL.
const char *choices_first_flag(const ImportOptions *options);

// Ask about every layer of a level before any class in it.
Properties choices_for_layer(Importer *importer, const char *name);

// `layer` is NULL for a class that belongs to none. An empty name is no class.
Properties choices_for_class(Importer *importer, const char *layer, const char *name);

Properties choices_for_property(Importer *importer, const char *name, const char *value);

// Whether --level names it.
bool choices_name_level(Importer *importer, const char *name);

// Fails if a flag names something that neither this import nor one before it has.
MUST_USE bool choices_check(Importer *importer);
