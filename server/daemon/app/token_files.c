#include "app/token_files.h"

#include <sys/stat.h>

#include "telemetry/log.h"

static bool read_tokens(TokenList *tokens, const char *path, const char *flag, Error *error) {
    if (path && token_list_read(tokens, path, error) && token_list_has_world_token(tokens)) {
        error_set(error, ERROR_INVALID,
                  "%s holds a token for one world; a server needs only the one that signed it",
                  path);
    }
    return error->code == ERROR_NONE || error_within(error, "%s", flag);
}

bool server_tokens_init(ServerTokens *tokens, TokenFiles files, Error *error) {
    *tokens = (ServerTokens){0};
    if (!read_tokens(&tokens->write, files.write, "--token-file", error) ||
        !read_tokens(&tokens->read, files.read, "--read-token-file", error)) {
        return false;
    }
    for (size_t i = 0; i < tokens->read.count; i++) {
        if (token_list_has(&tokens->write, tokens->read.items[i])) {
            return error_set(error, ERROR_INVALID,
                             "--token-file and --read-token-file hold the same token");
        }
    }
    return true;
}

void server_tokens_fini(ServerTokens *tokens) {
    token_list_fini(&tokens->write);
    token_list_fini(&tokens->read);
}

// A pipe has been read to its end, and opening it again could wait for ever.
static bool check_readable_again(const char *path, Error *error) {
    struct stat status;
    return !path || stat(path, &status) != 0 || S_ISREG(status.st_mode) ||
           error_set(error, ERROR_INVALID, "cannot read %s again: it is not a regular file", path);
}

void token_files_reload(TokenFiles files, Service *service) {
    if (!files.write && !files.read) {
        LOG(LOG_INFO, "no token files to reload", LOG_TEXT("signal", "SIGHUP"));
        return;
    }
    ServerTokens tokens = {0};
    Error error = {0};
    if (check_readable_again(files.write, &error) && check_readable_again(files.read, &error) &&
        server_tokens_init(&tokens, files, &error)) {
        size_t removed = service_replace_tokens(service, &tokens);
        LOG(LOG_INFO, "tokens reloaded", LOG_NUMBER("write", tokens.write.count),
            LOG_NUMBER("read", tokens.read.count), LOG_NUMBER("removed", removed));
    } else {
        LOG(LOG_ERROR, "old tokens kept", LOG_TEXT("cause", error.message));
    }
    server_tokens_fini(&tokens);
}
