#include "recording/moments.h"

#include <math.h>

#include "recording/times.h"

static const RecordHead *head_at(const RecordPlayer *player, uint32_t index) {
    return player->reader->blocks.items[index].head;
}

static bool adds_frames(const RecordHead *head) {
    return head->frames > 0 && head->kind != BLOCK(KEY);
}

bool play_to_shot(RecordPlayer *player, uint32_t number, EntryView *entry) {
    Error *error = &player->reader->work->error;
    uint32_t shots = 0;
    for (uint32_t i = 0; i < player->end_block; i++) {
        const RecordHead *head = head_at(player, i);
        shots = head->shots_before + head->shots;
        if (number > head->shots_before && number <= shots) {
            player_seek(player, i, head->oldest_time);
            player->end_block = i + 1;
            while (player_next(player, entry)) {
                if (entry->number == number) {
                    return player_can_judge(player, entry) ||
                           error_set(error, ERROR_NOT_FOUND,
                                     "has shot %u, but damage took the frames that it needs",
                                     number);
                }
            }
        }
    }
    return number >= 1 && number <= shots
               ? error_set(error, ERROR_NOT_FOUND, "has lost shot %u in a gap", number)
               : error_set(error, ERROR_NOT_FOUND, "has no shot %u; it has %u", number, shots);
}

static bool has_no_frame(const RecordPlayer *player) {
    return error_set(&player->reader->work->error, ERROR_NOT_FOUND, "has no frame to play");
}

bool play_to_time(RecordPlayer *player, double time) {
    Error *error = &player->reader->work->error;
    time = time_meant(player->reader, time);
    const RecordHead *first = NULL;
    const RecordHead *last = NULL;
    uint32_t index = 0;
    for (uint32_t i = 0; i < player->end_block; i++) {
        if (adds_frames(head_at(player, i))) {
            index = !last || last->last_time < time ? i : index;
            last = head_at(player, i);
            first = first ? first : last;
        }
    }
    if (!first) {
        return has_no_frame(player);
    }
    if (time > last->last_time || time < first->oldest_time) {
        return error_set(error, ERROR_NOT_FOUND, "runs from time %.17g to %.17g, so it lacks %.17g",
                         first->oldest_time, last->last_time, time);
    }
    player_seek(player, index, head_at(player, index)->oldest_time);
    EntryView entry = {0};
    while (!(entry.is_frame && entry.time >= time && player->is_following) &&
           player_next(player, &entry)) {
    }
    return (error->code == ERROR_NONE && entry.time >= time && player->is_following &&
            player->first_time <= time) ||
           error_set(error, ERROR_NOT_FOUND, "has lost time %.17g in a gap", time);
}

// Plays to the end that was set. If damage has stopped the engine short of the time, the nearest
// frames are those of the next whole block.
static bool play_out(RecordPlayer *player, double time) {
    double newest = -INFINITY;
    for (;; player->end_block++) {
        for (EntryView entry; player_next(player, &entry);) {
            newest = entry.is_frame && player->is_following ? entry.time : newest;
        }
        if (!work_ok(player->reader->work) || newest >= time || player->is_following ||
            player->end_block == player->reader->blocks.count) {
            return work_ok(player->reader->work) && (isfinite(newest) || has_no_frame(player));
        }
    }
}

bool play_around(RecordPlayer *player, double time) {
    // A ring of the blocks that add frames: two that end by that time, and two that end later.
    uint32_t found[4];
    uint32_t count = 0;
    uint32_t later = 0;
    for (uint32_t i = 0; i < player->end_block && later < 2; i++) {
        const RecordHead *head = head_at(player, i);
        if (head->kind == BLOCK(START) && count > 0 && head->first_time > time) {
            break;
        }
        if (adds_frames(head)) {
            found[count++ % COUNT_OF(found)] = i;
            later += head->last_time > time;
        }
    }
    if (count == 0) {
        return has_no_frame(player);
    }
    uint32_t first = found[count > COUNT_OF(found) ? count % COUNT_OF(found) : 0];
    for (uint32_t i = 0; i < MIN(count, COUNT_OF(found)); i++) {
        player->history_frames += head_at(player, found[i])->frames;
    }
    player_seek(player, first, head_at(player, first)->first_time);
    player->end_block = found[(count - 1) % COUNT_OF(found)] + 1;
    return play_out(player, time);
}

PbRequest *player_save(RecordPlayer *player, bool with_present) {
    PbSave save = PB_WITH(save, .history = true, .frame = !with_present);
    PbCommand command = PB_WITH(command, .command_case = COMMAND(SAVE), .save = &save);
    const PbResult *result = player_ask(player, (PbCommand *[]){&command}, 1);
    return result ? result->scene : NULL;
}
