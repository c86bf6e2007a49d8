// What Draw shares with the picture that is asked for outside any request.
#pragma once

#include "image/picture.h"
#include "service/command.h"

// Uses the call's seat, limits, overlays and work, and writes nothing.
MUST_USE bool draw_world(Call *call, const PbDraw *message, Picture *picture);
