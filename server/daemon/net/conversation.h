// Bytes in, bytes out: what a client and the server say to each other, with no socket in sight.
//
// A Protocol gives the bytes their meaning. Its steps run on workers, so that framing, HTTP and
// unmasking cost the event loop nothing. One thread at a time may use a conversation.
#pragma once

#include "net/byte_queue.h"
#include "net/traffic.h"
#include "service/service.h"

// What a client may send, and how long it may stay, before it has shown a token that is needed.
#define STRANGER_BYTES ((size_t)64 << 10)
#define STRANGER_SECONDS 5

#define MAX_ORIGIN_BYTES 300

// Which web pages may reach the server.
typedef struct WebPolicy {
    const char *const *origins; // besides the server's own
    size_t origin_count;
    bool loopback_hosts_only;
} WebPolicy;

// What all conversations share.
typedef struct Site {
    Service *service;
    Pool *pool;
    ServerLimits limits;
    WebPolicy web;
    atomic_bool stopping;
    Traffic traffic;
} Site;

typedef struct Conversation Conversation;

typedef struct Protocol {
    const char *name;
    bool is_session; // the whole conversation is one
    // How much input makes the next step worth taking; if NULL, any. Quick enough for the loop.
    size_t (*wanted)(const Conversation *conversation);
    // Takes input up to the end of one request at most, and answers that if it is whole.
    void (*step)(Conversation *conversation, Work *work);
    // True if what the input starts with is for `step` even while a request is parked. May be NULL.
    bool (*interjects)(const Conversation *conversation);
    // Wraps what the session has appended to the output from `start` on. May be NULL.
    bool (*wrap)(Conversation *conversation, size_t start, ErrorCode refusal);
    // Appends the last bytes of the conversation. `why` is NULL if nothing is owed to the client.
    bool (*say_goodbye)(Conversation *conversation, const Error *why);
    // Frees `state`. May be NULL.
    void (*free_state)(void *state);
} Protocol;

extern const Protocol stream_protocol;
extern const Protocol http_protocol;

struct Conversation {
    Site *site;
    const Protocol *protocol;
    void *state; // the protocol's own
    SessionOptions session_options;
    Session *session;

    ByteQueue input;
    ByteQueue message; // a request whose pieces are being gathered from the input
    ByteQueue output;

    bool admitted;    // it has shown a token, or needs none
    bool late;        // it began after the server was told to stop
    bool mid_request; // the protocol has taken a part of a request
    bool parked;      // a request waits for `session_options.wake`, or for `wait_seconds`
    double wait_seconds;
    bool over; // nothing will be added to the output
};

// `options.peer` must outlive the conversation.
void conversation_init(Conversation *conversation, Site *site, const Protocol *protocol,
                       const SessionOptions *options);

// Frees the session too, so it is not for the event loop.
void conversation_fini(Conversation *conversation);

// How much input the next step needs.
size_t conversation_wanted(const Conversation *conversation);

// True if a step would get somewhere.
bool conversation_is_ready(const Conversation *conversation);

// True if it is ready or parked: there is work to do even if nothing more arrives.
bool conversation_is_owed(const Conversation *conversation);

// True if a request has begun to arrive and has not been run.
bool conversation_has_request(const Conversation *conversation);

// Only when it is ready.
void conversation_step(Conversation *conversation, Work *work);

// Goes on with the parked request, which may park again.
void conversation_resume(Conversation *conversation, Work *work);

// Drops the input, says goodbye, and is over.
void conversation_end(Conversation *conversation, const Error *why);

void conversation_trim(Conversation *conversation);

// For protocols.

// Ends the conversation over something that the client sent, and records why.
void conversation_dismiss(Conversation *conversation, Dismissal dismissal, const Error *why);

MUST_USE bool conversation_begin_session(Conversation *conversation, const char *only_world,
                                         Access access, Error *error);
void conversation_end_session(Conversation *conversation);

// The largest request that it may send now, and the refusal of a larger one.
size_t conversation_max_request(const Conversation *conversation);
bool conversation_too_large(const Conversation *conversation, Error *error);

// Runs a request in the conversation's session.
void conversation_serve(Conversation *conversation, Bytes request, Encoding encoding, Work *work);

// Takes the outcome of a call that appended its reply to the output from `start` on.
void conversation_settle(Conversation *conversation, size_t start, Served served);
