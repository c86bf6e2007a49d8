// A tick of 1,000 bodies through each client library, beside the raw socket; and 100 walkers moved
// by one Moves, beside a Move for each.
//
// A library is timed by a small program in clients/, which is given an address and a file. The file
// holds frames of 1,000 x and then 1,000 y, as native doubles. The program puts circles of radius 8
// with ids 1 to 1,000. For each line of its input, a number, it plays that many ticks, going on
// through the frames from the first and round again: a tick sets every position and steps with
// packed contacts. It answers with a line of their seconds, and the sum of their numbers of
// contacts.
//
// A program for the walkers is given an address, a scene of the level in rooms.h, and "packed" or
// "single". Either way a tick is one round trip, in which each player goes 3 units along a heading
// of its own, turning about every 32 ticks. It answers with the sum of how often they hit a wall
// and of the last x of each.
#include <stdlib.h>
#include <unistd.h>

#include "rooms.h"
#include "rows/rows.h"

enum {
    BODIES = 1000,
    FRAMES = 64,
    TICKS_A_LAP = 16,
};

typedef struct Positions {
    double x[BODIES];
    double y[BODIES];
} Positions;

typedef struct Library {
    const char *row;
    const char *interpreter; // or NULL
    const char *program;
    const char *needs; // a file that is there once the library has been built
    double at_most;    // times the raw socket's tick, or 0
} Library;

#define CLIENTS SOURCE_FOLDER "/tests/bench/clients/"
#define NODE_LIBRARY SOURCE_FOLDER "/client-examples/node/dist/index.js"
#define CSHARP_PROGRAM BINARY_FOLDER "/../tests/bin/csharp"

static const Library LIBRARIES[] = {
    {"clients/c", NULL, BINARY_FOLDER "/bench-client", BINARY_FOLDER "/bench-client", 0},
    {"clients/python", PYTHON, CLIENTS "python.py", CLIENTS "python.py", 2},
    {"clients/node", "node", CLIENTS "node.mjs", NODE_LIBRARY, 2},
    {"clients/go", NULL, BINARY_FOLDER "/bench-go", BINARY_FOLDER "/bench-go", 2},
    {"clients/csharp", NULL, CSHARP_PROGRAM, CSHARP_PROGRAM, 2},
};

static const Library WALKERS[] = {
    {"clients/python-moves", PYTHON, CLIENTS "moves.py", CLIENTS "moves.py", 0},
    {"clients/node-moves", "node", CLIENTS "moves.mjs", NODE_LIBRARY, 0},
};

typedef struct Raw {
    Link *link;
    Positions *frames;
    uint32_t ids[BODIES];
    uint32_t tick;
    uint64_t contacts; // of the last lap
} Raw;

static double play_raw(void *context) {
    Raw *raw = context;
    double seconds = 0;
    raw->contacts = 0;
    for (int i = 0; i < TICKS_A_LAP; i++) {
        Positions *frame = &raw->frames[raw->tick++ % FRAMES];
        add_poses(raw->link, BODIES, raw->ids, frame->x, frame->y);
        add_step_with_contacts(raw->link);
        BenchReply reply = link_call(raw->link);
        raw->contacts += reply.results[1]->stepped->contacts->packed->n_a;
        seconds += reply.seconds;
    }
    return seconds / TICKS_A_LAP;
}

static double play_library(void *context) {
    char question[16];
    snprintf(question, sizeof question, "%d", TICKS_A_LAP);
    return program_ask(context, question) / TICKS_A_LAP;
}

static bool is_built(const Library *library) {
    bool built = access(library->needs, F_OK) == 0;
    if (!built) {
        fprintf(stderr, "    %s: skipped, as there is no %s\n", library->row, library->needs);
    }
    return built;
}

static void start(Program *program, const Library *library, const Server *server,
                  const FilePath *file, const char *way) {
    char address[sizeof server->socket + sizeof "unix:"];
    snprintf(address, sizeof address, "unix:%s", server->socket.text);
    const char *arguments[] = {
        library->interpreter, library->program, address, file->text, way, NULL};
    program_init(program, library->interpreter ? arguments : arguments + 1);
}

static void measure(const Library *library, const Server *server, Raw *raw,
                    const FilePath *frames) {
    Program program;
    start(&program, library, server, frames, NULL);
    raw->tick = 0;
    play_raw(raw);
    play_library(&program);
    if (raw->contacts == 0 || program.check != raw->contacts) {
        die("%s found other contacts than the raw socket", library->row);
    }
    report_race(library->row, "the raw socket's tick",
                (Rival){play_library, &program, .label = "library"},
                (Rival){play_raw, raw, .label = "raw"},
                library->at_most > 0 ? BOUND_AT_MOST : BOUND_NONE, library->at_most);
    program_fini(&program);
}

static FilePath save_level(const Server *server) {
    Link *link = link_new(server);
    Rooms rooms;
    rooms_init(&rooms);
    rooms_upload(&rooms, link);
    COMMAND(link, save);
    const ProtobufCMessage *scene = &link_call(link).results[0]->scene->base;
    uint8_t *bytes = link_take(link, protobuf_c_message_get_packed_size(scene), 1);
    FilePath file = path_of_file(bytes, protobuf_c_message_pack(scene, bytes));
    link_free(link);
    return file;
}

static void measure_walkers(const Library *library, const Server *server, const FilePath *level) {
    Program single;
    Program packed;
    start(&single, library, server, level, "single");
    start(&packed, library, server, level, "packed");
    play_library(&single);
    play_library(&packed);
    if (single.check != packed.check) {
        die("%s: Moves ended elsewhere than each Move", library->row);
    }
    report_race(library->row, "times as fast as a Move each",
                (Rival){play_library, &single, .label = "a Move each"},
                (Rival){play_library, &packed, .label = "Moves"}, BOUND_AT_LEAST, 4);
    program_fini(&packed);
    program_fini(&single);
}

void bench_clients(void) {
    settings.cpu_time = false; // the programs time themselves by the wall
    Server server = server_start(1, NULL, NULL);
    BenchScene scene = scene_of_one_shape(BODIES);
    Raw raw = {.link = link_new(&server), .frames = allocate(FRAMES, sizeof(Positions))};
    upload_actors(raw.link, &scene, 0, BODIES);
    for (uint32_t i = 0; i < BODIES; i++) {
        raw.ids[i] = i + 1;
    }
    // There and back, so that the last frame leads to the first.
    for (uint32_t i = 0; i < FRAMES; i++) {
        scene_place(&scene, MIN(i, FRAMES - i), BODIES, raw.frames[i].x, raw.frames[i].y);
    }
    FilePath frames = path_of_file(raw.frames, FRAMES * sizeof(Positions));

    for (const Library *library = LIBRARIES; library < LIBRARIES + COUNT_OF(LIBRARIES); library++) {
        if (is_built(library)) {
            measure(library, &server, &raw, &frames);
        }
    }
    FilePath level = save_level(&server);
    for (const Library *library = WALKERS; library < WALKERS + COUNT_OF(WALKERS); library++) {
        if (is_built(library)) {
            measure_walkers(library, &server, &level);
        }
    }
    free(raw.frames);
    link_free(raw.link);
    scene_fini(&scene);
    process_stop(server.process);
}
