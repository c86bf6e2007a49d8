#include "net/address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNIX_PREFIX "unix:"
#define DIGITS "0123456789"

typedef struct HostAndPort {
    char host[256];
    const char *port; // NULL if there is none
} HostAndPort;

static bool split_host(const char *text, HostAndPort *parts) {
    bool bracketed = text[0] == '[';
    const char *host = text + bracketed;
    size_t length = strcspn(host, bracketed ? "]" : ":");
    if (length == 0 || length >= sizeof parts->host || (bracketed && host[length] != ']')) {
        return false;
    }
    snprintf(parts->host, sizeof parts->host, "%.*s", (int)length, host);
    const char *rest = host + length + bracketed;
    parts->port = rest[0] == ':' ? rest + 1 : NULL;
    if (!parts->port) {
        return rest[0] == '\0';
    }
    size_t digits = strspn(parts->port, DIGITS);
    return digits > 0 && parts->port[digits] == '\0' &&
           strtoul(parts->port, NULL, 10) <= UINT16_MAX;
}

static bool parse_path(const char *path, Address *address, Error *error) {
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof address->local.sun_path) {
        return error_set(error, ERROR_INVALID, "a socket's path must have 1 to %zu bytes, not %zu",
                         sizeof address->local.sun_path - 1, length);
    }
    address->local.sun_family = AF_UNIX;
    memcpy(address->local.sun_path, path, length + 1);
    return true;
}

bool address_parse(const char *text, Address *address, Error *error) {
    memset(address, 0, sizeof *address);
    if (strncmp(text, UNIX_PREFIX, strlen(UNIX_PREFIX)) == 0) {
        return parse_path(text + strlen(UNIX_PREFIX), address, error);
    }
    HostAndPort parts;
    if (!split_host(text, &parts) || !parts.port) {
        return error_set(error, ERROR_INVALID, "'%s' is not HOST:PORT or unix:PATH", text);
    }
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int status = getaddrinfo(parts.host, parts.port, &hints, &found);
    if (status != 0) {
        return error_set(error, ERROR_INVALID, "cannot find the host '%s': %s", parts.host,
                         gai_strerror(status));
    }
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next) {
        chosen = chosen->ai_next;
    }
    memcpy(address, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

AddressText address_print(const Address *address) {
    AddressText out;
    char host[INET6_ADDRSTRLEN];
    if (address->any.sa_family == AF_INET) {
        inet_ntop(AF_INET, &address->ip4.sin_addr, host, sizeof host);
        snprintf(out.text, sizeof out.text, "%s:%d", host, ntohs(address->ip4.sin_port));
    } else if (address->any.sa_family == AF_INET6) {
        inet_ntop(AF_INET6, &address->ip6.sin6_addr, host, sizeof host);
        snprintf(out.text, sizeof out.text, "[%s]:%d", host, ntohs(address->ip6.sin6_port));
    } else {
        snprintf(out.text, sizeof out.text, UNIX_PREFIX "%s", address->local.sun_path);
    }
    return out;
}

bool address_is_loopback(const Address *address) {
    const struct in6_addr *ip6 = &address->ip6.sin6_addr;
    switch (address->any.sa_family) {
    case AF_INET:
        return ntohl(address->ip4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    case AF_INET6:
        return IN6_IS_ADDR_LOOPBACK(ip6) ||
               (IN6_IS_ADDR_V4MAPPED(ip6) && ip6->s6_addr[12] == IN_LOOPBACKNET);
    default:
        return true;
    }
}

// Browsers resolve every name under "localhost" to loopback themselves (RFC 6761), so no site can
// have one.
static bool is_localhost(const char *name) {
    const char *dot = strrchr(name, '.');
    return strcasecmp(dot ? dot + 1 : name, "localhost") == 0;
}

bool host_is_loopback(const char *host) {
    HostAndPort parts;
    Address address = {0};
    if (!split_host(host, &parts)) {
        return false;
    }
    if (inet_pton(AF_INET, parts.host, &address.ip4.sin_addr) == 1) {
        address.any.sa_family = AF_INET;
    } else if (inet_pton(AF_INET6, parts.host, &address.ip6.sin6_addr) == 1) {
        address.any.sa_family = AF_INET6;
    } else {
        return is_localhost(parts.host);
    }
    return address_is_loopback(&address);
}
