// A session over a WebSocket: a Request a message, binary or JSON text.
#pragma once

#include "net/transaction.h"

// Answers the transaction: with a refusal, or by making its conversation a WebSocket.
void websocket_accept(Transaction *transaction, const char *only_world);
