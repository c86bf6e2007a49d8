#include "net/guard.h"

#include <string.h>

#include "net/address.h"

#define BEARER "Bearer "

// Behind a proxy that ends TLS, the server's own origin is https.
static bool is_own_origin(const char *origin, const char *host) {
    const char *rest = strncmp(origin, "http", 4) == 0 ? origin + 4 + (origin[4] == 's') : "";
    return host && strncmp(rest, "://", 3) == 0 && strcasecmp(rest + 3, host) == 0;
}

// A page can have the browser send requests to a developer's machine. It either shows as another
// origin, or has pointed a name of its own at loopback, and then shows in the Host.
bool guard_origin(Transaction *transaction) {
    const WebPolicy *policy = &transaction->channel->server->web;
    const char *host = http_header(transaction->head, "Host");
    const char *origin = http_header(transaction->head, "Origin");
    if (host && policy->loopback_hosts_only && !host_is_loopback(host)) {
        return error_set(&transaction->refusal, ERROR_DENIED,
                         "the Host must be localhost, a name under it or a loopback address, "
                         "unless the server has a --token-file or --no-auth");
    }
    if (!origin || is_own_origin(origin, host)) {
        return true;
    }
    for (size_t i = 0; i < policy->origin_count; i++) {
        if (strcasecmp(origin, policy->origins[i]) == 0) {
            transaction->origin = policy->origins[i];
            return true;
        }
    }
    return error_set(&transaction->refusal, ERROR_DENIED,
                     "the request comes from a page of another origin, which --allow-origin does "
                     "not name");
}

bool guard_token(Transaction *transaction, Need need) {
    Channel *channel = transaction->channel;
    const char *header = http_header(transaction->head, "Authorization");
    const char *token = "";
    if (header && strncasecmp(header, BEARER, strlen(BEARER)) == 0) {
        token = header + strlen(BEARER);
        token += strspn(token, " ");
    }
    Rights *rights = &transaction->rights;
    *rights =
        service_rights(channel->server->service, (Bytes){(const uint8_t *)token, strlen(token)});
    channel->authenticated |= rights_are_proven(rights);
    Error cause = {0};
    if (rights_check(rights, need, transaction->world, &cause)) {
        return true;
    }
    if (!rights_are_proven(rights)) {
        transaction->status = 401;
        transaction->headers = "WWW-Authenticate: Bearer\r\n";
    }
    return error_set(&transaction->refusal, ERROR_DENIED, "%s",
                     token[0] ? cause.message
                              : "this needs a token, sent as \"Authorization: Bearer TOKEN\"");
}
