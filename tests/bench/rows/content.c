// Ordinary content that once cost far more than it should, each beside its plain form.
// clients/content.py has the worlds. It is given a socket and a share of their sizes, and answers a
// line such as "doors awkward" with the time of that request.
#include "rows/rows.h"

typedef struct ContentRow {
    const char *name;
    const char *world;
    const char *against;
    double most;
} ContentRow;

static const ContentRow ROWS[] = {
    {"content/nearest-among-tiles", "nearest", "the same with no tiles", 2},
    {"content/nearest-among-movers", "pickups", "the same with no other movers", 3},
    {"content/shots-at-many-times", "shots", "the same in the present", 8},
    {"content/rockets-among-many", "rockets", "the same among a tenth of the movers", 3},
    {"content/rays-on-a-tile-mask", "tiles", "a body for each tile", 0.5},
    {"content/spinning-in-a-tunnel", "tunnel", "a sweep that does not turn", 10},
    {"content/doors-that-toggle", "doors", "the median tick, for the 99th percentile", 8},
    {"content/parallel-bullets", "bullets", "a bullet's cost among a tenth as many", 3},
    {"content/sparks-that-ignore-each-other", "sparks", "the same spread out", 3},
};

typedef struct ContentForm {
    Program *program;
    const char *world;
    const char *form;
} ContentForm;

static double ask(void *context) {
    const ContentForm *form = context;
    char question[64];
    snprintf(question, sizeof question, "%s %s", form->world, form->form);
    return program_ask(form->program, question);
}

void bench_content(void) {
    Server server = server_start(1, NULL, NULL);
    link_free(link_new(&server)); // which waits for it to listen
    const char *const script = SOURCE_FOLDER "/tests/bench/clients/content.py";
    Program program;
    program_init(&program, (const char *[]){PYTHON, "-B", script, server.socket.text,
                                            settings.quick ? "0.02" : "1", NULL});
    for (const ContentRow *row = ROWS; row < ROWS + COUNT_OF(ROWS); row++) {
        ContentForm forms[] = {{&program, row->world, "awkward"}, {&program, row->world, "plain"}};
        report_race(row->name, row->against, (Rival){ask, &forms[0], .label = "here"},
                    (Rival){ask, &forms[1], .label = "there"}, BOUND_AT_MOST, row->most);
    }
    program_fini(&program);
    process_stop(server.process);
}
