// Request in, Response out: sessions and their worlds, with no socket in sight.
//
// A Service is thread-safe. A Session is used by one thread at a time, which may differ from call
// to call.
#pragma once

#include <stddef.h>

#include "base/buffer.h"
#include "base/work.h"
#include "message/encoding.h"
#include "service/limits.h"
#include "service/rights.h"
#include "token/token_list.h"

typedef struct Service Service;
typedef struct Session Session;

// With none of either kind, whoever connects may do anything.
typedef struct ServerTokens {
    TokenList write;
    TokenList read;
} ServerTokens;

typedef struct ServiceOptions {
    ServerLimits limits;
    ServerTokens tokens; // need only last for the call
    bool will_record;    // sets memory aside for service_record
} ServiceOptions;

MUST_USE Service *service_new(const ServiceOptions *options, Error *error);

// Every session must have been freed.
void service_free(Service *service);

// --max-memory-bytes, less what is set aside for recordings. Arenas are charged to it, as worlds
// are.
Budget *service_budget(Service *service);

// How much of it is kept for the requests of matches.
size_t service_headroom(const Service *service);

// A budget for what is no world, such as a connection's buffers. It leaves the headroom free.
MUST_USE Budget *service_new_budget(Service *service, Limit limit, Error *error);

// Lets such a budget use the headroom, or no longer.
void service_set_urgency(const Service *service, Budget *budget, bool is_urgent);

// Whether the headroom is being used up while that budget holds more than a little.
bool service_wants_back(const Service *service, const Budget *budget);

// Drops the worlds that have lingered long enough, or that memory has no room for. Call it about
// once a second, from a worker.
void service_tidy(Service *service);

// Runs a scene, binary or JSON, into a new named world that is never dropped for idleness. If the
// scene records no frame, one is recorded after it, for readers and copies to see.
MUST_USE bool service_preload(Service *service, const char *name, Bytes scene, Work *work);

// Records named worlds in that folder from now on. Call it before there are sessions, and after
// preloading: a level that nobody plays in needs no file. Needs `will_record`.
MUST_USE bool service_record(Service *service, const char *folder, Error *error);

// Appends the service's part of a /metrics page: sessions, worlds, memory, commands and verdicts.
MUST_USE bool service_print_metrics(Service *service, Buffer *text, Error *error);

// What a token allows. `token` is empty if none was shown: then it is quick enough for the loop.
Rights service_rights(Service *service, Bytes token);

// The tokens that are no longer among these are revoked, with all that they signed. Says how many.
size_t service_replace_tokens(Service *service, const ServerTokens *tokens);

typedef struct SessionOptions {
    const char *peer;       // for the log; copied
    const char *only_world; // if set, an Open of another world is INVALID; copied
    const Rights *rights;   // what the client has shown a token for already, or NULL; copied
    Budget *budget; // from service_new_budget, or NULL; borrowed. The session sets its urgency
    // The server is full. The session may only read an empty world, as a probe does, or enter a
    // match, which ends the probation if it does so as the writer.
    bool on_probation;
    // Called from any thread when a parked request can go on, perhaps before session_serve has
    // said that it is parked. Never called once session_free has returned.
    void (*wake)(void *context);
    // Whether the client is known to have left, so that its world need not wait for session_free
    // to get another writer. Quick; called from any thread, and as long as `wake`.
    bool (*has_gone)(void *context);
    void *context; // for those two, which may be NULL and must not call the service
} SessionOptions;

MUST_USE Session *session_new(Service *service, const SessionOptions *options, Error *error);

// May take as long as freeing a world does: not for the event loop.
void session_free(Session *session);

// False while the session has yet to show a token that the server requires.
bool session_is_authenticated(const Session *session);

// Whether the server no longer has the token that let it in. Its commands are DENIED.
bool session_is_revoked(const Session *session);

// True from its start `on_probation` until it has returned to a match.
bool session_is_on_probation(const Session *session);

// Whether it has asked for more than probation allows. Its reply is then not worth sending.
bool session_is_turned_away(const Session *session);

// Whether it is the writer of a match that is running, and so has players who wait for it.
bool session_runs_match(const Session *session);

// What it is to a match, for whoever shares out the time.
typedef enum MatchRole {
    ROLE_ARRIVING, // it is in no world yet
    ROLE_BYSTANDER,
    ROLE_READER, // of a running match
    ROLE_WRITER,
    ROLE_PACED_WRITER, // one that has lately made more than a Step a second
} MatchRole;

// `*world` becomes a number that all the sessions in its world share, unless it is arriving.
MatchRole session_role(const Session *session, uint64_t *world);

typedef struct Served {
    // The request waits for a frame or to become the writer, and nothing was appended. Call
    // session_resume on `wake`, or after `wait_seconds`; it may park again.
    bool parked;
    double wait_seconds; // an hour at most
    ErrorCode refusal;   // the request as a whole was refused with this code
    bool must_close;     // not even an error could be appended
} Served;

// Appends one Response to `reply`. `request` need only last for the call. Rewinds the work's
// arenas and clears its error; the caller sets the deadline.
Served session_serve(Session *session, Bytes request, Encoding encoding, Buffer *reply, Work *work);
Served session_resume(Session *session, Buffer *reply, Work *work);

// As session_resume, but it never parks: what would have to wait is UNAVAILABLE.
Served session_interrupt(Session *session, Buffer *reply, Work *work);

// A single request that brings its own credentials and world, as one over HTTP does. The session
// is a member of that world only until the request has been answered.
typedef struct OneShot {
    const Rights *rights;
    const char *world; // NULL for a private one; checked here, and copied
    bool read_only;
} OneShot;

// As session_serve. One-shots that write to one world run one at a time; the others are parked.
// Besides the usual refusals there are DENIED, NOT_FOUND (a reader's world), CONFLICT (a lasting
// session is the writer) and UNAVAILABLE (it was still parked after --max-request-seconds).
Served session_serve_one_shot(Session *session, const OneShot *one_shot, Bytes request,
                              Encoding encoding, Buffer *reply, Work *work);

// The next two append what they name, or with a `refusal` a Response in JSON that says why not.
// They never park. The caller has checked that the client may read.

// A Worlds message in JSON, of those that the rights reach.
Served service_list_worlds(Service *service, const Rights *rights, Buffer *reply, Work *work);

typedef struct PictureOptions {
    const char *world;
    bool svg;
    uint32_t width; // 0 for the default
    bool has_time;  // otherwise the newest frame
    double time;
} PictureOptions;

// A PNG or SVG file.
Served service_draw(Service *service, const PictureOptions *options, Buffer *reply, Work *work);

// Appends a Response that holds only `error`.
MUST_USE bool service_refuse(const Error *error, Encoding encoding, Buffer *reply);
