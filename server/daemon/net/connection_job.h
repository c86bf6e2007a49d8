// A worker's side of a connection: it runs the requests that have arrived, or frees the session.
#pragma once

#include "net/connection.h"

// What a Connection's `job` starts as.
extern const Job connection_job;
