// What the server says about itself and its worlds. Each writes fields of the open message.
#pragma once

#include "message/write_info.h"
#include "service/state.h"

// An Info without its limits. A reader's describes the world as far as the reader sees it.
void describe_world(Writer *writer, const Service *service, const Membership *member,
                    Occupancy occupancy, Standing standing);

// The rest of an Info.
void describe_limits(Writer *writer, const ServerLimits *limits);

void describe_worlds(Writer *writer, Directory *directory, const Rights *rights);
