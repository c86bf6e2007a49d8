// What a recording holds, and what it lacks.
#pragma once

#include "recording/reader.h"

typedef Collide__V1__Recording__Summary RecordSummary;
typedef Collide__V1__Recording__Gap RecordGap;
typedef Collide__V1__Recording__Tally VerdictTally;

// From the heads alone, and so at once. It has no verdicts, and knows of damage only within blocks
// that have been opened. What it points to is in the work's results.
MUST_USE bool summary_of_heads(RecordReader *reader, RecordSummary *summary);

// Reads every block.
MUST_USE bool summary_of_all(RecordReader *reader, RecordSummary *summary);
