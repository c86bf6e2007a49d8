// Matches: one alone, as many as a core holds, and one beside the worst of neighbours.
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "battle.h"
#include "match.h"
#include "rows/heavy.h"
#include "rows/rows.h"

enum {
    TICKS_A_SECOND = 60,
    MOST_MATCHES = 4096,
    EVENTS_A_WAIT = 64,
};

static const double GOOD_P99 = 0.004;

// Matches whose ticks fall due at even intervals, one match after another.
typedef struct MatchLoad {
    Game **matches;
    int epoll;
    double *due; // of each match's tick in flight, or 0
    double *delays;
    size_t answered;
} MatchLoad;

typedef struct Delays {
    double p50;
    double p99;
    double worst;
} Delays;

// Returns once some reply has come, or after `seconds`.
static void collect_replies(MatchLoad *load, double seconds) {
    struct timespec patience = {0, (long)(fmin(seconds, 0.5) * 1e9)};
    struct epoll_event events[EVENTS_A_WAIT];
    if (seconds > 0) {
        ppoll(&(struct pollfd){load->epoll, POLLIN, 0}, 1, &patience, NULL);
    }
    int ready = epoll_wait(load->epoll, events, EVENTS_A_WAIT, 0);
    for (int i = 0; i < ready; i++) {
        uint32_t number = events[i].data.u32;
        Game *game = load->matches[number];
        game->take_reply(game, link_receive(game->link));
        load->delays[load->answered++] = wall_clock() - load->due[number];
        load->due[number] = 0;
    }
}

// A delay runs from when its tick was due, so a late reply is also charged to the ticks behind it.
static Delays play(Game **matches, uint32_t count, double seconds) {
    size_t ticks = (size_t)(seconds * TICKS_A_SECOND) * count;
    MatchLoad load = {.matches = matches,
                      .epoll = epoll_create1(EPOLL_CLOEXEC),
                      .due = allocate(count, sizeof(double)),
                      .delays = allocate(ticks, sizeof(double))};
    for (uint32_t i = 0; i < count; i++) {
        struct epoll_event event = {EPOLLIN, {.u32 = i}};
        if (epoll_ctl(load.epoll, EPOLL_CTL_ADD, link_socket(matches[i]->link), &event) != 0) {
            die("cannot watch a socket");
        }
    }
    double start = wall_clock();
    for (size_t sent = 0; load.answered < ticks;) {
        uint32_t next = sent % count;
        double due = start + (double)sent / (TICKS_A_SECOND * count);
        double wait = sent == ticks || load.due[next] != 0 ? INFINITY : due - wall_clock();
        if (wait <= 0) {
            matches[next]->add_tick(matches[next]);
            link_encode(matches[next]->link);
            link_send(matches[next]->link);
            load.due[next] = due;
            sent++;
        }
        collect_replies(&load, wait);
    }
    Delays delays = {percentile(load.delays, ticks, 0.5), percentile(load.delays, ticks, 0.99),
                     percentile(load.delays, ticks, 1)};
    close(load.epoll);
    free(load.due);
    free(load.delays);
    return delays;
}

void bench_match(void) {
    BenchScene scene = scene_match();
    Server server = server_start(1, NULL, NULL);
    match_prepare_server(&server, &scene);
    Game *served = match_new(&server, &scene, 0);
    Game *unwired = match_new(NULL, &scene, 0);
    Rival runners[] = {{game_tick, .context = served}, {game_tick, .context = unwired}};
    race(runners, COUNT_OF(runners));
    report_add((Row){.name = "match",
                     .result = timing("a served tick", runners[0].seconds),
                     .figures = {timing("no wire", runners[1].seconds)}});
    game_free(served);
    game_free(unwired);
    process_stop(server.process);
    scene_fini(&scene);
}

// The best two of three, so that one stall of the machine does not end the search.
static bool keeps_up(Game **matches, uint32_t count, Delays *kept) {
    int passed = 0;
    int failed = 0;
    Delays last_passed = {0};
    while (passed < 2 && failed < 2) {
        Delays delays = play(matches, count, settings.quick ? 0.05 : 1);
        if (delays.p99 < GOOD_P99) {
            last_passed = delays;
            passed++;
        } else {
            failed++;
        }
    }
    *kept = passed == 2 ? last_passed : *kept;
    return passed == 2;
}

