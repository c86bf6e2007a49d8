// Bytes in, bytes out: a connection's buffers, protocol state and session, with no socket
// (sans-I/O).
//
// A Protocol gives the bytes their meaning. Its steps run on workers, so that framing, HTTP and
// unmasking cost the event loop nothing. One thread at a time may use a channel.
#pragma once

#include "net/byte_queue.h"
#include "net/traffic.h"
#include "service/service.h"

// What a client may send, and how long it may stay, until it has authenticated.
#define UNAUTHENTICATED_BYTES ((size_t)64 << 10)
#define UNAUTHENTICATED_SECONDS 5

#define MAX_ORIGIN_BYTES 300

// Which web pages may reach the server, and what it shows them.
typedef struct WebPolicy {
    const char *const *origins; // besides the server's own
    size_t origin_count;
    bool loopback_hosts_only;
    const char *recording; // the file of --inspect, or NULL
} WebPolicy;

// What all channels share.
typedef struct ServerContext {
    Service *service;
    Pool *pool;
    ServerLimits limits;
    WebPolicy web;
    Error dismiss_errors[DISMISS_REASON_COUNT]; // in the words that the client reads
    Error timeout;
    atomic_bool stopping;
    Traffic traffic;
} ServerContext;

typedef struct Channel Channel;

typedef struct Protocol {
    const char *name;
    bool is_session; // one session lasts as long as the channel
    // How much input makes the next step worth taking; if NULL, any. Quick enough for the loop.
    size_t (*wanted)(const Channel *channel);
    // Takes input up to the end of one request at most, and answers that if it is whole.
    // Called only when the channel is ready.
    void (*step)(Channel *channel, Work *work);
    // True if what the input starts with is a control frame, such as a ping, which `step` takes
    // even while a request is parked. May be NULL.
    bool (*has_control_frame)(const Channel *channel);
    // Wraps what the session has appended to the output from `start` on. May be NULL.
    bool (*wrap)(Channel *channel, size_t start, ErrorCode refusal);
    // Appends the last bytes to send, such as a Close frame. `why` is NULL if there is no error to
    // tell.
    bool (*write_closing)(Channel *channel, const Error *why);
    // Frees `state`. May be NULL.
    void (*free_state)(void *state);
} Protocol;

extern const Protocol stream_protocol;
extern const Protocol http_protocol;

struct Channel {
    ServerContext *server;
    const Protocol *protocol;
    void *state; // the protocol's own
    SessionOptions session_options;
    Session *session;

    ByteQueue input;
    ByteQueue message; // a request whose pieces are being gathered from the input
    ByteQueue output;

    bool authenticated;     // it has shown a token, or needs none
    bool began_in_shutdown; // it began after the server was told to stop
    bool mid_request;       // the protocol has taken a part of a request
    bool parked;            // a request waits for `session_options.wake`, or for `wait_seconds`
    double wait_seconds;
    bool ended; // nothing will be added to the output
};

// `options.peer` must outlive the channel.
void channel_init(Channel *channel, ServerContext *server, const Protocol *protocol,
                  const SessionOptions *options);

// Frees the session too, so it is not for the event loop.
void channel_fini(Channel *channel);

// How much input the next step needs.
size_t channel_wanted(const Channel *channel);

// True if a step would get somewhere.
bool channel_is_ready(const Channel *channel);

// True if it is ready or parked: there is work to do even if nothing more arrives.
bool channel_has_work(const Channel *channel);

// It came when the server was full, and has yet to turn out to be the writer of a match.
bool channel_is_on_probation(const Channel *channel);

// True if a request has begun to arrive and has not been run.
bool channel_has_request(const Channel *channel);

// Goes on with the parked request, which may park again.
void channel_resume(Channel *channel, Work *work);

// Drops the input, appends the closing bytes, and ends.
void channel_end(Channel *channel, const Error *why);

void channel_trim(Channel *channel);

// For protocols.

// Frees the protocol's state and the request that it gathered, and goes on with these instead.
void channel_reset(Channel *channel, const Protocol *protocol, void *state);

// Ends the channel over something that the client sent, and records why.
void channel_dismiss(Channel *channel, DismissReason reason, const Error *why);

MUST_USE bool channel_begin_session(Channel *channel, const char *only_world, const Rights *rights,
                                    Error *error);
void channel_end_session(Channel *channel);

// The largest request that it may send now, and the refusal of a larger one.
size_t channel_max_request(const Channel *channel);
bool channel_too_large(const Channel *channel, Error *error);

// Runs a request in the channel's session.
void channel_serve(Channel *channel, Bytes request, Encoding encoding, Work *work);

// Takes the outcome of a call that appended its reply to the output from `start` on.
void channel_finish_reply(Channel *channel, size_t start, Served served);
