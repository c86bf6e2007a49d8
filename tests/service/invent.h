// Commands made from any bytes, by the protocol's descriptors.
//
// Ids, names and places come from so few that bodies meet and commands refer to each other. Most
// commands are valid, and a few hold the values that break geometry.
#pragma once

#include "base/buffer.h"
#include "message/protocol.h"

// Takes the next byte, or 0 once they have run out.
uint8_t invent_byte(Bytes *tape);

PbCommand *invent_command(Bytes *tape, Arena *arena);
