// Takes a new player to the moment that somebody asks for. Each fails with NOT_FOUND, and says why,
// if the recording lacks it.
#pragma once

#include "recording/player.h"

// To the present in which that shot was judged, with the history that it could see.
MUST_USE bool play_to_shot(RecordPlayer *player, uint32_t number, EntryView *entry);

// To the frame of that time, or else the next, with the history that the world then had. The
// time may have been rounded.
MUST_USE bool play_to_time(RecordPlayer *player, double time);

// So that the history has some frames on both sides of that time, or those that are nearest to it.
MUST_USE bool play_around(RecordPlayer *player, double time);

// The scene of where it has come to: the history, and `with_present` the changes since.
MUST_USE PbRequest *player_save(RecordPlayer *player, bool with_present);
