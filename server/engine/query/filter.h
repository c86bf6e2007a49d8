// Which bodies a query looks at.
#pragma once

#include "world/view.h"

// Zero admits every body but sensors.
typedef struct Filter {
    uint64_t layers;        // a bit each; 0 means all, or for a body probe those that it meets
    const uint32_t *ignore; // ids, ascending
    uint32_t ignore_count;
    uint32_t ignore_group;
    bool sensors;
    bool skip_removed;
    bool one_way;
} Filter;

// A body on whose behalf a query is asked. The query ignores it and its group. Zero is nobody.
typedef struct Asker {
    uint32_t id;
    uint32_t group;
} Asker;

// What a query tests.
typedef struct Probe {
    Placed placed; // in the world: `from_body` has been added
    Asker asker;   // the probe's body, or `from_body`
    bool is_body;  // it is the asker's own body, on `layer`
    bool sensor;   // that body is one
    bool removed;  // that body was rewound, and has been removed since
    bool rewound;  // the asker was taken as it was at the query's moment
    uint8_t layer;
} Probe;

static inline Probe probe_of_body(const Body *body) {
    return (Probe){
        .placed = body->placed,
        .asker = {body->id, body->group},
        .is_body = true,
        .sensor = body->sensor,
        .removed = body->removed,
        .layer = body->layer,
    };
}

// Whether the filter names the body, its group or its removal. Layers and sensors play no part.
bool filter_ignores(const Filter *filter, const Body *body);
