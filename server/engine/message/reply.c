#include "message/reply.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "codec/frame.h"
#include "codec/json.h"
#include "message/write_error.h"

#define JSON_END "]}"

// Room for a result that is an error without its texts, and for one with them.
#define BARE_ERROR_SIZE 14
#define BARE_JSON_ERROR_SIZE 128
#define FULL_ERROR_SIZE (sizeof(Error) + BARE_JSON_ERROR_SIZE)

// The room that the frame's prefix is given until the length is known.
static size_t prefix_room(Encoding encoding) {
    return encoding == ENCODING_FRAMED ? FRAME_MAX_PREFIX : 0;
}

static size_t end_size(Encoding encoding) {
    return encoding == ENCODING_JSON ? strlen(JSON_END) : 0;
}

// What it takes to end the Response if every result after this one is a bare error.
static size_t room_owed(const Reply *reply) {
    size_t each = reply->encoding == ENCODING_JSON ? BARE_JSON_ERROR_SIZE : BARE_ERROR_SIZE;
    return reply->owed * each + end_size(reply->encoding);
}

bool reply_init(Reply *reply, uint32_t id, size_t count, Encoding encoding, Limit limit,
                Buffer *buffer, Work *work) {
    char head[sizeof "{\"id\":4294967295,\"results\":["];
    size_t head_size;
    if (encoding == ENCODING_JSON) {
        head_size = (size_t)snprintf(head, sizeof head, "{\"id\":%u,\"results\":[", id);
    } else {
        PbResponse response = PB(RESPONSE);
        response.id = id;
        head_size = id ? protobuf_c_message_pack(&response.base, (uint8_t *)head) : 0;
    }
    size_t start = buffer->size + prefix_room(encoding);
    *reply = (Reply){
        .writer = {.buffer = buffer, .work = work, .start = start, .limit = limit},
        .encoding = encoding,
        .owed = count,
        .result_start = start + head_size,
    };
    reply->writer.spare = room_owed(reply) + FULL_ERROR_SIZE;
    if (!buffer_reserve(buffer, prefix_room(encoding) + head_size + reply->writer.spare,
                        &work->error)) {
        return false;
    }
    memcpy(buffer->data + start, head, head_size);
    buffer->size = reply->result_start;
    return true;
}

bool reply_move(Reply *reply, Buffer *buffer, Error *error) {
    Writer *writer = &reply->writer;
    size_t first = writer->start - prefix_room(reply->encoding);
    size_t size = reply->result_start - first;
    if (!buffer_reserve(buffer, size + writer->spare, error)) {
        return false;
    }
    memcpy(buffer->data + buffer->size, writer->buffer->data + first, size);
    writer->buffer->size = first;
    writer->buffer = buffer;
    writer->start = buffer->size + prefix_room(reply->encoding);
    buffer->size += size;
    reply->result_start = buffer->size;
    return true;
}

void reply_open_result(Reply *reply, uint32_t kind) {
    reply->writer.buffer->size = reply->result_start;
    if (reply->encoding != ENCODING_JSON) {
        reply->result = writer_open(&reply->writer, RESPONSE_RESULTS);
    }
    reply->kind = writer_open(&reply->writer, kind);
}

bool reply_close_result(Reply *reply) {
    Writer *writer = &reply->writer;
    writer_close(writer, reply->kind);
    if (reply->encoding != ENCODING_JSON) {
        writer_close(writer, reply->result);
        return work_ok(writer->work);
    }
    writer_turn_to_json(writer, reply->result_start, &collide__v1__result__descriptor);
    return work_ok(writer->work) && writer_fits(writer, end_size(reply->encoding));
}

static bool append_json(void *buffer, const char *text, size_t size) {
    Error ignored = {0};
    return buffer_append(buffer, text, size, &ignored);
}

// Unlike a writer, this heeds no deadline or limit. It may leave part of the message behind.
static bool append_message(const ProtobufCMessage *message, Encoding encoding, Buffer *buffer) {
    if (encoding == ENCODING_JSON) {
        return json_write_message(message, JSON_STYLE_FULL, append_json, buffer);
    }
    size_t size = protobuf_c_message_get_packed_size(message);
    uint8_t prefix[FRAME_MAX_PREFIX];
    size_t prefix_size = encoding == ENCODING_FRAMED ? frame_write_prefix(prefix, size) : 0;
    Error ignored = {0};
    if (!buffer_reserve(buffer, prefix_size + size, &ignored)) {
        return false;
    }
    memcpy(buffer->data + buffer->size, prefix, prefix_size);
    buffer->size += prefix_size;
    buffer->size += protobuf_c_message_pack(message, buffer->data + buffer->size);
    return true;
}

static bool append_error(Reply *reply, PbError *error) {
    PbResult result = PB_WITH(result, .result_case = RESULT(ERROR), .error = error);
    Buffer *buffer = reply->writer.buffer;
    buffer->size = reply->result_start;
    if (reply->encoding == ENCODING_JSON) {
        return append_message(&result.base, ENCODING_JSON, buffer);
    }
    // A Response of this result alone has the same bytes as its share of ours.
    PbResponse response = PB_WITH(response, .n_results = 1, .results = (PbResult *[]){&result});
    return append_message(&response.base, ENCODING_BINARY, buffer);
}

void reply_put_error(Reply *reply, const Error *error) {
    Writer *writer = &reply->writer;
    PbError full = error_message(error);
    Error ignored = {0};
    if (reply->result_start - writer->start <= writer->limit.most && append_error(reply, &full) &&
        buffer_reserve(writer->buffer, room_owed(reply), &ignored)) {
        return;
    }
    PbError bare = full;
    bare.message = bare.field = protocol_text("");
    bool had_room = append_error(reply, &bare);
    assert(had_room);
}

void reply_next(Reply *reply) {
    Buffer *buffer = reply->writer.buffer;
    reply->owed--;
    if (reply->encoding == ENCODING_JSON && reply->owed > 0) {
        buffer->data[buffer->size++] = ',';
    }
    reply->result_start = buffer->size;
    reply->writer.spare = room_owed(reply) + FULL_ERROR_SIZE;
}

void reply_finish(Reply *reply) {
    assert(reply->owed == 0);
    Buffer *buffer = reply->writer.buffer;
    if (reply->encoding == ENCODING_JSON) {
        memcpy(buffer->data + buffer->size, JSON_END, end_size(ENCODING_JSON));
        buffer->size += end_size(ENCODING_JSON);
    } else if (reply->encoding == ENCODING_FRAMED) {
        uint8_t *contents = buffer->data + reply->writer.start;
        size_t size = buffer->size - reply->writer.start;
        size_t unused = FRAME_MAX_PREFIX - frame_write_prefix(contents - FRAME_MAX_PREFIX, size);
        memmove(contents - unused, contents, size);
        buffer->size -= unused;
    }
}

void reply_abandon(Reply *reply) {
    reply->writer.buffer->size = reply->writer.start - prefix_room(reply->encoding);
}

bool reply_refuse(uint32_t id, const Error *error, Encoding encoding, Buffer *buffer) {
    PbError message = error_message(error);
    PbResponse response = PB_WITH(response, .id = id, .error = &message);
    size_t start = buffer->size;
    if (!append_message(&response.base, encoding, buffer)) {
        buffer->size = start;
        return false;
    }
    return true;
}
