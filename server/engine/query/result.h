// What queries answer. The fields mean what the protocol's do; lists lie in the work's results.
#pragma once

#include "base/list.h"
#include "pair/pair.h"

// The bits of the protocol's packed flags.
enum ContactFlag {
    CONTACT_SENSOR = 1,
    CONTACT_BEGAN = 2,
    CONTACT_SWEPT = 4,
    CONTACT_APPROXIMATE = 8,
    CONTACT_REMOVED = 16,
};

enum HitFlag {
    HIT_INSIDE = 1,
    HIT_REMOVED = 16,
};

// How much of each contact is wanted; less is quicker.
typedef enum Detail {
    DETAIL_FULL,
    DETAIL_PUSH,
    DETAIL_PAIRS,
} Detail;

typedef struct ContactOptions {
    double within; // or WITHIN_OVERLAP
    Detail detail;
    Limit max_results; // more is LIMIT
} ContactOptions;

typedef struct ContactGeometry {
    Vec2 normal;
    double depth;
    double distance;
    double fraction;
    Site site;
} ContactGeometry;

// Parallel arrays, so that a packed reply is a copy of each.
typedef struct Contacts {
    uint32_t count;
    uint32_t *a;
    uint32_t *b;
    uint8_t *flags;
    double *push_x;            // NULL with DETAIL_PAIRS
    double *push_y;            // likewise
    ContactGeometry *geometry; // NULL unless DETAIL_FULL
} Contacts;

typedef struct Hit {
    uint32_t body;
    uint8_t flags;
    double fraction;
    Vec2 point;
    Vec2 normal; // zero if inside
    Feature feature;
    double exit_fraction; // of a piercing ray
    double time;          // in a timeline
} Hit;

typedef LIST_OF(Hit) Hits;

// Room for `count` contacts, which are not initialised.
MUST_USE bool contacts_init(Contacts *contacts, uint32_t count, Detail detail, Work *work);

// Fails with LIMIT if `count` is past `max_results`.
MUST_USE bool results_fit(size_t count, Limit max_results, Work *work);
