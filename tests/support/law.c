#include "support/law.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/stage.h"

#define MOST_DESCRIBED 3

static unsigned setting(const char *name, unsigned usual) {
    const char *text = getenv(name);
    return text ? (unsigned)strtoul(text, NULL, 10) : usual;
}

static const char *run_case(Law *law, unsigned seed, bool verbose, Work *work, bool *decided) {
    arena_rewind(&work->scratch, (ArenaMark){0});
    arena_rewind(&work->results, (ArenaMark){0});
    error_clear(&work->error);
    LawCase trial = {{seed * UINT64_C(0x2545f4914f6cdd1d)}, work, verbose, true, NULL};
    const char *fault = law(&trial);
    *decided = trial.decided;
    stages_free(&trial);
    return work_ok(work) ? fault : work->error.message;
}

unsigned law_failures(const char *name, Law *law, unsigned rounds, unsigned percent) {
    unsigned usual = rounds;
    rounds = setting("COLLIDE_ROUNDS", usual);
    unsigned first = setting("COLLIDE_SEED", 1);
    unsigned failures = 0;
    unsigned decisions = 0;
    Work work = {0};
    for (unsigned seed = first; seed - first < rounds; seed++) {
        bool decided;
        const char *fault = run_case(law, seed, false, &work, &decided);
        decisions += decided;
        if (fault && failures++ < MOST_DESCRIBED) {
            printf("%s, seed %u: %s\n", name, seed, fault);
            run_case(law, seed, true, &work, &decided);
        }
    }
    work_fini(&work);
    printf("%s: %u cases, %u decided (floor %u%%), %u wrong\n", name, rounds, decisions, percent,
           failures);
    fflush(stdout);
    return failures + (rounds >= usual && 100.0 * decisions < (double)percent * rounds);
}
