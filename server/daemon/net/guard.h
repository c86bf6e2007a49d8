// Who may use HTTP. Each check records its refusal in the transaction.
#pragma once

#include "net/transaction.h"

// Refuses what a web page of another site sends through its visitor's browser.
MUST_USE bool guard_origin(Transaction *transaction);

// Finds what the request's token allows, which must meet the need and reach the path's world.
MUST_USE bool guard_token(Transaction *transaction, Need need);
