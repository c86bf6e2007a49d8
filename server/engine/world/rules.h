// What decides a contact besides geometry: the layers, their matrix and the tolerance.
//
// Published rules never change, so any thread that retains them may read them. A change makes a
// draft, which replaces them.
#pragma once

#include <stdatomic.h>

#include "world/text.h"

#define MAX_LAYERS 64
#define DEFAULT_TOLERANCE 1e-6

typedef struct Rules {
    double tolerance;
    uint64_t met[MAX_LAYERS];      // for each layer, named or not, those that it collides with
    const char *names[MAX_LAYERS]; // from text_new, in order of first mention; "default" is 0
    uint64_t revision;             // counts the drafts that led to these
    uint32_t layer_count;
    bool exclusive; // `only` pairs were given, so a layer named later collides with nothing
    atomic_uint references;
} Rules;

typedef struct LayerPair {
    const char *a;
    const char *b;
} LayerPair;

// As the protocol's SetLayers.
typedef struct LayerSpec {
    const char *const *names;
    const LayerPair *only;
    const LayerPair *never;
    uint32_t name_count;
    uint32_t only_count;
    uint32_t never_count;
} LayerSpec;

// With the default layer alone.
MUST_USE Rules *rules_new(double tolerance, Budget *budget, Error *error);
MUST_USE Rules *rules_new_draft(const Rules *rules, Budget *budget, Error *error);

const Rules *rules_retain(const Rules *rules);
void rules_release(const Rules *rules);

// NULL and "" mean "default".
MUST_USE bool rules_find_layer(const Rules *rules, const char *name, uint8_t *layer);

// Finds the layer, or adds it. Fails with LIMIT, at no field, if there is no room.
MUST_USE bool rules_name_layer(Rules *draft, const char *name, uint8_t *layer, Budget *budget,
                               Error *error);

MUST_USE bool rules_set_matrix(Rules *draft, const LayerSpec *spec, Budget *budget, Work *work);
