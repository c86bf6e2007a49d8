// Runs the benchmarks, each in a process of its own, and prints their rows.
#include <ftw.h>
#include <getopt.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rows/rows.h"

#define EXIT_USAGE 2

typedef struct Benchmark {
    const char *name;
    void (*run)(void); // or NULL, to race ticks of this scene against the peers:
    BenchScene (*scene)(uint32_t bodies);
    uint32_t bodies;
    double target;
} Benchmark;

static const Benchmark BENCHMARKS[] = {
    {"swarm-256", .scene = scene_swarm, 256, 1.2},
    {"swarm-1k", .scene = scene_swarm, 1000, 2.5},
    {"swarm-10k", .scene = scene_swarm, 10000, 5},
    {"swarm-100k", .scene = scene_swarm, 100000, 8},
    {"level", .run = bench_level},
    {"mixed", .scene = scene_mixed, 10000, 3},
    {"crowd", .scene = scene_crowd, 10000, 2.5},
    {"rays", .run = bench_rays},
    {"sweeps", .run = bench_sweeps},
    {"break-even", .run = bench_break_even},
    {"local", .run = bench_local},
    {"sprites", .run = bench_sprites},
    {"push", .run = bench_push},
    {"terrain", .run = bench_terrain},
    {"tiles", .run = bench_tiles},
    {"walker", .run = bench_walker},
    {"socket", .run = bench_socket},
    {"workers", .run = bench_workers},
    {"swarm-1m", .run = bench_swarm_1m},
    {"history", .run = bench_history},
    {"memory", .run = bench_memory},
    {"match", .run = bench_match},
    {"matches-at-60hz", .run = bench_matches},
    {"whole-match", .run = bench_whole_match},
    {"recording", .run = bench_recording},
    {"recording-search", .run = bench_recording_search},
    {"sight", .run = bench_sight},
    {"fairness", .run = bench_fairness},
    {"cliffs", .run = bench_cliffs},
    {"content", .run = bench_content},
    {"clients", .run = bench_clients},
};

typedef struct BenchOptions {
    bool json;
    bool chosen[COUNT_OF(BENCHMARKS)];
    size_t chosen_count; // none means all
} BenchOptions;

__attribute__((noreturn)) static void usage(int status) {
    FILE *out = status ? stderr : stdout;
    fputs("usage: bench [--only NAME]... [--json] [--quick] [--cpu-time] [--baseline FILE]\n\n"
          "  --only NAME  run this benchmark, and not the rest\n"
          "  --json       print JSON instead of the table, which goes to standard error\n"
          "  --quick      check the answers in small scenes; the times mean nothing\n"
          "  --cpu-time   count CPU time, not the wall's: steadier on a busy machine\n"
          "  --baseline FILE\n"
          "               an older collided, to play the piecemeal side of whole-match\n\n"
          "The status is 1 if answers differ or a benchmark fails; a missed target is only shown.\n"
          "\nbenchmarks:",
          out);
    for (size_t i = 0; i < COUNT_OF(BENCHMARKS); i++) {
        fprintf(out, "%s%s", i % 7 ? " " : "\n  ", BENCHMARKS[i].name);
    }
    fputc('\n', out);
    exit(status);
}

static void choose(BenchOptions *options, const char *name) {
    for (size_t i = 0; i < COUNT_OF(BENCHMARKS); i++) {
        if (strcasecmp(BENCHMARKS[i].name, name) == 0) {
            options->chosen_count += !options->chosen[i];
            options->chosen[i] = true;
            return;
        }
    }
    fprintf(stderr, "bench: there is no benchmark '%s'\n", name);
    usage(EXIT_USAGE);
}

static BenchOptions parse_options(int count, char **arguments) {
    static const struct option FLAGS[] = {
        {"only", required_argument, NULL, 'o'},
        {"json", no_argument, NULL, 'j'},
        {"quick", no_argument, NULL, 'q'},
        {"cpu-time", no_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},
        {"baseline", required_argument, NULL, 'b'},
        {0},
    };
    BenchOptions options = {0};
    for (int flag; (flag = getopt_long(count, arguments, "h", FLAGS, NULL)) != -1;) {
        switch (flag) {
        case 'o':
            choose(&options, optarg);
            break;
        case 'j':
            options.json = true;
            break;
        case 'q':
            settings.quick = true;
            break;
        case 'c':
            settings.cpu_time = true;
            break;
        case 'b':
            settings.baseline = optarg;
            break;
        default:
            usage(flag == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
        }
    }
    if (optind < count) {
        usage(EXIT_USAGE);
    }
    return options;
}

// Some benchmarks hold thousands of sessions.
static void allow_all_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static bool run(const Benchmark *benchmark) {
    char folder[sizeof(FilePath)];
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/collide-XXXXXX", temporary ? temporary : "/tmp");
    settings.folder = mkdtemp(folder);
    if (!settings.folder) {
        die("cannot make %s", folder);
    }
    pid_t process = process_fork();
    if (process == 0) {
        pin_to_cores(1);
        if (benchmark->run) {
            benchmark->run();
        } else {
            bench_ticks(benchmark->name, benchmark->scene(scaled(benchmark->bodies)),
                        benchmark->target);
        }
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    bool ok = waitpid(process, &status, 0) == process && status == 0;
    if (WIFSIGNALED(status)) {
        fprintf(stderr, "bench: %s\n", strsignal(WTERMSIG(status)));
    }
    nftw(folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
    settings.folder = NULL;
    return ok;
}

int main(int count, char **arguments) {
    BenchOptions options = parse_options(count, arguments);
    signal(SIGPIPE, SIG_IGN);
    allow_all_descriptors();
    report_init();

    size_t total = options.chosen_count ? options.chosen_count : COUNT_OF(BENCHMARKS);
    size_t begun = 0;
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < COUNT_OF(BENCHMARKS); i++) {
        if (options.chosen_count && !options.chosen[i]) {
            continue;
        }
        fprintf(stderr, "[%zu/%zu] %s\n", ++begun, total, BENCHMARKS[i].name);
        if (!run(&BENCHMARKS[i])) {
            report_add((Row){.name = BENCHMARKS[i].name, .result = {"FAILED", NAN, UNIT_COUNT}});
            status = EXIT_FAILURE;
        }
    }
    fputc('\n', stderr);
    report_print_table(options.json ? stderr : stdout);
    if (options.json) {
        report_print_json(stdout);
    }
    return status;
}
