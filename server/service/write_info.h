// What the server says about itself and its worlds. Each writes fields of the open message.
#pragma once

#include "service/state.h"

// An Info without its limits. A reader's describes the world as far as the reader sees it.
void write_info(Writer *writer, const Service *service, const Seat *seat, Occupancy occupancy,
                bool created);

// The rest of an Info.
void write_limits(Writer *writer, const Limits *limits);

void write_worlds(Writer *writer, Directory *directory);
