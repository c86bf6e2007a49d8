#include "recording/player.h"

#include <string.h>

#include "message/limits.h"

// About what the engine does between two calls of `should_stop`.
#define ENGINE_POLL_COST 4096

static bool has_failed(void *work) {
    return !work_poll(work, ENGINE_POLL_COST);
}

bool player_init(RecordPlayer *player, RecordReader *reader) {
    Work *work = reader->work;
    // The server's limits may have been any.
#define GREATEST(field, name, value, meaning) {name, GREATEST_COUNT_LIMIT},
    uint64_t memory = budget_room(work->results.budget);
    CollideEngineLimit limits[] = {EACH_ENGINE_LIMIT(GREATEST){"max-world-bytes", memory},
                                   {"max-scratch-bytes", memory}};
    CollideEngineOptions options = {limits, COUNT_OF(limits), has_failed, .context = work};
    CollideEngineError error;
    *player = (RecordPlayer){
        .reader = reader,
        .engine = collide_engine_new(&options, &error),
        .request.budget = work->results.budget,
        .end_block = reader->blocks.count,
    };
    return player->engine || error_set(&work->error, ERROR_LIMIT, "%s", error.message);
}

void player_fini(RecordPlayer *player) {
    collide_engine_free(player->engine);
    buffer_fini(&player->request);
}

static Writer begin_request(RecordPlayer *player) {
    player->request.size = 0;
    return (Writer){&player->request, player->reader->work, .limit = NO_LIMIT};
}

void request_add_command(Writer *writer, uint32_t number, Bytes fields) {
    Nest command = writer_open(writer, REQUEST_COMMANDS);
    Nest kind = writer_open(writer, number);
    if (fields.size > 0) {
        writer_append(writer, fields.data, fields.size);
    }
    writer_close(writer, kind);
    writer_close(writer, command);
}

static void add_configure(Writer *writer, uint32_t history_frames) {
    PbConfigure configure = PB_WITH(configure, .history_frames = history_frames);
    PbCommand command =
        PB_WITH(command, .command_case = COMMAND(CONFIGURE), .configure = &configure);
    writer_put(writer, REQUEST_COMMANDS, &command.base);
}

// The Response, which lasts until the next. Empty on failure.
static Bytes send_request(RecordPlayer *player) {
    Work *work = player->reader->work;
    if (!work_ok(work)) {
        return (Bytes){0};
    }
    CollideEngineReply reply =
        collide_engine_call(player->engine, player->request.data, player->request.size);
    return work_ok(work) ? (Bytes){reply.data, reply.size} : (Bytes){0};
}

// Fails unless every command has succeeded.
static const PbResponse *run_request(RecordPlayer *player, const char *failure) {
    Work *work = player->reader->work;
    const PbResponse *response =
        message_decode(&collide__v1__response__descriptor, send_request(player), work);
    const PbError *error = response ? response->error : NULL;
    for (size_t i = 0; response && !error && i < response->n_results; i++) {
        error =
            response->results[i]->result_case == RESULT(ERROR) ? response->results[i]->error : NULL;
    }
    if (error) {
        error_set(&work->error, (ErrorCode)error->code, "%s: %s%s%s", failure, error->field,
                  error->field[0] ? ": " : "", error->message);
    }
    return work_ok(work) ? response : NULL;
}

static bool run_changes(RecordPlayer *player) {
    Work *work = player->reader->work;
    ArenaMark mark = arena_mark(&work->results);
    bool done = player->request.size == 0 || run_request(player, "cannot be played");
    arena_rewind(&work->results, mark);
    return done && work_ok(work);
}

static bool apply(RecordPlayer *player, const EntryView *entry) {
    Writer writer = begin_request(player);
    uint32_t own_frames = player->history_frames;
    if (entry->rolled_back) {
        request_add_command(&writer, COMMAND(ROLLBACK), (Bytes){0});
    }
    if (entry->history_frames > 0) {
        add_configure(&writer, own_frames > 0 ? own_frames : entry->history_frames);
    }
    if (entry->scene.size > 0) {
        writer_append(&writer, entry->scene.data, entry->scene.size);
    }
    if (entry->kept_frames > 0 && own_frames == 0) {
        add_configure(&writer, entry->kept_frames);
        add_configure(&writer, entry->history_frames);
    }
    if (entry->number == 0) {
        request_add_command(&writer, COMMAND(SAVEPOINT), (Bytes){0});
    }
    return run_changes(player);
}

