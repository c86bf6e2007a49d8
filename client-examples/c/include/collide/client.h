// A connection to a collide server: Requests out, Responses back, in order. With the address
// "local:" there is no server, and the engine runs in the calls that receive.
//
// A game will rather use collide/world.h, which is built on this. Nothing here is thread-safe, but
// clients share no state, so each thread may have its own. No call raises SIGPIPE.
#pragma once

#include <stdbool.h>

#include <collide/messages.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CollideCode {
    COLLIDE_OK,
    // The protocol's Code, by the same numbers.
    COLLIDE_INVALID,
    COLLIDE_NOT_FOUND,
    COLLIDE_OUT_OF_HISTORY,
    COLLIDE_LIMIT,
    COLLIDE_DENIED,
    COLLIDE_CONFLICT,
    COLLIDE_UNSUPPORTED,
    COLLIDE_SKIPPED,
    COLLIDE_TIMEOUT,
    COLLIDE_UNAVAILABLE,
    // The library's own.
    COLLIDE_UNREACHABLE = 100, // no session could be opened: nothing ran
    COLLIDE_LOST,              // the connection broke or fell silent: the request may have run
    COLLIDE_NO_MEMORY,
} CollideCode;

// Filled in by a call that fails, and left alone by one that succeeds.
typedef struct CollideError {
    CollideCode code;
    uint32_t id;     // the body or shape at fault, if a world knows it; else 0
    char field[160]; // for example "raycast.filter.layers[0]"; may be empty
    char message[480];
} CollideError;

// For example "NOT_FOUND".
const char *collide_code_name(CollideCode code);

// Zero is the default for each. The strings are copied.
typedef struct CollideOptions {
    const char *address; // HOST:PORT, unix:PATH or local:; else $COLLIDE_SERVER, or 127.0.0.1:7420
    const char *token;
    const char *world;   // a name that readers can join; without one the world is private
    const char *copy_of; // a new world starts as the newest frame of this one
    bool read_only;
    bool take_over; // cut off the world's present writer, rather than fail with CONFLICT
    // Of silence while an answer is due, or of work on one request with "local:". 0 means 10, and
    // a negative number for ever.
    double timeout_seconds;
} CollideOptions;

typedef enum CollideStatus {
    COLLIDE_FAILED,
    COLLIDE_READY,
    COLLIDE_PENDING, // call again when what CollideWait describes has happened
} CollideStatus;

// The arguments for poll(2). Ask anew before each wait: the descriptor changes with the connection.
typedef struct CollideWait {
    int descriptor; // -1 while there is no connection, and with "local:"
    short events;
    int timeout_ms; // -1 for none
} CollideWait;

typedef struct CollideClient CollideClient;

// Connects and opens the world. `options` may be NULL.
CollideClient *collide_connect(const CollideOptions *options, CollideError *error);

// The same without waiting, except to look up a host's name. Requests may be sent at once.
CollideClient *collide_connect_begin(const CollideOptions *options, CollideError *error);

// Accepts NULL.
void collide_disconnect(CollideClient *client);

// Sends a request and waits for its response, which lasts until the next one is asked for. A failed
// command is not a failed call: see collide_check. No other response may be due.
const CollideResponse *collide_call(CollideClient *client, const CollideRequest *request,
                                    CollideError *error);

// Never waits. Any number of requests may be sent ahead of their responses.
bool collide_send(CollideClient *client, const CollideRequest *request, CollideError *error);

// Waits for the oldest response that is due, which lasts until the next one is asked for. After
// UNREACHABLE or LOST the client can only be disconnected: it never sends anything twice.
const CollideResponse *collide_receive(CollideClient *client, CollideError *error);

// The same without waiting.
CollideStatus collide_try_receive(CollideClient *client, const CollideResponse **response,
                                  CollideError *error);

CollideWait collide_client_wait(const CollideClient *client);

// False, with the command's error, if it failed.
bool collide_check(const CollideResult *result, CollideError *error);

// Reads a scene file, in JSON or binary. With `read_files`, a bytes field may be "@sprite.png", a
// path relative to the scene: allow that only for a scene that you trust.
CollideRequest *collide_read_scene(const char *path, bool read_files, CollideError *error);
void collide_free_scene(CollideRequest *scene);

#ifdef __cplusplus
}
#endif
