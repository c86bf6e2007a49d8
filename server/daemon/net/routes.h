// What each HTTP route does.
#pragma once

#include "net/transaction.h"

// Finds the route from the head alone, or records why the request is refused.
void route_resolve(Transaction *transaction);

// Runs a whole request, and appends the response's body to the output; or fails with a refusal.
// A route that upgrades the channel to another protocol thereby frees the transaction.
MUST_USE bool route_run(Transaction *transaction);
