// The native protocol: binary messages, each after its length. Requests are run where they lie.
#include <string.h>

#include "codec/frame.h"
#include "net/conversation.h"

static FrameStatus find_frame(const Conversation *conversation, FrameSpan *span) {
    Bytes input = byte_queue_bytes(&conversation->input);
    return frame_find(input.data, input.size, conversation_max_request(conversation), span);
}

static size_t stream_wanted(const Conversation *conversation) {
    FrameSpan span;
    if (find_frame(conversation, &span) != FRAME_PARTIAL) {
        return 0;
    }
    return span.prefix_size > 0 ? span.prefix_size + span.message_size
                                : byte_queue_size(&conversation->input) + 1;
}

// Any web page can have a browser send HTTP here, with frames of its choosing in the body. Read as
// a frame, none of these beginnings is a Request.
static bool is_http(const uint8_t *frame, size_t size) {
    static const char *const beginnings[] = {"GET /", "HEAD /", "OPTIONS /", "POST /"};
    for (size_t i = 0; i < COUNT_OF(beginnings); i++) {
        size_t length = strlen(beginnings[i]);
        if (size >= length && memcmp(frame, beginnings[i], length) == 0) {
            return true;
        }
    }
    return false;
}

static bool check_frame(const Conversation *conversation, const uint8_t *frame, FrameSpan *span,
                        Error *error) {
    FrameStatus status = find_frame(conversation, span);
    if (status == FRAME_TOO_LARGE) {
        return conversation_too_large(conversation, error);
    }
    if (status == FRAME_MALFORMED) {
        return error_set(error, ERROR_INVALID, "a request must begin with its length, as a varint");
    }
    return !is_http(frame, span->message_size) ||
           error_set(error, ERROR_INVALID, "this address does not take HTTP; see --http");
}

static void stream_step(Conversation *conversation, Work *work) {
    const uint8_t *frame = byte_queue_bytes(&conversation->input).data;
    FrameSpan span;
    if (!check_frame(conversation, frame, &span, &work->error)) {
        conversation_dismiss(conversation, DISMISSAL_BAD_FRAMING, &work->error);
        return;
    }
    conversation->input.taken += span.prefix_size + span.message_size;
    conversation_serve(conversation, (Bytes){frame + span.prefix_size, span.message_size},
                       ENCODING_FRAMED, work);
}

static bool stream_say_goodbye(Conversation *conversation, const Error *why) {
    return !why || service_refuse(why, ENCODING_FRAMED, &conversation->output.buffer);
}

const Protocol stream_protocol = {
    .name = "stream",
    .is_session = true,
    .wanted = stream_wanted,
    .step = stream_step,
    .say_goodbye = stream_say_goodbye,
};
