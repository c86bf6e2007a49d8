// A character's move in Node: the engine as WebAssembly, beside Rapier's character controller.
// clients/walker.mjs has the course, and answers with how far its walkers have gone in all.
#include <math.h>
#include <unistd.h>

#include "rows/rows.h"

enum {
    WALKERS = 20, // as in the program
    TICKS_A_LAP = 10,
    CHECKED_LAPS = 60, // there and back, which also warms both up
};

static double walk(void *context) {
    char question[16];
    snprintf(question, sizeof question, "%d", TICKS_A_LAP);
    return program_ask(context, question);
}

static void measure(const char *name, const char *way, Bound bound) {
    const char *const script = SOURCE_FOLDER "/tests/bench/clients/walker.mjs";
    Program ours;
    Program rapier;
    program_init(&ours, (const char *[]){"node", script, way, NULL});
    program_init(&rapier, (const char *[]){"node", script, "rapier", NULL});
    for (int lap = 0; lap < CHECKED_LAPS; lap++) {
        walk(&ours);
        walk(&rapier);
    }
    // Rapier slows on slopes, where we keep the pace across.
    if (ours.check == 0 || fabs((double)rapier.check / (double)ours.check - 1) > 0.25) {
        die("the walkers went %.0f, and %.0f in Rapier", (double)ours.check, (double)rapier.check);
    }
    report_race(name, "as fast as Rapier",
                (Rival){walk, &rapier, "Rapier", WALKERS * TICKS_A_LAP, 0},
                (Rival){walk, &ours, "collide", WALKERS * TICKS_A_LAP, 0}, bound, 2);
    program_fini(&rapier);
    program_fini(&ours);
}

void bench_walker(void) {
    static const char *const NEEDS[] = {SOURCE_FOLDER "/client-examples/node/dist/engine.wasm",
                                        SOURCE_FOLDER "/tests/bench/node_modules"};
    for (size_t i = 0; i < COUNT_OF(NEEDS); i++) {
        if (access(NEEDS[i], F_OK) != 0) {
            fprintf(stderr, "    walker: skipped, as there is no %s\n", NEEDS[i]);
            return;
        }
    }
    measure("walker", "collide", BOUND_AT_LEAST);
    measure("walker/packed", "packed", BOUND_NONE);
}