// A KEY that is damaged is passed over, since the blocks before it lead to the same world.
static bool can_start_at(RecordReader *reader, uint32_t index, double time) {
    const RecordHead *head = reader->blocks.items[index].head;
    return head->kind == BLOCK(START) || (head->kind == BLOCK(KEY) && head->first_time <= time &&
                                          reader_open_block(reader, index, &(EntryCursor){0}));
}

void player_seek(RecordPlayer *player, uint32_t index, double time) {
    while (index > 0 && !can_start_at(player->reader, index, time)) {
        index--;
    }
    player->next_block = index;
    player->cursor = (EntryCursor){0};
    player->is_following = false;
}

// A KEY repeats the frame before it, so that counts as the end of each kind of block.
static bool comes_next(const IndexedBlock *block, const IndexedBlock *last) {
    const RecordHead *head = block->head;
    uint32_t repeated = head->kind == BLOCK(KEY);
    return block->start == last->end &&
           head->frames_before + repeated == last->head->frames_before + last->head->frames &&
           head->shots_before == last->head->shots_before + last->head->shots;
}

static bool start_afresh(RecordPlayer *player) {
    player->is_following = true;
    player->has_all_history = player->head->kind == BLOCK(START);
    player->first_time = player->head->first_time;
    Writer writer = begin_request(player);
    request_add_command(&writer, COMMAND(CLEAR), (Bytes){0});
    return run_changes(player);
}

// Leaves the cursor empty if the block has nothing to give.
static bool enter_next_block(RecordPlayer *player) {
    uint32_t index = player->next_block++;
    const IndexedBlock *block = &player->reader->blocks.items[index];
    const RecordHead *head = player->head = block->head;
    player->is_following = player->is_following && comes_next(block, block - 1);
    if (head->kind == BLOCK(KEY) && player->is_following) {
        return true;
    }
    if (!reader_open_block(player->reader, index, &player->cursor)) {
        player->is_following = false;
        return work_ok(player->reader->work);
    }
    player->has_all_history |= player->first_time <= head->oldest_time;
    return !head_builds_world(head) || start_afresh(player);
}

bool player_next(RecordPlayer *player, EntryView *entry) {
    while (!cursor_next(&player->cursor, entry)) {
        if (player->next_block >= player->end_block || !enter_next_block(player)) {
            return false;
        }
    }
    return !player->is_following || apply(player, entry);
}

bool player_can_judge(const RecordPlayer *player, const EntryView *entry) {
    if (!player->is_following || player->has_all_history) {
        return player->is_following;
    }
    Work *work = player->reader->work;
    ArenaMark mark = arena_mark(&work->results);
    const PbCheckShot *shot =
        message_decode(&collide__v1__check_shot__descriptor, entry->check_shot, work);
    const PbMoment *at = shot ? shot->at : NULL;
    bool is_held = !at || (at->time >= player->first_time &&
                           (!at->between || at->between->first >= player->first_time));
    arena_rewind(&work->results, mark);
    return is_held;
}

static uint64_t code_of(Bytes error) {
    return message_field(error, ERROR_CODE).varint;
}

Rejudged player_judge(RecordPlayer *player, const EntryView *entry) {
    uint64_t code = entry->was_refused ? code_of(entry->answer) : ERROR_NONE;
    if (code > ERROR_OUT_OF_HISTORY || !player_can_judge(player, entry)) {
        return REJUDGED_NOT;
    }
    Writer writer = begin_request(player);
    request_add_command(&writer, COMMAND(CHECK_SHOT), entry->check_shot);
    Bytes result = message_bytes_at(send_request(player), RESPONSE_RESULTS);
    Bytes answer = message_bytes_at(result, entry->was_refused ? RESULT(ERROR) : RESULT(SHOT));
    bool is_same = entry->was_refused ? code_of(answer) == code
                                      : answer.size == entry->answer.size && answer.size > 0 &&
                                            !memcmp(answer.data, entry->answer.data, answer.size);
    return is_same ? REJUDGED_SAME : REJUDGED_DIFFERENT;
}

PbResult *player_ask(RecordPlayer *player, PbCommand **commands, size_t count) {
    Writer writer = begin_request(player);
    PbRequest request = PB_WITH(request, .n_commands = count, .commands = commands);
    writer_merge(&writer, &request.base);
    const PbResponse *response = run_request(player, "cannot be answered");
    if (response && response->n_results != count) {
        error_set(&writer.work->error, ERROR_LIMIT, "out of memory");
    }
    return response && work_ok(writer.work) ? response->results[count - 1] : NULL;
}
