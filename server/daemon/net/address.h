// Where a socket is: HOST:PORT, [IPV6]:PORT or unix:PATH.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/error.h"

typedef union Address {
    struct sockaddr any;
    struct sockaddr_in ip4;
    struct sockaddr_in6 ip6;
    struct sockaddr_un local;
} Address;

// The largest member's. Linux takes a length that is more than the family needs.
#define ADDRESS_SIZE sizeof(struct sockaddr_un)

typedef struct AddressText {
    char text[sizeof "unix:" + sizeof(struct sockaddr_un)];
} AddressText;

// Looks a host's name up, and prefers its IPv4 address.
MUST_USE bool address_parse(const char *text, Address *address, Error *error);

AddressText address_print(const Address *address);

// True if only this machine can reach it.
bool address_is_loopback(const Address *address);

// The same for an HTTP Host, which may have a port. Names are judged by their spelling and never
// looked up: whoever owns a name can point it at this machine.
bool host_is_loopback(const char *host);
