// Matches: one alone, as many as a core holds, and one beside the worst of neighbours.
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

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
    BenchMatch *matches;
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
        match_check(link_receive(load->matches[number].link));
        load->delays[load->answered++] = wall_clock() - load->due[number];
        load->due[number] = 0;
    }
}

// A delay runs from when its tick was due, so a late reply is also charged to the ticks behind it.
static Delays play(BenchMatch *matches, uint32_t count, double seconds) {
    size_t ticks = (size_t)(seconds * TICKS_A_SECOND) * count;
    MatchLoad load = {.matches = matches,
                      .epoll = epoll_create1(EPOLL_CLOEXEC),
                      .due = allocate(count, sizeof(double)),
                      .delays = allocate(ticks, sizeof(double))};
    for (uint32_t i = 0; i < count; i++) {
        struct epoll_event event = {EPOLLIN, {.u32 = i}};
        if (epoll_ctl(load.epoll, EPOLL_CTL_ADD, link_socket(matches[i].link), &event) != 0) {
            die("cannot watch a socket");
        }
    }
    double start = wall_clock();
    for (size_t sent = 0; load.answered < ticks;) {
        uint32_t next = sent % count;
        double due = start + (double)sent / (TICKS_A_SECOND * count);
        double wait = sent == ticks || load.due[next] != 0 ? INFINITY : due - wall_clock();
        if (wait <= 0) {
            match_add_tick(&matches[next]);
            link_encode(matches[next].link);
            link_send(matches[next].link);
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
    BenchMatch served;
    BenchMatch unwired;
    match_init(&served, &server, &scene, 0);
    match_init(&unwired, NULL, &scene, 0);
    Rival runners[] = {{match_tick, .context = &served}, {match_tick, .context = &unwired}};
    race(runners, COUNT_OF(runners));
    report_add((Row){.name = "match",
                     .result = timing("a served tick", runners[0].seconds),
                     .figures = {timing("no wire", runners[1].seconds)}});
    match_fini(&served);
    match_fini(&unwired);
    process_stop(server.process);
    scene_fini(&scene);
}

// The best two of three, so that one stall of the machine does not end the search.
static bool keeps_up(BenchMatch *matches, uint32_t count, Delays *kept) {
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
// share the core.
void bench_matches(void) {
    BenchScene scene = scene_match();
    Server server = server_start(1, NULL, NULL);
    match_prepare_server(&server, &scene);
    uint32_t most = settings.quick ? 4 : MOST_MATCHES;
    BenchMatch *matches = allocate(most, sizeof *matches);
    uint32_t opened = 0;
    uint32_t good = 0;
    uint32_t bad = most + 1;
    Delays delays = {0};
    for (uint32_t count = MIN(most, 64); bad - good > MAX(1, good / 10);
         count = MIN(2 * count, (good + bad) / 2)) {
        for (; opened < count; opened++) {
            match_init(&matches[opened], &server, &scene, opened);
        }
        *(keeps_up(matches, count, &delays) ? &good : &bad) = count;
    }
    report_add((Row){.name = "matches-at-60hz",
                     .result = {"matches on one core with p99 under 4 ms", good, UNIT_COUNT},
                     .figures = {timing("p50", delays.p50), timing("p99", delays.p99)}});
    while (opened > 0) {
        match_fini(&matches[--opened]);
    }
    free(matches);
    process_stop(server.process);
    scene_fini(&scene);
}

void bench_fairness(void) {
    BenchScene scene = scene_match();
    Server server = server_start(1, NULL, NULL);
    match_prepare_server(&server, &scene);
    BenchMatch match;
    match_init(&match, &server, &scene, 0);
    Heavy heavy = heavy_start(&server);

    double wall = wall_clock();
    double used = cpu_clock(server.process);
    Delays delays = play(&match, 1, settings.quick ? 0.2 : 12);
    double busy = (cpu_clock(server.process) - used) / (wall_clock() - wall);
    report_add((Row){"fairness",
                     timing("a match's p99 beside 4 heavy sessions", delays.p99),
                     BOUND_AT_MOST,
                     0.016,
                     {timing("p50", delays.p50),
                      timing("worst", delays.worst),
                      {"server's share of the core", busy, UNIT_RATIO}}});

    heavy_stop(&heavy);
    match_fini(&match);
    process_stop(server.process);
    scene_fini(&scene);
}
