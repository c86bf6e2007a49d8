// collide bench: a load generator.
//
// Ticks fall due on a fixed schedule, whatever the server does, and each is timed from when it was
// due. So a stall counts against every tick that it held up, not only the one that met it.
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "commands.h"
#include "match.h"
#include "target.h"

#define DEFAULT_MATCHES 10
#define DEFAULT_PLAYERS 64
#define DEFAULT_RATE 60
#define DEFAULT_SECONDS 10

// Every tick's time is kept, so that the percentiles are exact.
#define MAX_TICKS 1e8

// Past this share of one CPU, the generator's own queue shows in its figures.
#define BUSY_SHARE 0.7

typedef struct MatchRun {
    LoadMatch match;
    size_t played;
    bool waiting;
} MatchRun;

typedef struct LoadTest {
    size_t count;
    uint32_t players;
    double rate;
    size_t ticks; // of each match
    MatchRun *runs;
    struct pollfd *watched; // in the order of `waiters`
    MatchRun **waiters;
    double start;
    double *latencies;
    size_t timed;
    size_t unplayed; // still waiting for their turn at the end
} LoadTest;

static double seconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// The matches are spread evenly over a tick, as unrelated ones would be.
static double due_time(const LoadTest *load, const MatchRun *run) {
    double phase = (double)(run - load->runs) / (double)load->count;
    return load->start + ((double)run->played + phase) / load->rate;
}

static void record(LoadTest *load, MatchRun *run, double now) {
    load->latencies[load->timed++] = now - due_time(load, run);
    run->played++;
}

// Uploads each match, and plays it until its shots have a past to look at.
static bool warm_up(LoadTest *load, CollideError *error) {
    for (MatchRun *run = load->runs; run < load->runs + load->count; run++) {
        while (run->match.tick <= MATCH_LAG) {
            match_add_tick(&run->match);
            if (!collide_sync(run->match.world, error) || !match_check(&run->match, error)) {
                return false;
            }
        }
    }
    return true;
}

// Begins the run's next tick if that is due. A server that has fallen behind gets a second past
// the end; the ticks that it still owes then are timed as if answered at that moment.
static bool begin_if_due(LoadTest *load, MatchRun *run, double now, CollideError *error) {
    if (run->waiting || run->played == load->ticks || now < due_time(load, run)) {
        return true;
    }
    if (now > load->start + (double)load->ticks / load->rate + 1) {
        for (; run->played < load->ticks; load->unplayed++) {
            record(load, run, now);
        }
        return true;
    }
    match_add_tick(&run->match);
    run->waiting = true;
    return collide_sync_begin(run->match.world, error);
}

static bool take_answer(LoadTest *load, MatchRun *run, CollideError *error) {
    CollideStatus status = collide_sync_continue(run->match.world, error);
    if (status != COLLIDE_READY) {
        return status == COLLIDE_PENDING;
    }
    record(load, run, seconds_on(CLOCK_MONOTONIC));
    run->waiting = false;
    return match_check(&run->match, error);
}

// One turn of the event loop.
static bool advance(LoadTest *load, CollideError *error) {
    double now = seconds_on(CLOCK_MONOTONIC);
    double wake = INFINITY;
    nfds_t count = 0;
    for (MatchRun *run = load->runs; run < load->runs + load->count; run++) {
        if (!begin_if_due(load, run, now, error)) {
            return false;
        }
        if (run->waiting) {
            CollideWait wait = collide_world_wait(run->match.world);
            load->waiters[count] = run;
            load->watched[count++] = (struct pollfd){.fd = wait.descriptor, .events = wait.events};
            wake = fmin(wake, now + wait.timeout_ms / 1e3);
        } else if (run->played < load->ticks) {
            wake = fmin(wake, due_time(load, run));
        }
    }
    double nap = isfinite(wake) ? fmax(wake - seconds_on(CLOCK_MONOTONIC), 0) : 0;
    struct timespec timeout = {(time_t)nap, (long)(1e9 * (nap - floor(nap)))};
    (void)ppoll(load->watched, count, &timeout, NULL);
    for (nfds_t i = 0; i < count; i++) {
        MatchRun *run = load->waiters[i];
        bool ready =
            load->watched[i].revents || collide_world_wait(run->match.world).timeout_ms == 0;
        if (ready && !take_answer(load, run, error)) {
            return false;
        }
    }
    return true;
}