// Doubles the matches until they fall behind, then narrows down to within a tenth. The clients
// share the core. With no scene, they are whole matches.
static void fill_a_core(const char *name, const Server *server, const BenchScene *scene) {
    uint32_t most = settings.quick ? 4 : MOST_MATCHES;
    Game **matches = allocate(most, sizeof(Game *));
    uint32_t opened = 0;
    uint32_t good = 0;
    uint32_t bad = most + 1;
    Delays delays = {0};
    for (uint32_t count = MIN(most, scene ? 64 : 4); bad - good > MAX(1, good / 10);
         count = MIN(2 * count, (good + bad) / 2)) {
        for (; opened < count; opened++) {
            matches[opened] =
                scene ? match_new(server, scene, opened) : battle_new(server, BATTLE_DIRECT);
        }
        *(keeps_up(matches, count, &delays) ? &good : &bad) = count;
    }
    report_add((Row){.name = name,
                     .result = {"matches on one core with p99 under 4 ms", good, UNIT_COUNT},
                     .figures = {timing("p50", delays.p50), timing("p99", delays.p99)}});
    while (opened > 0) {
        game_free(matches[--opened]);
    }
    free(matches);
}

void bench_matches(void) {
    BenchScene scene = scene_match();
    Server server = server_start(1, NULL, NULL);
    match_prepare_server(&server, &scene);
    fill_a_core("matches-at-60hz", &server, &scene);
    process_stop(server.process);
    scene_fini(&scene);
}

void bench_whole_match(void) {
    Server server = server_start(1, NULL, NULL);
    Server older = settings.baseline ? server_start_from(settings.baseline, 1, NULL, NULL) : server;
    Game *direct = battle_new(&server, BATTLE_DIRECT);
    Game *piecemeal = battle_new(&older, BATTLE_PIECEMEAL);
    const char *label = settings.baseline ? "piecemeal, on the baseline" : "piecemeal";
    report_race("whole-match", "as fast as piecemeal",
                (Rival){game_tick, piecemeal, .label = label},
                (Rival){game_tick, direct, .label = "a served tick"}, BOUND_AT_LEAST, 10);
    game_free(direct);
    game_free(piecemeal);
    if (settings.baseline) {
        process_stop(older.process);
    }
    fill_a_core("whole-match/at-60hz", &server, NULL);
    process_stop(server.process);
}

static void report_fairness(const char *name, const char *measure, const Server *server,
                            Game *match, double seconds) {
    double wall = wall_clock();
    double used = cpu_clock(server->process);
    Delays delays = play(&match, 1, settings.quick ? 0.2 : seconds);
    double busy = (cpu_clock(server->process) - used) / (wall_clock() - wall);
    report_add((Row){name,
                     timing(measure, delays.p99),
                     BOUND_AT_MOST,
                     0.016,
                     {timing("p50", delays.p50),
                      timing("worst", delays.worst),
                      {"server's share of the core", busy, UNIT_RATIO}}});
}

// A bot of the first match, which casts rays across its past, and never rests.
static Bytes prepare_reader(Link *link, uint32_t number) {
    Collide__V1__Open *open = COMMAND(link, open);
    open->world = (char[]){"match-0"};
    open->read_only = true;
    link_call(link);
    Casts casts = casts_across(1000, 500, 1000, number + 1);
    Collide__V1__Raycasts *rays = add_casts(link, &casts);
    rays->at = new_moment(link, 0);
    rays->at->clamp = true;
    Bytes request = link_encode(link);
    casts_fini(&casts);
    return request;
}

// A tenant that has made one Step, and then searches a pile of bodies again and again.
static Bytes prepare_tenant(Link *link, uint32_t number) {
    (void)number;
    BenchScene scene = scene_swarm(scaled(300));
    for (uint32_t i = 0; i < scene.count; i++) {
        scene.actors[i].x.range = scene.actors[i].y.range = 2;
    }
    upload_actors(link, &scene, 0, scene.count);
    scene_fini(&scene);
    COMMAND(link, step);
    link_call(link);
    for (uint32_t i = 0; i < 200; i++) {
        Collide__V1__Nearest *nearest = COMMAND(link, nearest);
        nearest->probe = NEW(link, probe);
        nearest->probe->body = 1;
    }
    return link_encode(link);
}

void bench_fairness(void) {
    BenchScene scene = scene_match();
    Server server = server_start(1, NULL, NULL);
    match_prepare_server(&server, &scene);
    Game *match = match_new(&server, &scene, 0);

    pid_t crowd = crowd_start(&server, scaled(200), prepare_reader);
    report_fairness("fairness/readers", "a writer's p99 among 200 readers", &server, match, 4);
    process_stop(crowd);

    crowd = crowd_start(&server, scaled(300), prepare_tenant);
    report_fairness("fairness/crowd", "a match's p99 beside 300 heavy sessions", &server, match,
                    12);
    process_stop(crowd);

    Heavy heavy = heavy_start(&server);
    report_fairness("fairness", "a match's p99 beside 4 heavy sessions", &server, match, 12);
    heavy_stop(&heavy);

    game_free(match);
    process_stop(server.process);
    scene_fini(&scene);
}
