// The laws of sequence.h, on seeded bytes. The fuzzer searches for more.
#include "sequence.h"
#include "support/random.h"
#include "support/test.h"

#define SEQUENCES 400

TEST(invented_commands_keep_the_laws) {
    SequenceCounts counts = {0};
    for (uint64_t seed = 0; seed < SEQUENCES; seed++) {
        Random random = {seed};
        uint64_t tape[384];
        for (size_t i = 0; i < COUNT_OF(tape); i++) {
            tape[i] = random_bits(&random);
        }
        sequence_play((Bytes){(uint8_t *)tape, sizeof tape}, &counts);
    }
    ck_assert_uint_gt(counts.succeeded, 20 * SEQUENCES);
    ck_assert_uint_gt(counts.failed, 5 * SEQUENCES);
    ck_assert_uint_gt(counts.timed_out, SEQUENCES / 2);
    ck_assert_uint_gt(counts.replayed, 10 * SEQUENCES);
}
