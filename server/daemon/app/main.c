// collided: puts the service, the pool and the event loop together.
#include <ctype.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "app/file.h"
#include "app/options.h"
#include "recording/reader.h"

#ifdef NDEBUG
#error "Assertions must stay on: a referee must stop rather than give a wrong verdict."
#endif

#define EXIT_USAGE 2

// Between jobs, the arenas of busy threads may hold this share of what they are charged to.
#define KEPT_SHARE 8

// More than one, since a job that runs on an extra permit may get stuck too.
#define MAX_OVERSUBSCRIBED 8

static bool preload(Service *service, const Preload *scene, const DaemonOptions *options,
                    Error *error) {
    Buffer content = {0};
    Work work = {.simd = options->simd};
    work.scratch.budget = work.results.budget = service_budget(service);
    bool ok = file_read(scene->path, options->limits.memory_bytes.most, &content, error);
    if (ok && !service_preload(service, scene->world, (Bytes){content.data, content.size}, &work)) {
        const Error *cause = &work.error;
        ok = error_set(error, cause->code, "%s: %s%s%s", scene->path, cause->field,
                       cause->field[0] ? ": " : "", cause->message);
    }
    work_fini(&work);
    buffer_fini(&content);
    return ok || error_within(error, "--preload %s", scene->world);
}

static bool check_recording(const char *path, Error *error) {
    Work work = {0};
    RecordReader reader;
    bool ok = reader_init(&reader, path, &work) ||
              error_at(error, work.error.code, "--inspect", "%s %s", path, work.error.message);
    reader_fini(&reader);
    work_fini(&work);
    return ok;
}

static Pool *start_pool(Service *service, const DaemonOptions *options, Error *error) {
    const ServerLimits *limits = &options->limits;
    uint64_t share =
        MIN(limits->engine.scratch_bytes.most, limits->memory_bytes.most / 2 / options->workers);
    PoolOptions pool = {.workers = options->workers,
                        .budget = service_budget(service),
                        .scratch_bytes = limits->engine.scratch_bytes.most,
                        .kept_bytes = share / KEPT_SHARE,
                        .headroom = service_headroom(service),
                        .simd = options->simd,
                        .max_oversubscribed = MAX_OVERSUBSCRIBED};
    return pool_new(&pool, error);
}

// Only once nothing can fail any more, so that a failure is the only line.
static void start_log(const DaemonOptions *options) {
    log_configure(options->log_level, options->log_format);
    LOG(LOG_INFO, "started", LOG_TEXT("version", COLLIDE_VERSION),
        LOG_NUMBER("workers", options->workers),
        LOG_TEXT("simd", options->simd ? "avx2" : "scalar"),
        LOG_NUMBER("max_memory_bytes", options->limits.memory_bytes.most),
        LOG_NUMBER("max_connections", options->limits.connections.most),
        LOG_NUMBER("preloaded", options->preload_count));
}

static void reload_tokens(Service *service, const void *files) {
    token_files_reload(*(const TokenFiles *)files, service);
}

// The worlds come first: a client that can connect may take the server to be ready.
static bool serve(Service *service, const DaemonOptions *options, Error *error) {
    for (size_t i = 0; i < options->preload_count; i++) {
        if (!preload(service, &options->preloads[i], options, error)) {
            return false;
        }
    }
    if ((options->record && !service_record(service, options->record, error)) ||
        (options->inspect && !check_recording(options->inspect, error))) {
        return false;
    }
    Pool *pool = start_pool(service, options, error);
    if (!pool) {
        return false;
    }
    NetOptions wiring = {
        .service = service,
        .pool = pool,
        .limits = options->limits,
        .web = {options->origins, options->origin_count, options_keep_local(options),
                options->inspect},
        .endpoints = options->endpoints,
        .endpoint_count = options->endpoint_count,
        .reload = {reload_tokens, &options->token_files},
    };
    Net *net = net_new(&wiring, error);
    if (!net) {
        pool_free(pool);
        return false;
    }
    start_log(options);
    net_run(net);
    pool_free(pool);
    net_free(net);
    return true;
}

// Until the loop takes the signals over, there is nothing to put away.
static void exit_at_once(int number) {
    (void)number;
    _exit(EXIT_SUCCESS);
}

// A SIGHUP that comes before the loop can take it must neither end the server nor be lost.
static void defer_hangups(void) {
    sigset_t hangup;
    sigemptyset(&hangup);
    sigaddset(&hangup, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &hangup, NULL);
}

static bool run(const DaemonOptions *options, Error *error) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); // a recording past `ulimit -f` meets a full disk
    signal(SIGTERM, exit_at_once);
    signal(SIGINT, exit_at_once);
    // Paused threads far outnumber running ones, and each heap of malloc's keeps memory of its own.
    mallopt(M_ARENA_MAX, (int)options->workers + 1);
    ServiceOptions settings = {options->limits, options->tokens, options->record != NULL};
    Service *service = service_new(&settings, error);
    if (!service) {
        return false;
    }
    bool ok = serve(service, options, error);
    service_free(service);
    return ok;
}

// On one line, whatever the arguments that it quotes hold.
static void report(Error *error) {
    for (char *next = error->message; *next; next++) {
        *next = iscntrl((unsigned char)*next) ? '?' : *next;
    }
    fprintf(stderr, "collided: %s%s%s\n", error->field, error->field[0] ? ": " : "",
            error->message);
}

int main(int count, char **arguments) {
    defer_hangups();
    Machine machine = machine_detect();
    DaemonOptions options;
    Error error = {0};
    int status = EXIT_SUCCESS;
    if (!options_init(&options, arguments + (count > 0), environ, &machine, &error)) {
        status = EXIT_USAGE;
    } else if (options.help) {
        options_print_help(stdout);
    } else if (options.version) {
        puts("collided " COLLIDE_VERSION);
    } else if (!run(&options, &error)) {
        status = EXIT_FAILURE;
    }
    if (status != EXIT_SUCCESS) {
        report(&error);
    }
    options_fini(&options);
    return status;
}
