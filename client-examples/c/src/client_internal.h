// What a world needs of its client, beyond the public calls.
#pragma once

#include "collide/client.h"

#define KIND(NAME) COLLIDE__V1__COMMAND__COMMAND_##NAME

// The protocol numbers its queries from FindContacts on.
static inline bool command_is_query(Collide__V1__Command__CommandCase kind) {
    return kind >= KIND(FIND_CONTACTS);
}

// Not yet connected. It sends no Open.
CollideClient *client_new(const CollideOptions *options, CollideError *error);

// Of the response to a request that ends with an Open: an Info with a world, or NULL.
const CollideInfo *client_check_opened(const CollideResponse *response, CollideError *error);

// Until it redials, every call fails with this error.
void client_hang_up(CollideClient *client, const CollideError *error);

// How long the server may rightly hold the command.
double command_wait_seconds(const CollideCommand *command);

bool client_is_local(const CollideClient *client);

// Whether a request sent now could be answered, as far as can be known. No response may be due.
bool client_is_alive(const CollideClient *client);

// Forgets every request in hand, and starts a new session. The last response stays valid.
bool client_redial(CollideClient *client, CollideError *error);

// Sends a Request that is already packed, and that the server may hold for `wait_seconds`.
bool client_send_packed(CollideClient *client, const void *request, size_t size,
                        double wait_seconds, CollideError *error);

// The last response is to stay valid beside the next one.
void client_keep_response(CollideClient *client);

// Waits until it is worth trying to receive.
void client_block(const CollideClient *client);
