#include "recording/shots.h"

#include <string.h>

#include "message/protocol.h"
#include "recording/times.h"

const char *shot_verdict(const EntryView *entry) {
    const ProtobufCEnumDescriptor *kind =
        entry->was_refused ? &collide__v1__code__descriptor : &collide__v1__verdict__descriptor;
    WireRecord field = message_field(entry->answer, entry->was_refused ? ERROR_CODE : SHOT_VERDICT);
    const ProtobufCEnumValue *value =
        protobuf_c_enum_descriptor_get_value(kind, (int)MIN(field.varint, INT32_MAX));
    return value ? strchr(value->name, '_') + 1 : "UNKNOWN";
}

static uint32_t shooter_of(const EntryView *entry) {
    uint64_t id = message_field(entry->check_shot, CHECK_SHOT_SHOOTER).varint;
    return (uint32_t)(id != 0 ? id : message_field(entry->check_shot, CHECK_SHOT_FROM_BODY).varint);
}

bool shot_decode(const EntryView *entry, ListedShot *shot, Work *work) {
    *shot = (ListedShot)RECORDING_PB(LISTED);
    shot->check_shot =
        message_decode(&collide__v1__check_shot__descriptor, entry->check_shot, work);
    if (entry->was_refused) {
        shot->error = message_decode(&collide__v1__error__descriptor, entry->answer, work);
    } else {
        shot->shot = message_decode(&collide__v1__shot__descriptor, entry->answer, work);
    }
    if (!shot->check_shot || !(shot->shot || shot->error)) {
        return false;
    }
    shot->number = entry->number;
    shot->time = entry->time;
    shot->before_first_frame = entry->before_first_frame;
    shot->shooter = shooter_of(entry);
    shot->target = shot->check_shot->target;
    if (shot->target == 0 && shot->shot && shot->shot->hit) {
        shot->target = shot->shot->hit->body;
    }
    shot->tag = shot->check_shot->tag;
    shot->verdict = protocol_text(shot_verdict(entry));
    return true;
}

static bool may_have_tag(const RecordHead *head, const char *tag) {
    uint32_t hash = format_hash_tag((Bytes){(const uint8_t *)tag, strlen(tag)});
    for (size_t i = 0; i < head->n_tags; i++) {
        if (head->tags[i] == hash) {
            return true;
        }
    }
    return false;
}

static bool block_may_match(const RecordHead *head, const ShotQuery *query) {
    return head->shots > 0 && head->shots_before + head->shots >= query->first &&
           head->last_time >= query->from && head->first_time <= query->to &&
           (!query->tag || may_have_tag(head, query->tag));
}

static bool entry_may_match(const EntryView *entry, const ShotQuery *query) {
    return entry->number >= MAX(query->first, 1) && entry->time >= query->from &&
           entry->time <= query->to && (query->shooter == 0 || shooter_of(entry) == query->shooter);
}

static bool shot_matches(const ListedShot *shot, const ShotQuery *query) {
    return (query->target == 0 || shot->target == query->target) &&
           (!query->tag || strcmp(shot->tag, query->tag) == 0);
}

bool shots_find(RecordReader *reader, const ShotQuery *query, ShotVisitor *visit, void *context) {
    Work *work = reader->work;
    ShotQuery wide = *query;
    wide.from -= time_rounding(query->from);
    wide.to += time_rounding(query->to);
    bool going = true;
    for (uint32_t i = 0; going && i < reader->blocks.count && work_poll(work, 1); i++) {
        EntryCursor cursor;
        if (!block_may_match(reader->blocks.items[i].head, &wide) ||
            !reader_open_block(reader, i, &cursor)) {
            continue;
        }
        for (EntryView entry; going && cursor_next(&cursor, &entry);) {
            ArenaMark mark = arena_mark(&work->results);
            ListedShot shot;
            if (entry_may_match(&entry, &wide) && shot_decode(&entry, &shot, work) &&
                shot_matches(&shot, query)) {
                going = visit(context, &shot);
            }
            arena_rewind(&work->results, mark);
        }
    }
    return work_ok(work);
}
