// A session over a WebSocket: a Request a message, binary or JSON text.
#pragma once

#include "net/exchange.h"

// Answers the exchange: with a refusal, or by making its conversation a WebSocket.
void websocket_accept(Exchange *exchange, const char *only_world);
