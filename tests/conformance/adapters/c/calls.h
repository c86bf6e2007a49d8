#pragma once

#include <collide/world.h>

// Makes the calls that a game would for a command. Returns its ticket, or 0 if it has no answer.
CollideTicket call_for(CollideWorld *world, const CollideCommand *command);
