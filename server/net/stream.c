// The native protocol: binary messages, each after its length. Requests are run where they lie.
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

static void refuse_frame(Conversation *conversation, FrameStatus status) {
    Error error = {0};
    if (status == FRAME_TOO_LARGE) {
        conversation_too_large(conversation, &error);
    } else {
        error_set(&error, ERROR_INVALID, "a request must begin with its length, as a varint");
    }
    conversation_dismiss(conversation, DISMISSAL_BAD_FRAMING, &error);
}

static void stream_step(Conversation *conversation, Work *work) {
    FrameSpan span;
    FrameStatus status = find_frame(conversation, &span);
    if (status != FRAME_COMPLETE) {
        refuse_frame(conversation, status);
        return;
    }
    const uint8_t *frame = byte_queue_bytes(&conversation->input).data;
    conversation->input.taken += span.prefix_size + span.message_size;
    conversation_serve(conversation, (Bytes){frame + span.prefix_size, span.message_size},
                       ENCODING_FRAMED, work);
}

static bool stream_say_goodbye(Conversation *conversation, const Error *why) {
    return !why || service_refuse(why, ENCODING_FRAMED, &conversation->output.buffer);
}

const Protocol stream_protocol = {
    .name = "stream",
    .wanted = stream_wanted,
    .step = stream_step,
    .say_goodbye = stream_say_goodbye,
};
