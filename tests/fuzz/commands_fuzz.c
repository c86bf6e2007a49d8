// Sequences of well-formed commands, from two sessions.
#include "fuzz.h"
#include "sequence.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sequence_play((Bytes){data, size}, &(SequenceCounts){0});
    return 0;
}
