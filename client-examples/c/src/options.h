// What CollideOptions mean, with their defaults. Each function accepts NULL.
#pragma once

#include "collide/client.h"

const char *options_address(const CollideOptions *options);

// Infinite for none.
double options_timeout_seconds(const CollideOptions *options);

// The command that opens such a session, to be given to message_free.
CollideOpen *options_new_open(const CollideOptions *options, CollideError *error);
