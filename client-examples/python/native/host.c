// The engine for Python's "local:". It runs without the interpreter's lock, so other threads go on,
// and takes that lock now and then to run signal handlers, so Ctrl-C stops it.
//
// collide/local.py loads it with ctypes and lends it three of the interpreter's functions. It
// therefore needs no Python.h, and one build serves every version of Python.
#include <collide/engine.h>
#include <stdlib.h>
#include <time.h>

// Too short for a person to notice, and ten times the 5 ms that taking the lock may cost.
#define SIGNAL_CHECK_SECONDS 0.05

typedef struct Interpreter {
    void *(*save_thread)(void);
    void (*restore_thread)(void *thread);
    int (*check_signals)(void);
} Interpreter;

typedef struct PythonHost {
    Interpreter python;
    CollideEngine *engine;
    // Of the call in hand.
    void *thread;
    double deadline;
    double next_check;
    bool interrupted;
} PythonHost;

PythonHost *collide_host_new(const Interpreter *python);
void collide_host_free(PythonHost *host);
CollideEngineReply collide_host_call(PythonHost *host, const void *request, size_t size,
                                     double timeout_seconds);

static double now_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool should_stop(void *context) {
    PythonHost *host = context;
    double now = now_seconds();
    if (!host->interrupted && now >= host->next_check) {
        host->python.restore_thread(host->thread);
        host->interrupted = host->python.check_signals() != 0;
        host->thread = host->python.save_thread();
        host->next_check = now + SIGNAL_CHECK_SECONDS;
    }
    return host->interrupted || now >= host->deadline;
}

// NULL if there is no memory.
PythonHost *collide_host_new(const Interpreter *python) {
    PythonHost *host = calloc(1, sizeof *host);
    CollideEngineOptions options = {.should_stop = should_stop, .context = host};
    if (!host || !(host->engine = collide_engine_new(&options, NULL))) {
        free(host);
        return NULL;
    }
    host->python = *python;
    return host;
}

void collide_host_free(PythonHost *host) {
    collide_engine_free(host->engine);
    free(host);
}

// The caller holds the lock. A handler's exception is left pending, for ctypes to raise.
CollideEngineReply collide_host_call(PythonHost *host, const void *request, size_t size,
                                     double timeout_seconds) {
    double now = now_seconds();
    host->deadline = now + timeout_seconds;
    host->next_check = now + SIGNAL_CHECK_SECONDS;
    host->interrupted = false;
    host->thread = host->python.save_thread();
    CollideEngineReply reply = collide_engine_call(host->engine, request, size);
    host->python.restore_thread(host->thread);
    return reply;
}
