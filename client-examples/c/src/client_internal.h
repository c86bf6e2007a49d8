// What a world needs of its client, beyond the public calls.
#pragma once

#include "collide/client.h"

// Not yet connected.
CollideClient *client_new(const CollideOptions *options, CollideError *error);

// The options, as the command that opens the session.
const Collide__V1__Open *client_open_command(const CollideClient *client);

// Whether a request sent now could be answered, as far as can be known. No response may be due.
bool client_is_alive(const CollideClient *client);

// Forgets every request in hand, and starts a new session. The last response stays valid.
bool client_redial(CollideClient *client, CollideError *error);

// Sends a Request that is already packed.
bool client_send_packed(CollideClient *client, const void *request, size_t size,
                        CollideError *error);

// Waits until it is worth trying to receive.
void client_block(const CollideClient *client);
