// Recordings: what one costs the whole match, and how soon a shot is found in an hour.
#include <glob.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "battle.h"
#include "rooms.h"
#include "rows/rows.h"
#include "support/random.h"

enum {
    TICKS_A_MINUTE = 3600,
    TICKS_A_TURN = 30,
    SHOTS = 8,
    LAG_FRAMES = 6,
    TEXT_BYTES = 256,
};

typedef struct RecordingServer {
    Server server;
    FilePath folder;
    char file[TEXT_BYTES]; // once it has been stopped
    double file_bytes;
} RecordingServer;

static RecordingServer start_recording(void) {
    FilePath folder = path_new();
    return (RecordingServer){server_start(1, "--record", folder.text), .folder = folder};
}

// Lets the server finish its one file.
static void stop_recording(RecordingServer *recording) {
    pid_t process = recording->server.process;
    int status = 0;
    glob_t found;
    struct stat file;
    snprintf(recording->file, TEXT_BYTES, "%s/*", recording->folder.text);
    if (kill(process, SIGTERM) != 0 || waitpid(process, &status, 0) != process || status != 0 ||
        glob(recording->file, 0, NULL, &found) != 0 || found.gl_pathc != 1 ||
        stat(found.gl_pathv[0], &file) != 0) {
        die("the server did not leave one recording");
    }
    snprintf(recording->file, TEXT_BYTES, "%s", found.gl_pathv[0]);
    recording->file_bytes = (double)file.st_size;
    globfree(&found);
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

// Runs collide replay, whose first line of JSON must hold `expected`. Returns the seconds.
static double replay(const RecordingServer *recording, const char *flag, const char *value,
                     const char *expected) {
    const char *collide = BINARY_FOLDER "/collide";
    double start = wall_clock();
    Program tool;
    program_init(&tool,
                 (const char *[]){collide, "replay", recording->file, "--json", flag, value, NULL});
    char *line = NULL;
    if (getline(&line, &(size_t){0}, tool.answers) < 0 || !strstr(line, expected)) {
        die("collide replay %s did not print %s", flag ? flag : "", expected);
    }
    free(line);
    fclose(tool.questions);
    fclose(tool.answers);
    struct rusage used = {0};
    wait4(tool.process, NULL, 0, &used);
    return settings.cpu_time ? seconds_of(used.ru_utime) + seconds_of(used.ru_stime)
                             : wall_clock() - start;
}

static void play_turn(Game *game) {
    for (int i = 0; i < TICKS_A_TURN; i++) {
        game_tick(game);
    }
}

// Two servers play the same minute in turns. Their CPU time has the recorder's threads in it.
void bench_recording(void) {
    Server plain = server_start(1, NULL, NULL);
    RecordingServer recording = start_recording();
    Game *unrecorded = battle_new_named(&plain, BATTLE_DIRECT, "match");
    Game *recorded = battle_new_named(&recording.server, BATTLE_DIRECT, "match");
    uint32_t ticks = settings.quick ? TICKS_A_TURN : TICKS_A_MINUTE;
    double without = -cpu_clock(plain.process);
    double with = -cpu_clock(recording.server.process);
    for (uint32_t tick = 0; tick < ticks; tick += TICKS_A_TURN) {
        play_turn(recorded);
        play_turn(unrecorded);
    }
    without += cpu_clock(plain.process);
    with += cpu_clock(recording.server.process);
    game_free(unrecorded);
    game_free(recorded);
    process_stop(plain.process);
    stop_recording(&recording);
    replay(&recording, NULL, NULL, "\"gaps\":[]");
    double verifying = replay(&recording, "--verify", NULL, "\"different\":[],\"not_judged\":0");
    report_add((Row){"recording/tick",
                     {"as much CPU as an unrecorded tick", with / without, UNIT_RATIO},
                     BOUND_AT_MOST,
                     1.1,
                     {timing("recorded", with / ticks), timing("unrecorded", without / ticks)}});
    report_add((Row){"recording/size",
                     {"a minute", recording.file_bytes * TICKS_A_MINUTE / ticks, UNIT_BYTES},
                     BOUND_AT_MOST,
                     10e6,
                     {timing("--verify of it", verifying)}});
}

// As much to record as the whole match has, without its moves and sight, which would take minutes.
static void add_bare_tick(Rooms *rooms, Link *link, Random *random, uint32_t tick) {
    for (uint32_t i = 0; i < ROOMS_PLAYERS; i++) {
        rooms->x[i] = floor(rooms->x[i]) + random_real(random, 0, 0.5);
        rooms->y[i] = floor(rooms->y[i]) + random_real(random, 0, 0.5);
    }
    rooms_add_door_poses(rooms, link, tick);
    add_poses(link, ROOMS_PLAYERS, rooms->ids, rooms->x, rooms->y);
    for (uint32_t i = 0; i < SHOTS && tick > LAG_FRAMES; i++) {
        uint32_t shooter = (tick * SHOTS + i) % ROOMS_PLAYERS;
        uint32_t target = nearest_player(rooms->x, rooms->y, ROOMS_PLAYERS, shooter);
        Collide__V1__CheckShot *shot = COMMAND(link, check_shot);
        shot->shooter = rooms->ids[shooter];
        shot->target = rooms->ids[target];
        shot->start = link_vec(link, rooms->x[shooter], rooms->y[shooter]);
        shot->end = link_vec(link, rooms->x[target], rooms->y[target]);
        shot->at = new_moment(link, tick - LAG_FRAMES);
        shot->tag = battle_tag(link, shot->shooter, tick);
    }
    COMMAND(link, step);
}

void bench_recording_search(void) {
    RecordingServer recording = start_recording();
    Link *link = link_new(&recording.server);
    Collide__V1__Open *open = COMMAND(link, open);
    open->world = "hour";
    Rooms rooms;
    rooms_init(&rooms);
    rooms_upload(&rooms, link);
    Random random = {0};
    uint32_t ticks = settings.quick ? TICKS_A_TURN : 60 * TICKS_A_MINUTE;
    for (uint32_t tick = 0; tick < ticks; tick++) {
        add_bare_tick(&rooms, link, &random, tick);
        link_call(link);
    }
    // The first shot of the last tick.
    uint32_t shooter = rooms.ids[(ticks - 1) * SHOTS % ROOMS_PLAYERS];
    char tag[TEXT_BYTES];
    char number[TEXT_BYTES / 8];
    char expected[TEXT_BYTES];
    snprintf(tag, sizeof tag, "%s", battle_tag(link, shooter, ticks - 1));
    snprintf(number, sizeof number, "%u", (ticks - 2 - LAG_FRAMES) * SHOTS + 1);
    snprintf(expected, sizeof expected, "\"number\":%s,", number);
    link_free(link);
    stop_recording(&recording);
    double finding = replay(&recording, "--tag", tag, expected);
    double judging = replay(&recording, "--shot", number, expected);
    report_add((Row){"recording-search",
                     timing("to find a tag in an hour, and judge it again", finding + judging),
                     BOUND_AT_MOST,
                     1,
                     {timing("--tag", finding),
                      timing("--shot", judging),
                      {"the file", recording.file_bytes, UNIT_BYTES}}});
}
