// An eye among random figures, for the laws of sight.
#pragma once

#include "sight/area.h"
#include "sight/look.h"
#include "support/stage.h"

#define MOST_FIGURES 8

// Figure i is body i + 1. Each is a target, a blocker or both.
typedef struct Lookout {
    const TestWorld *stage;
    ShapeStyle style;
    Gaze gaze;
    uint32_t count;
    TestShape figures[MOST_FIGURES];
    bool is_target[MOST_FIGURES];
    bool is_blocker[MOST_FIGURES];
    Filter targets;
    Filter blockers;
} Lookout;

// With `one_way`, some of the bodies are one-way, and the filters ask for them.
Lookout lookout_random(LawCase *trial, bool one_way);

// By figure. An exposure is negative for one that is not listed.
typedef struct LookoutReport {
    double exposure[MOST_FIGURES];
    double distance[MOST_FIGURES];
} LookoutReport;

LookoutReport lookout_look(const Lookout *lookout, bool exposure, double margin);

AreaPoints lookout_area(const Lookout *lookout, double max_error);

// Half of the cone's angle, which is pi for an eye that looks all round.
double lookout_half_angle(const Lookout *lookout);
