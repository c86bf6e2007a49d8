// Plays a recording into an engine of its own, which is then the world as it was.
#pragma once

#include "collide/engine.h"
#include "message/writer.h"
#include "recording/reader.h"

typedef struct RecordPlayer {
    RecordReader *reader;
    CollideEngine *engine;
    Buffer request;
    uint32_t history_frames; // unless 0, what the engine keeps, whatever the world did

    uint32_t next_block;
    uint32_t end_block;     // it stops before this one
    const RecordHead *head; // of the block in hand
    EntryCursor cursor;

    bool is_following;    // the engine has had every entry since a START or a KEY
    bool has_all_history; // of the world, which a KEY lacks for a while
    double first_time;    // of that START or KEY
} RecordPlayer;

// At the file's start. The engine may take as much memory as the reader's work. The player must
// not move. Call player_fini either way.
MUST_USE bool player_init(RecordPlayer *player, RecordReader *reader);
void player_fini(RecordPlayer *player);

// Goes to the latest block from which the one at `index` is reached with all frames since `time`.
void player_seek(RecordPlayer *player, uint32_t index, double time);

// Reads the next entry, and unless damage has made it lose the thread, applies it. False at the
// end, or on failure.
MUST_USE bool player_next(RecordPlayer *player, EntryView *entry);

// Whether the engine holds all that the shot which was just read depends on.
bool player_can_judge(const RecordPlayer *player, const EntryView *entry);

typedef enum Rejudged {
    REJUDGED_SAME,
    REJUDGED_DIFFERENT,
    REJUDGED_NOT, // its frames are missing, or it was refused for a limit or a deadline
} Rejudged;

// Asks that shot again, and compares the bytes of the answers; of two errors, the codes.
Rejudged player_judge(RecordPlayer *player, const EntryView *entry);

// Adds to the Request that is open. `fields` are those of the member `number` of Command.
void request_add_command(Writer *writer, uint32_t number, Bytes fields);

// Runs commands that must all succeed. Returns the last one's Result, in the work's results.
MUST_USE PbResult *player_ask(RecordPlayer *player, PbCommand **commands, size_t count);
