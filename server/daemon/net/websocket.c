// wslay checks and unmasks the frames, and answers pings and closes. It is fed one whole frame at a
// time, so that the rest stays in the channel's input, where the limits on reading ahead can
// see it. Replies get their header here, which saves two copies.
#include "net/websocket.h"

#include <nettle/sha1.h>
#include <string.h>
#include <wslay/wslay.h>

#include "codec/base64.h"
#include "telemetry/log.h"

// From RFC 6455.
#define KEY_LENGTH 24
#define KEY_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
#define FINAL_FRAME 0x80
#define CONTROL_FRAME 0x08
#define MASKED 0x80
#define MASK_BYTES 4
#define LENGTH_IN_2_BYTES 126
#define LENGTH_IN_8_BYTES 127

typedef struct WebSocket {
    Channel *channel;
    wslay_event_context_ptr frames;
    Encoding encoding; // of the latest message
    Bytes frame;       // what wslay has yet to take of it
    bool is_control;   // such a frame may come between those of a message
    bool has_message;
    Error error;
} WebSocket;

// The size of the frame at the start of the input, as far as that tells; 0 if it is too large.
static size_t websocket_wanted(const Channel *channel) {
    Bytes input = byte_queue_bytes(&channel->input);
    if (input.size < 2) {
        return 2;
    }
    uint64_t length = input.data[1] & ~MASKED;
    size_t header = length == LENGTH_IN_8_BYTES ? 10 : length == LENGTH_IN_2_BYTES ? 4 : 2;
    if (input.size < header) {
        return header;
    }
    for (size_t i = 2; i < header; i++) {
        length = (i > 2 ? length << 8 : 0) | input.data[i];
    }
    size_t gathered = input.data[0] & CONTROL_FRAME ? 0 : channel->message.buffer.size;
    if (length > channel_max_request(channel) - gathered) {
        return 0;
    }
    return header + (input.data[1] & MASKED ? MASK_BYTES : 0) + length;
}

// A client that waits for a frame still gets its pongs, and may still close.
static bool websocket_has_control_frame(const Channel *channel) {
    return byte_queue_bytes(&channel->input).data[0] & CONTROL_FRAME;
}

