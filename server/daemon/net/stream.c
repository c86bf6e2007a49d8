// The native protocol: binary messages, each after its length. Requests are run where they lie.
#include <string.h>

#include "codec/frame.h"
#include "net/channel.h"

static FrameStatus find_frame(const Channel *channel, FrameSpan *span) {
    Bytes input = byte_queue_bytes(&channel->input);
    return frame_find(input.data, input.size, channel_max_request(channel), span);
}

static size_t stream_wanted(const Channel *channel) {
    FrameSpan span;
    if (find_frame(channel, &span) != FRAME_PARTIAL) {
        return 0;
    }
    return span.prefix_size > 0 ? span.prefix_size + span.message_size
                                : byte_queue_size(&channel->input) + 1;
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

static bool check_frame(const Channel *channel, const uint8_t *frame, FrameSpan *span,
                        Error *error) {
    FrameStatus status = find_frame(channel, span);
    if (status == FRAME_TOO_LARGE) {
        return channel_too_large(channel, error);
    }
    if (status == FRAME_MALFORMED) {
        return error_set(error, ERROR_INVALID, "a request must begin with its length, as a varint");
    }
    return !is_http(frame, span->message_size) ||
           error_set(error, ERROR_INVALID, "this address does not take HTTP; see --http");
}

static void stream_step(Channel *channel, Work *work) {
    const uint8_t *frame = byte_queue_bytes(&channel->input).data;
    FrameSpan span;
    if (!check_frame(channel, frame, &span, &work->error)) {
        channel_dismiss(channel, DISMISS_BAD_FRAMING, &work->error);
        return;
    }
    channel->input.taken += span.prefix_size + span.message_size;
    channel_serve(channel, (Bytes){frame + span.prefix_size, span.message_size}, ENCODING_FRAMED,
                  work);
}

static bool stream_write_closing(Channel *channel, const Error *why) {
    return !why || service_refuse(why, ENCODING_FRAMED, &channel->output.buffer);
}

const Protocol stream_protocol = {
    .name = "stream",
    .is_session = true,
    .wanted = stream_wanted,
    .step = stream_step,
    .write_closing = stream_write_closing,
};
