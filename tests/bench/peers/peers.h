// What the product is measured against. No peer is asked to sort its pairs, to report which began
// and ended, or to keep a history, all of which the product does in every tick.
#pragma once

#include "engine.h"
#include "process.h"

// Box2D 2.4's broadphase as b2World drives it, with persistent pairs and the manifold functions,
// at 32 units a metre. There is no solver.
Engine *box2d_new(const BenchScene *scene);

// Chipmunk's index and collision function as cpSpace drives them. Which index is faster depends on
// the scene.
Engine *chipmunk_with_tree_new(const BenchScene *scene);
Engine *chipmunk_with_hash_new(const BenchScene *scene);

// A libuv loop that sends back what it reads, in a process of its own.
Server echo_start(void);
