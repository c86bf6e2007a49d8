// What a Service and a Session are made of. Only this folder includes it.
#pragma once

#include "codec/request.h"
#include "image/overlay.h"
#include "service/directory.h"
#include "service/metrics.h"
#include "service/reply.h"

#define BOOT_ID_BYTES 16
#define MAX_PEER 127

struct Service {
    Limits limits;
    Buffer token; // empty if there is none
    Buffer read_token;
    char boot_id[2 * BOOT_ID_BYTES + 1];
    Budget *budget;
    Budget *worlds_budget; // a share of it, so that there is always room for requests and replies
    Budget *buffers_budget;
    Budget *seats_budget; // with the trees that seats keep between requests
    Directory directory;
    Metrics metrics;
};

// The one world that a session may open. It has room for a name that is just too long to be valid.
typedef struct Confinement {
    bool applies;
    char world[MAX_WORLD_NAME + 2];
} Confinement;

// A request, from its arrival to its reply. It outlives the call only if it parks.
typedef struct Exchange {
    RequestReader reader;
    Reply reply;
    Buffer request;    // its bytes, if it came as JSON or has parked
    Buffer held_reply; // the reply so far, once it has parked
    bool has_parked;
    bool skipping; // a change has failed

    Confinement visit; // applies if it is one
    bool must_enter;   // the visit has yet to come into its world

    size_t after_last_draw; // how many commands follow the last Draw; all of them if it has none
    Overlays overlays;

    int64_t worked;        // nanoseconds
    int64_t waiting_since; // 0 unless the command in hand has had to wait
    double wait_seconds;
} Exchange;

struct Session {
    Service *service;
    Client client;
    char peer[MAX_PEER + 1];
    Confinement confinement;
    _Atomic Access access;
    Seat *seat;   // NULL until a command needs a world
    Seat *wanted; // one that waits for its turn
    bool has_stepped;
    Exchange exchange;
};

// Whether memory is short, even after idle worlds have been dropped for it. Quick if it is not.
bool service_is_short_of_memory(Service *service);

// Fails with LIMIT if it is.
MUST_USE bool service_allow_growth(Service *service, Error *error);

// Whether a session that has been answered may keep its trees of past moments.
bool service_may_keep_trees(const Service *service);

// Rewinds the work's arenas, and clears its error.
void service_reset_work(const Service *service, Work *work);

// Logs and counts the work's error, and appends it as a Response. `peer` may be NULL.
Served service_refuse_request(Service *service, const char *peer, uint32_t id, Encoding encoding,
                              Buffer *reply, Work *work);

void confinement_init(Confinement *confinement, const char *world);

// Whether the command in hand, which may wait for `seconds` in all, has time left. If so, it parks
// by returning false with no error, and is run again from its start.
bool exchange_may_wait(Exchange *exchange, double seconds);

// Frees what the exchange holds, and takes a visit out of its world.
void exchange_end(Session *session);
