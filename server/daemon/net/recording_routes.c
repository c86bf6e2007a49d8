#include "net/recording_routes.h"

#include "codec/json.h"
#include "message/writer.h"
#include "net/parameters.h"
#include "recording/moments.h"
#include "recording/shots.h"
#include "recording/summary.h"

#define SHOTS_A_PAGE 10000

// Writes a response's body. Failure is sticky, in the reader's work.
typedef void BodyWriter(RecordReader *reader, const void *question, Writer *writer);

static bool respond_from_file(Transaction *transaction, BodyWriter *write, const void *question) {
    const char *path = transaction->channel->server->web.recording;
    Work *work = transaction->work;
    if (!path) {
        return error_set(&transaction->refusal, ERROR_NOT_FOUND,
                         "this server shows no recording; see collide replay --inspect");
    }
    Buffer *reply = &transaction->channel->output.buffer;
    Writer writer = {reply, work, .start = reply->size, .limit = NO_LIMIT};
    RecordReader reader;
    if (reader_init(&reader, path, work)) {
        write(&reader, question, &writer);
    }
    reader_fini(&reader);
    bool done = work_ok(work);
    if (!done) {
        reply->size = writer.start;
        error_set(&transaction->refusal, work->error.code, "the recording %s", work->error.message);
    }
    work_reset(work, 0);
    return done;
}

static bool append_text(void *writer, const char *text, size_t size) {
    writer_append(writer, text, size);
    return work_ok(((Writer *)writer)->work);
}

static bool append_json(Writer *writer, const ProtobufCMessage *message) {
    return json_write_message(message, JSON_STYLE_FULL, append_text, writer);
}

static void write_summary(RecordReader *reader, const void *question, Writer *writer) {
    (void)question;
    RecordSummary summary;
    if (summary_of_all(reader, &summary)) {
        append_json(writer, &summary.base);
    }
}

bool get_recording(Transaction *transaction) {
    return parameters_read(transaction->head->query, NULL, 0, &transaction->refusal) &&
           respond_from_file(transaction, write_summary, NULL);
}

typedef struct ShotPage {
    Writer *writer;
    uint32_t count;
    uint32_t next;
} ShotPage;

static bool add_to_page(void *context, const ListedShot *shot) {
    ShotPage *page = context;
    if (page->count == SHOTS_A_PAGE) {
        page->next = shot->number;
        return false;
    }
    ListedShot brief = *shot;
    brief.check_shot = NULL;
    brief.shot = NULL;
    brief.error = NULL;
    return (page->count++ == 0 || append_text(page->writer, ",", 1)) &&
           append_json(page->writer, &brief.base);
}

static void write_page(RecordReader *reader, const void *query, Writer *writer) {
    Error *error = &reader->work->error;
    ShotPage page = {.writer = writer};
    (void)(buffer_print(writer->buffer, error, "{\"shots\":[") &&
           shots_find(reader, query, add_to_page, &page) &&
           buffer_print(writer->buffer, error, "],\"next\":%u}", page.next));
}

bool get_recorded_shots(Transaction *transaction) {
    Error *refusal = &transaction->refusal;
    Parameter known[] = {{.name = "first"}, {.name = "shooter"}, {.name = "target"},
                         {.name = "from"},  {.name = "to"},      {.name = "tag"}};
    ShotQuery query = EVERY_SHOT;
    if (!parameters_read(transaction->head->query, known, COUNT_OF(known), refusal) ||
        !parameter_count(&known[0], &query.first, refusal) ||
        !parameter_count(&known[1], &query.shooter, refusal) ||
        !parameter_count(&known[2], &query.target, refusal) ||
        (known[3].is_given && !parameter_number(&known[3], &query.from, refusal)) ||
        (known[4].is_given && !parameter_number(&known[4], &query.to, refusal))) {
        return false;
    }
    query.tag = known[5].value[0] ? known[5].value : NULL;
    return respond_from_file(transaction, write_page, &query);
}

typedef struct SceneQuestion {
    bool is_shot;
    uint32_t shot;
    double time;
} SceneQuestion;

static void write_recorded_scene(RecordReader *reader, const void *context, Writer *writer) {
    const SceneQuestion *question = context;
    RecordPlayer player;
    EntryView entry;
    bool is_there = player_init(&player, reader) &&
                    (question->is_shot ? play_to_shot(&player, question->shot, &entry)
                                       : play_around(&player, question->time));
    const PbRequest *scene = is_there ? player_save(&player, question->is_shot) : NULL;
    if (scene) {
        writer_merge(writer, &scene->base);
    }
    if (scene && question->is_shot) {
        request_add_command(writer, COMMAND(CHECK_SHOT), entry.check_shot);
    }
    player_fini(&player);
}

bool get_recorded_scene(Transaction *transaction) {
    Error *refusal = &transaction->refusal;
    Parameter known[] = {{.name = "shot"}, {.name = "time"}};
    SceneQuestion question;
    if (!parameters_read(transaction->head->query, known, COUNT_OF(known), refusal) ||
        !parameter_count(&known[0], &question.shot, refusal) ||
        !parameter_number(&known[1], &question.time, refusal)) {
        return false;
    }
    if (known[0].is_given == known[1].is_given) {
        return error_set(refusal, ERROR_INVALID, "this route needs either `shot` or `time`");
    }
    question.is_shot = known[0].is_given;
    transaction->media_type = "application/x-protobuf";
    return respond_from_file(transaction, write_recorded_scene, &question);
}
