// What a Service and a Session are made of. Only this folder includes it.
#pragma once

#include "command/batch.h"
#include "service/directory.h"
#include "service/keyring.h"
#include "service/metrics.h"
#include "service/service.h"

#define BOOT_ID_BYTES 16
#define MAX_PEER 127

struct Service {
    ServerLimits limits;
    Keyring keyring;
    char boot_id[2 * BOOT_ID_BYTES + 1];
    _Atomic uint64_t next_lease;
    _Atomic uint64_t worlds_made;
    Limit memory; // of `budget`: what the recorder leaves of --max-memory-bytes
    Budget *budget;
    Budget *worlds_budget; // a share of it, so that there is always room for requests and replies
    Budget *trees_budget;  // for the trees over worlds' pasts, which queries can do without
    Directory directory;
    Metrics metrics;
    Recorder *recorder; // or NULL
};

// The one world that a session may open. It has room for a name that is just too long to be valid.
typedef struct Confinement {
    bool applies;
    char world[MAX_WORLD_NAME + 2];
} Confinement;

// A request, from its arrival to its reply. It outlives the call only if it parks.
typedef struct Exchange {
    Batch batch;

    Confinement one_shot; // the world of a one-shot request; applies only to those
    bool must_enter;      // the one-shot has yet to be admitted to its world

    int64_t worked;        // nanoseconds
    int64_t waiting_since; // 0 unless the command in hand has had to wait
    double wait_seconds;
} Exchange;

struct Session {
    Service *service;
    Budget *budget; // for all that it holds but a world that it writes
    ClientHooks client;
    char peer[MAX_PEER + 1];
    Confinement confinement;
    Rights rights;       // of the token that it showed last
    KeyRef world_key;    // of the one that let it into its world, which may be an earlier one
    Membership *member;  // NULL until a command needs a world
    Membership *pending; // one that is queued to become the writer
    bool on_probation;
    bool turned_away;
    Exchange exchange;
};

// Rewinds the work's arenas, and clears its error.
void service_reset_work(const Service *service, Work *work);

// Logs and counts the work's error, and appends it as a Response. `peer` may be NULL.
Served service_refuse_request(Service *service, const char *peer, uint32_t id, Encoding encoding,
                              Buffer *reply, Work *work);
