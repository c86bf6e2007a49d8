// Who may use HTTP. Each check records its refusal in the exchange.
#pragma once

#include "net/exchange.h"

// Refuses what a web page of another site sends through its visitor's browser.
MUST_USE bool guard_sender(Exchange *exchange);

// Finds what the request's token allows, which must be at least `needed`.
MUST_USE bool guard_token(Exchange *exchange, Access needed);
