// A recording, through all that collide replay does with one.
//
// Checksums would stop nearly every change at the door. So unless the input begins as a recording
// does, it is a run of length-prefixed Heads and Entries, which are sealed into blocks here.
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "codec/frame.h"
#include "fuzz.h"
#include "recording/moments.h"
#include "recording/shots.h"
#include "recording/summary.h"

#define MEMORY_BYTES (64 * MIB)
#define FUEL_PER_POLL 4096

static bool take_piece(Bytes *input, Bytes *piece) {
    FrameSpan span;
    if (frame_find(input->data, input->size, input->size, &span) != FRAME_COMPLETE) {
        return false;
    }
    size_t size = span.prefix_size + (size_t)span.message_size;
    *piece = (Bytes){input->data + span.prefix_size, (size_t)span.message_size};
    *input = (Bytes){input->data + size, input->size - size};
    return true;
}

static void seal_blocks(Bytes input, Buffer *file) {
    static ZSTD_CCtx *zstd;
    zstd = zstd ? zstd : ZSTD_createCCtx();
    Work work = {0};
    Buffer packed = {0};
    for (Bytes fields, entries; take_piece(&input, &fields) && take_piece(&input, &entries);) {
        RecordHead *head = message_decode(&collide__v1__recording__head__descriptor, fields, &work);
        packed.size = 0;
        if (head && format_append_entries(&packed, entries, zstd, &work.error)) {
            head->size = (uint32_t)packed.size;
            head->entries_size = (uint32_t)entries.size;
            bool sealed = format_append_head(file, head, &work.error) &&
                          buffer_append(file, packed.data, packed.size, &work.error);
            assert(sealed);
        }
    }
    buffer_fini(&packed);
    work_fini(&work);
}

static bool count_shot(void *count, const ListedShot *shot) {
    assert(shot->check_shot && !shot->shot != !shot->error);
    ++*(uint32_t *)count;
    return true;
}

static void survey(RecordReader *reader) {
    RecordSummary summary;
    uint32_t listed = 0;
    if (summary_of_all(reader, &summary) && shots_find(reader, &EVERY_SHOT, count_shot, &listed)) {
        assert(listed <= summary.shots);
    }
}

static void verify(RecordPlayer *player) {
    for (EntryView entry; player_next(player, &entry);) {
        if (entry.number > 0) {
            player_judge(player, &entry);
        }
    }
}

// The last block says which moments to ask for.
static const RecordHead *last_head(const RecordPlayer *player) {
    return player->reader->blocks.items[player->reader->blocks.count - 1].head;
}

static void save_if(bool is_there, RecordPlayer *player, bool with_present) {
    bool is_saved = is_there && player_save(player, with_present);
    assert(is_saved == work_ok(player->reader->work));
}

static void go_to_shot(RecordPlayer *player) {
    save_if(play_to_shot(player, last_head(player)->shots_before, &(EntryView){0}), player, true);
}

static void go_to_time(RecordPlayer *player) {
    save_if(play_to_time(player, last_head(player)->first_time), player, false);
}

static void go_around(RecordPlayer *player) {
    save_if(play_around(player, last_head(player)->oldest_time), player, false);
}

static void spend_fuel(Work *work) {
    int64_t *left = work->task;
    if ((*left -= FUEL_PER_POLL) < 0) {
        error_set(&work->error, ERROR_TIMEOUT, "out of fuel");
    }
}

static void read_in_every_way(const char *path) {
    static const Scheduler scheduler = {.poll = spend_fuel};
    static void (*const plays[])(RecordPlayer *) = {verify, go_to_shot, go_to_time, go_around};
    int64_t fuel = FUZZ_FUEL;
    Work work = {.scheduler = &scheduler, .task = &fuel};
    Budget *budget = budget_new(NULL, (Limit){MEMORY_BYTES, "the fuzzer"}, &work.error);
    work.scratch.budget = work.results.budget = budget;
    RecordReader reader;
    if (reader_init(&reader, path, &work)) {
        survey(&reader);
        for (size_t i = 0; i < COUNT_OF(plays); i++) {
            error_clear(&work.error);
            fuel = FUZZ_FUEL;
            RecordPlayer player;
            if (player_init(&player, &reader)) {
                plays[i](&player);
            }
            player_fini(&player);
        }
    }
    reader_fini(&reader);
    work_fini(&work);
    assert(budget_used(budget) == 0);
    budget_release(budget);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes bytes = {data, size};
    Buffer sealed = {0};
    if (size < HEAD_PREFIX_BYTES || format_head_size(data) == 0) {
        seal_blocks(bytes, &sealed);
        bytes = (Bytes){sealed.data, sealed.size};
    }
    int file = memfd_create("recording", MFD_CLOEXEC);
    bool written = bytes.size == 0 || write(file, bytes.data, bytes.size) == (ssize_t)bytes.size;
    assert(file >= 0 && written);
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    read_in_every_way(path);
    close(file);
    buffer_fini(&sealed);
    return 0;
}
