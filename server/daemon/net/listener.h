// A listening socket. For the event loop's thread only.
#pragma once

#include <sys/types.h>

#include "net/address.h"

typedef struct Listener {
    int socket;
    Address address; // with the real port, if 0 was asked for
    ino_t file;      // of a Unix socket
} Listener;

// Replaces a Unix socket's file if no server answers there any more.
MUST_USE bool listener_init(Listener *listener, const Address *address, Error *error);

// Removes a Unix socket's file, unless another server has put its own there.
void listener_fini(Listener *listener);

// A socket that does not block, and who is at its other end; or -1, with errno set.
int listener_accept(const Listener *listener, AddressText *peer);
