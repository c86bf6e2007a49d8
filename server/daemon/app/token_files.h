// --token-file and --read-token-file, which are read at the start and at each SIGHUP.
#pragma once

#include "service/service.h"

// NULL for a flag that was not given.
typedef struct TokenFiles {
    const char *write;
    const char *read;
} TokenFiles;

// Call server_tokens_fini whether or not it fails.
MUST_USE bool server_tokens_init(ServerTokens *tokens, TokenFiles files, Error *error);
void server_tokens_fini(ServerTokens *tokens);

// Gives the service what both files now hold, or else leaves it as it is. Logs which, and why.
void token_files_reload(TokenFiles files, Service *service);