static ssize_t feed(wslay_event_context_ptr frames, uint8_t *into, size_t room, int flags,
                    void *context) {
    (void)flags;
    Bytes *frame = &((WebSocket *)context)->frame;
    size_t size = MIN(room, frame->size);
    if (size == 0) {
        wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(into, frame->data, size);
    *frame = (Bytes){frame->data + size, frame->size - size};
    return (ssize_t)size;
}

static ssize_t emit(wslay_event_context_ptr frames, const uint8_t *data, size_t size, int flags,
                    void *context) {
    (void)frames, (void)flags;
    WebSocket *socket = context;
    return buffer_append(&socket->channel->output.buffer, data, size, &(Error){0}) ? (ssize_t)size
                                                                                   : -1;
}

static void on_frame(wslay_event_context_ptr frames,
                     const struct wslay_event_on_frame_recv_start_arg *frame, void *context) {
    (void)frames;
    WebSocket *socket = context;
    socket->is_control = wslay_is_ctrl_frame(frame->opcode);
    if (!socket->is_control && frame->opcode != WSLAY_CONTINUATION_FRAME) {
        socket->encoding = frame->opcode == WSLAY_TEXT_FRAME ? ENCODING_JSON : ENCODING_BINARY;
        socket->channel->mid_request = true;
    }
}

static void on_chunk(wslay_event_context_ptr frames,
                     const struct wslay_event_on_frame_recv_chunk_arg *chunk, void *context) {
    WebSocket *socket = context;
    if (!socket->is_control && !buffer_append(&socket->channel->message.buffer, chunk->data,
                                              chunk->data_length, &socket->error)) {
        wslay_event_shutdown_read(frames);
    }
}

static void on_message(wslay_event_context_ptr frames,
                       const struct wslay_event_on_msg_recv_arg *message, void *context) {
    (void)frames, (void)message;
    WebSocket *socket = context;
    socket->has_message = !socket->is_control;
}

static void websocket_step(Channel *channel, Work *work) {
    WebSocket *socket = channel->state;
    size_t size = websocket_wanted(channel);
    if (size == 0) {
        channel_too_large(channel, &socket->error);
        channel_dismiss(channel, DISMISS_BAD_FRAMING, &socket->error);
        return;
    }
    socket->frame = (Bytes){byte_queue_bytes(&channel->input).data, size};
    channel->input.taken += size;
    bool is_open = wslay_event_recv(socket->frames) == 0 && wslay_event_want_read(socket->frames);
    if (socket->error.code != ERROR_NONE) {
        channel_dismiss(channel, DISMISS_NO_MEMORY, &socket->error);
    } else if (!is_open || wslay_event_send(socket->frames) != 0) {
        // The client has closed, or has broken the protocol, and wslay has queued the answer.
        channel_end(channel, NULL);
    } else if (socket->has_message) {
        socket->has_message = channel->mid_request = false;
        channel_serve(channel, byte_queue_bytes(&channel->message), socket->encoding, work);
        byte_queue_clear(&channel->message);
    }
}

static bool websocket_wrap(Channel *channel, size_t start, ErrorCode refusal) {
    (void)refusal;
    const WebSocket *socket = channel->state;
    uint64_t length = channel->output.buffer.size - start;
    uint8_t opcode = socket->encoding == ENCODING_JSON ? WSLAY_TEXT_FRAME : WSLAY_BINARY_FRAME;
    uint8_t header[10] = {FINAL_FRAME | opcode, (uint8_t)length};
    size_t size = 2;
    if (length >= LENGTH_IN_2_BYTES) {
        bool is_short = length <= UINT16_MAX;
        header[1] = is_short ? LENGTH_IN_2_BYTES : LENGTH_IN_8_BYTES;
        for (int shift = is_short ? 8 : 56; shift >= 0; shift -= 8) {
            header[size++] = (uint8_t)(length >> shift);
        }
    }
    return byte_queue_insert(&channel->output, start, (Bytes){header, size}, &(Error){0});
}

static bool websocket_write_closing(Channel *channel, const Error *why) {
    const WebSocket *socket = channel->state;
    Buffer *output = &channel->output.buffer;
    size_t start = output->size;
    if (why && !(service_refuse(why, socket->encoding, output) &&
                 websocket_wrap(channel, start, why->code))) {
        return false;
    }
    uint16_t code = WSLAY_CODE_GOING_AWAY;
    if (why && why->code != ERROR_UNAVAILABLE) {
        bool is_too_large = why == &socket->error && why->code == ERROR_LIMIT;
        code = is_too_large ? WSLAY_CODE_MESSAGE_TOO_BIG : WSLAY_CODE_POLICY_VIOLATION;
    }
    // This does nothing if wslay has queued a close of its own.
    wslay_event_queue_close(socket->frames, code, NULL, 0);
    return wslay_event_send(socket->frames) == 0;
}

static void websocket_free(void *state) {
    WebSocket *socket = state;
    wslay_event_context_free(socket->frames);
    memory_free(socket);
}

static const Protocol websocket_protocol = {
    .name = "websocket",
    .is_session = true,
    .wanted = websocket_wanted,
    .step = websocket_step,
    .has_control_frame = websocket_has_control_frame,
    .wrap = websocket_wrap,
    .write_closing = websocket_write_closing,
    .free_state = websocket_free,
};

static WebSocket *websocket_new(Channel *channel, Error *error) {
    static const struct wslay_event_callbacks callbacks = {
        .recv_callback = feed,
        .send_callback = emit,
        .on_frame_recv_start_callback = on_frame,
        .on_frame_recv_chunk_callback = on_chunk,
        .on_msg_recv_callback = on_message,
    };
    WebSocket *socket = memory_new_zeroed(NULL, sizeof *socket, error);
    if (!socket) {
        return NULL;
    }
    if (wslay_event_context_server_init(&socket->frames, &callbacks, socket) != 0) {
        error_set(error, ERROR_UNAVAILABLE, "the server is out of memory");
        memory_free(socket);
        return NULL;
    }
    wslay_event_config_set_no_buffering(socket->frames, 1);
    wslay_event_config_set_max_recv_msg_length(socket->frames,
                                               UINT64_MAX); // checked before wslay sees it
    socket->channel = channel;
    socket->encoding = ENCODING_JSON;
    return socket;
}

// Appends the response that proves that the key was read: its SHA-1 with the suffix, in base 64.
static bool print_handshake(const char *key, Buffer *output, Error *error) {
    uint8_t digest[SHA1_DIGEST_SIZE];
    struct sha1_ctx hash;
    sha1_init(&hash);
    sha1_update(&hash, KEY_LENGTH, (const uint8_t *)key);
    sha1_update(&hash, strlen(KEY_SUFFIX), (const uint8_t *)KEY_SUFFIX);
    sha1_digest(&hash, sizeof digest, digest);
    char accept[(sizeof digest + 2) / 3 * 4];
    for (size_t i = 0; i < sizeof digest; i += 3) {
        base64_encode_group(digest + i, sizeof digest - i, accept + i / 3 * 4);
    }
    return buffer_print(output, error,
                        "HTTP/1.1 101 Switching Protocols\r\n"
                        "Upgrade: websocket\r\n"
                        "Connection: Upgrade\r\n"
                        "Sec-WebSocket-Accept: %.*s\r\n\r\n",
                        (int)sizeof accept, accept);
}

static bool check_handshake(Transaction *transaction, const char *key) {
    const HttpHead *head = transaction->head;
    if (strcmp(head->method, "GET") == 0 && head->upgrade && head->body_bytes == 0 &&
        http_header_is(head, "Upgrade", "websocket") &&
        http_header_is(head, "Sec-WebSocket-Version", "13") && key && strlen(key) == KEY_LENGTH) {
        return true;
    }
    transaction->headers = "Sec-WebSocket-Version: 13\r\n";
    return error_set(&transaction->refusal, ERROR_INVALID,
                     "this route takes a WebSocket handshake, of version 13");
}

bool websocket_accept(Transaction *transaction, const char *only_world) {
    Channel *channel = transaction->channel;
    Error *refusal = &transaction->refusal;
    const char *key = http_header(transaction->head, "Sec-WebSocket-Key");
    WebSocket *socket = check_handshake(transaction, key) ? websocket_new(channel, refusal) : NULL;
    if (!socket || !channel_begin_session(channel, only_world, &transaction->rights, refusal) ||
        !print_handshake(key, &channel->output.buffer, refusal)) {
        if (socket) {
            websocket_free(socket);
        }
        return false;
    }
    channel_reset(channel, &websocket_protocol, socket);
    channel->authenticated = session_is_authenticated(channel->session);
    channel->server->traffic.http_responses[101]++;
    LOG(LOG_INFO, "connected", LOG_TEXT("peer", channel->session_options.peer),
        LOG_TEXT("protocol", websocket_protocol.name));
    return true;
}
