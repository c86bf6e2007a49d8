// What the product is measured against. No peer is asked to sort its pairs, to report which began
// and ended, or to keep a history, all of which the product does in every tick.
#pragma once

#include "engine.h"
#include "process.h"

// What a peer is tuned for. Fat boxes spare a tick most of its tree's upkeep, and slow a cast.
typedef enum PeerUse {
    FOR_TICKS,
    FOR_CASTS,
} PeerUse;

// The best for these scenes, in units.
#define FAT_MARGIN 12

// Box2D works in metres.
#define UNITS_A_METRE 32.0

// Box2D 3's tree, persistent pairs and manifolds, driven as its world drives them, with no solver.
// NULL unless the benchmark was built with a checkout of it.
Engine *box2d3_new(const BenchScene *scene, PeerUse use);

// The same for Box2D 2.4.
Engine *box2d_new(const BenchScene *scene, PeerUse use);

// Chipmunk's index and collision function as cpSpace drives them. Which index is faster depends on
// the scene.
Engine *chipmunk_with_tree_new(const BenchScene *scene, PeerUse use);
Engine *chipmunk_with_hash_new(const BenchScene *scene, PeerUse use);

// A libuv loop that sends back what it reads, in a process of its own.
Server echo_start(void);
