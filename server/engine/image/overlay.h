// What a request's queries asked and answered, kept for a Draw that comes later in it.
//
// Each call copies what it needs, so the world may change and the work's arenas be rewound
// afterwards. None can fail its query: a lack of memory is kept here, and fails the Draw.
#pragma once

#include "move/move.h"
#include "query/shot.h"
#include "query/sweep.h"
#include "sight/area.h"
#include "sight/look.h"

typedef struct Overlay Overlay;
typedef struct HeldShape HeldShape;

// Zero is an empty list. Set `arena.budget` to limit it.
typedef struct Overlays {
    Arena arena;
    Overlay *first;
    Overlay *last;
    HeldShape *held;
    uint32_t count;
    bool left_out; // there were more than a picture can show
    Error error;
} Overlays;

// The list may be used again.
void overlays_fini(Overlays *overlays);

// Step and FindContacts, which have no probe (NULL); Overlap and Nearest.
void overlays_add_contacts(Overlays *overlays, ViewPair views, const Probe *probe,
                           const Contacts *contacts);

void overlays_add_pair(Overlays *overlays, ViewPair views, const Probe *a, const Probe *b,
                       const Contacts *contact);

// Sweep and Raycast.
void overlays_add_sweep(Overlays *overlays, ViewPair views, const Probe *probe, const Sweep *sweep,
                        const Hits *hits);

void overlays_add_rays(Overlays *overlays, ViewPair views, const Rays *rays,
                       const PackedHits *hits);

void overlays_add_look(Overlays *overlays, ViewPair views, const Eyes *eyes,
                       const Sightings *sightings);

void overlays_add_area(Overlays *overlays, const Gaze *gaze, const AreaPoints *points);

// `probe` is where the move started.
void overlays_add_move(Overlays *overlays, ViewPair views, const Probe *probe, const Move *move,
                       const Moved *moved);

void overlays_add_shot(Overlays *overlays, ViewPair views, const Claim *claim, const Shot *shot);
