// token: signs a token for one world. It needs no server.
#include <time.h>

#include "commands.h"
#include "target.h"
#include "token/world_token.h"

#define DEFAULT_SECONDS (24 * 60 * 60)

static Status print_token(const TokenList *tokens, const WorldClaims *claims) {
    if (tokens->count == 0) {
        return complain(STATUS_MISUSE, "token needs --token-file: the server's, to sign with");
    }
    if (token_list_has_world_token(tokens)) {
        return complain(STATUS_MISUSE,
                        "a token for one world cannot sign another: give the server's own");
    }
    SigningKey key;
    signing_key_init(&key, tokens->items[0]);
    puts(world_token_sign(claims, &key).text);
    return STATUS_DONE;
}

Status command_token(const Arguments *arguments) {
    if (!arguments->world) {
        return complain(STATUS_MISUSE, "token needs --world: the one that it is for");
    }
    // The clock counts whole seconds, and the one that has begun is not one of those asked for.
    int64_t expires =
        (int64_t)time(NULL) + 1 + (arguments->lifetime ? arguments->lifetime : DEFAULT_SECONDS);
    WorldClaims claims;
    Error error = {0};
    if (!world_claims_init(&claims, arguments->world, arguments->read_only, expires, &error)) {
        return complain(STATUS_MISUSE, "--world: %s", error.message);
    }
    TokenList tokens;
    Status status = target_read_tokens(&tokens, arguments);
    if (status == STATUS_DONE) {
        status = print_token(&tokens, &claims);
    }
    token_list_fini(&tokens);
    return status;
}