static int compare_seconds(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double percentile_ms(const LoadTest *load, double share) {
    return 1e3 * load->latencies[(size_t)ceil(share * (double)load->timed) - 1];
}

static void print_figures(LoadTest *load, double busy, bool json) {
    qsort(load->latencies, load->timed, sizeof *load->latencies, compare_seconds);
    size_t late = 0;
    for (size_t i = 0; i < load->timed; i++) {
        late += load->latencies[i] > 1 / load->rate;
    }
    double p50 = percentile_ms(load, 0.5);
    double p99 = percentile_ms(load, 0.99);
    double worst = percentile_ms(load, 1);
    if (json) {
        printf("{\"matches\":%zu,\"players\":%u,\"rate\":%g,\"ticks\":%zu,\"late\":%zu,"
               "\"unplayed\":%zu,\"p50_ms\":%.3f,\"p99_ms\":%.3f,\"worst_ms\":%.3f,"
               "\"generator_cpu\":%.2f}\n",
               load->count, load->players, load->rate, load->timed, late, load->unplayed, p50, p99,
               worst, busy);
    } else {
        printf("%s of %s at %g Hz: %zu ticks, timed from when each was due\n"
               "  p50    %8.3f ms\n  p99    %8.3f ms\n  worst  %8.3f ms\n"
               "  late   %8zu (answered after the next was due)\n",
               phrase_count(load->count, "match", "matches").text,
               phrase_count(load->players, "player", "players").text, load->rate, load->timed, p50,
               p99, worst, late);
    }
    if (load->unplayed > 0) {
        complain(STATUS_DONE, "%zu ticks never got their turn: the true figures are worse",
                 load->unplayed);
    }
    if (busy > BUSY_SHARE) {
        complain(STATUS_DONE, "the generator used %.0f%% of a CPU: share the matches among several",
                 100 * busy);
    }
}

static Status play(LoadTest *load, Target *target, bool json) {
    CollideError error;
    if (!warm_up(load, &error)) {
        return complain_of(&error);
    }
    target_seal(target);
    double cpu_at_start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    load->start = seconds_on(CLOCK_MONOTONIC);
    while (load->timed < load->count * load->ticks) {
        if (!advance(load, &error)) {
            return complain_of(&error);
        }
    }
    double cpu = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_at_start;
    print_figures(load, cpu / fmax(seconds_on(CLOCK_MONOTONIC) - load->start, 1 / load->rate),
                  json);
    return STATUS_DONE;
}

static Status start_and_play(LoadTest *load, Target *target, bool json) {
    load->runs = require(calloc(load->count, sizeof *load->runs));
    load->watched = require(calloc(load->count, sizeof *load->watched));
    load->waiters = require(calloc(load->count, sizeof(MatchRun *)));
    load->latencies = require(calloc(load->count * load->ticks, sizeof *load->latencies));
    for (size_t i = 0; i < load->count; i++) {
        match_init(&load->runs[i].match, &target->options, load->players);
    }
    Status status = play(load, target, json);
    for (size_t i = 0; i < load->count; i++) {
        collide_world_free(load->runs[i].match.world);
    }
    free(load->runs);
    free(load->watched);
    free(load->waiters);
    free(load->latencies);
    return status;
}

// A match takes a descriptor. If there are still too few, connecting says so.
static void allow_more_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        (void)setrlimit(RLIMIT_NOFILE, &limit);
    }
}

Status command_bench(const Arguments *arguments) {
    LoadTest load = {.count = arguments->matches > 0 ? arguments->matches : DEFAULT_MATCHES,
                     .players = arguments->players > 0 ? arguments->players : DEFAULT_PLAYERS,
                     .rate = arguments->rate > 0 ? arguments->rate : DEFAULT_RATE};
    double seconds = arguments->seconds > 0 ? arguments->seconds : DEFAULT_SECONDS;
    load.ticks = (size_t)fmax(round(seconds * load.rate), 1);
    if ((double)load.count * fmax((double)load.ticks, load.players) > MAX_TICKS) {
        return complain(STATUS_MISUSE, "that is more than %.0f ticks or players in all", MAX_TICKS);
    }
    allow_more_descriptors();
    Target target;
    Status status = target_init(&target, arguments, FALLBACK_PRIVATE);
    return target_fini(&target, status ? status : start_and_play(&load, &target, arguments->json));
}
