// What Draw shares with the picture that is asked for outside any request.
#pragma once

#include "command/command.h"
#include "image/picture.h"

// Uses the call's cache, limits, overlays and work, and writes nothing.
MUST_USE bool draw_world(Call *call, const PbDraw *message, Picture *picture);
