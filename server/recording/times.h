// Times that people give. They have mostly been read off a list, which rounds them.
#pragma once

#include "recording/reader.h"

// How far a time may be from another that was rounded to it: half of its last decimal place, of
// which there are taken to be at least four.
double time_rounding(double time);

// The time of the frame that was rounded to `time`, or if there is none, `time` itself.
double time_meant(RecordReader *reader, double time);
