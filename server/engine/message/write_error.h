// An Error as the client gets it.
#pragma once

#include "message/protocol.h"

// It points into `error`.
PbError error_message(const Error *error);
