// Which frame of which sprite each frame of an Aseprite sheet is.
//
// Slices count a sprite's frames, but a sheet may hold one tag, lack the empty frames, repeat them
// for each layer, or hold several sprites. Only the frames' names tell. By default they are
// "TITLE (LAYER) #TAG NUMBER.aseprite", where the number counts from the tag's start if there is
// one.
#pragma once

#include "import/slices.h"

typedef LIST_OF(FrameNumber) FrameNumbers;

// Its key in a hash, or its filename in an array.
const char *frame_name(Importer *importer, const DocNode *frame);

// One for each of `frames`. Warns where the file leaves a doubt.
MUST_USE bool frame_numbers_find(Importer *importer, const DocNode *frames, const DocNode *meta,
                                 const Slices *slices, FrameNumbers *numbers);
