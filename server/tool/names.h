// What to call a body, and what a command asked. Results hold only ids; the labels are those of the
// bodies that the scenes have put.
#pragma once

#include "output.h"

// Zero is an empty one.
typedef struct Names {
    void *bodies; // a tsearch tree of borrowed Body messages
} Names;

void names_fini(Names *names);

// Takes note of a command that succeeded. It must outlive the names.
void names_learn(Names *names, const CollideCommand *command);

// For example "hero #1", "hero #1 (head)" or "#7". `feature` may be NULL. Id 0 is the probe.
Phrase names_body(const Names *names, uint32_t id, const CollideFeature *feature);

// For example "(3, -4.5)". NULL is the origin.
Phrase names_point(const CollideVec2 *point);

// For example "3 bodies", or "from (0, 0) to (9, 0), at time 2". May be empty.
Phrase names_question(const Names *names, const CollideCommand *command);
