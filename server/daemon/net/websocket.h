// A session over a WebSocket: a Request a message, binary or JSON text.
#pragma once

#include "net/transaction.h"

// Makes the channel a WebSocket, which frees the transaction; or fails with a refusal.
MUST_USE bool websocket_accept(Transaction *transaction, const char *only_world);
