// The server that a subcommand talks to: the user's, or one of its own for the length of the call.
#pragma once

#include <sys/types.h>

#include "arguments.h"
#include "token/token_list.h"

typedef struct Target {
    CollideOptions options; // points into the Target, which must not move
    TokenList tokens;       // it shows the first
    // Of a private server.
    pid_t process;
    FILE *log;
    char folder[96];
    char address[128];
    const char *const *flags; // further ones, which end with NULL; or NULL
} Target;

// What to talk to when there is no --server.
typedef enum TargetFallback {
    FALLBACK_USUAL,   // $COLLIDE_SERVER, or the default address
    FALLBACK_PRIVATE, // a server that is started now
    FALLBACK_LOCAL,   // the engine in this process; a private server if variables set its limits
} TargetFallback;

// Call target_fini afterwards, whatever the status.
Status target_init(Target *target, const Arguments *arguments, TargetFallback fallback);

// Those of --token-file or $COLLIDE_TOKEN_FILE, or none. Says what is wrong, if anything.
Status target_read_tokens(TokenList *tokens, const Arguments *arguments);

// Starts a private server with those further flags. Call target_fini afterwards.
Status target_start(Target *target, const char *const *flags);

// Whether a private server has.
bool target_has_ended(const Target *target);

// Once every connection is made, removes a private server's socket: then even a kill leaves
// nothing.
void target_seal(Target *target);

// Stops a private server. Returns `status`, or a failure if that server did not end well.
Status target_fini(Target *target, Status status);
