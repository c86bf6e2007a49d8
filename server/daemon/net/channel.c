#include "net/channel.h"

void channel_init(Channel *channel, ServerContext *server, const Protocol *protocol,
                  const SessionOptions *options) {
    ByteQueue empty = {.buffer.budget = options->budget};
    *channel = (Channel){
        .server = server,
        .protocol = protocol,
        .session_options = *options,
        .input = empty,
        .message = empty,
        .output = empty,
        .authenticated = service_rights(server->service, (Bytes){0}).access != ACCESS_NONE,
        .began_in_shutdown = server->stopping,
    };
}

void channel_fini(Channel *channel) {
    channel_end_session(channel);
    if (channel->state) {
        channel->protocol->free_state(channel->state);
    }
    byte_queue_fini(&channel->input);
    byte_queue_fini(&channel->message);
    byte_queue_fini(&channel->output);
}

size_t channel_wanted(const Channel *channel) {
    return channel->protocol->wanted ? channel->protocol->wanted(channel) : 1;
}

bool channel_is_ready(const Channel *channel) {
    const Protocol *protocol = channel->protocol;
    size_t size = byte_queue_size(&channel->input);
    if (channel->ended || size == 0) {
        return false;
    }
    if (channel->parked && !(protocol->has_control_frame && protocol->has_control_frame(channel))) {
        return false;
    }
    return size >= channel_wanted(channel);
}

bool channel_has_work(const Channel *channel) {
    return channel->parked || channel_is_ready(channel);
}

bool channel_is_on_probation(const Channel *channel) {
    return channel->session ? session_is_on_probation(channel->session)
                            : channel->session_options.on_probation;
}

bool channel_has_request(const Channel *channel) {
    return channel->mid_request || byte_queue_size(&channel->input) > 0;
}

void channel_resume(Channel *channel, Work *work) {
    Buffer *reply = &channel->output.buffer;
    size_t start = reply->size;
    Served served = channel->server->stopping ? session_interrupt(channel->session, reply, work)
                                              : session_resume(channel->session, reply, work);
    channel_finish_reply(channel, start, served);
}

void channel_end(Channel *channel, const Error *why) {
    // First, so that there is memory for the closing bytes even if the lack of it is the reason.
    byte_queue_fini(&channel->input);
    byte_queue_fini(&channel->message);
    size_t start = channel->output.buffer.size;
    if (!channel->protocol->write_closing(channel, why)) {
        channel->output.buffer.size = start;
    }
    channel->parked = false;
    channel->ended = true;
}

void channel_trim(Channel *channel) {
    byte_queue_trim(&channel->input);
    byte_queue_trim(&channel->message);
    byte_queue_trim(&channel->output);
}

void channel_reset(Channel *channel, const Protocol *protocol, void *state) {
    channel->protocol->free_state(channel->state);
    channel->protocol = protocol;
    channel->state = state;
    channel->mid_request = false;
    byte_queue_clear(&channel->message);
}

void channel_dismiss(Channel *channel, DismissReason reason, const Error *why) {
    traffic_note_dismissal(&channel->server->traffic, reason, channel->session_options.peer, why);
    channel_end(channel, why);
}

bool channel_begin_session(Channel *channel, const char *only_world, const Rights *rights,
                           Error *error) {
    SessionOptions options = channel->session_options;
    options.only_world = only_world;
    options.rights = rights;
    channel->session = session_new(channel->server->service, &options, error);
    return channel->session != NULL;
}

void channel_end_session(Channel *channel) {
    if (channel->session) {
        session_free(channel->session);
        channel->session = NULL;
    }
}

size_t channel_max_request(const Channel *channel) {
    size_t limit = channel->server->limits.engine.request_bytes.most;
    return channel->authenticated ? limit : MIN(limit, UNAUTHENTICATED_BYTES);
}

bool channel_too_large(const Channel *channel, Error *error) {
    size_t limit = channel_max_request(channel);
    if (limit < channel->server->limits.engine.request_bytes.most) {
        return error_set(error, ERROR_DENIED,
                         "a session may send %zu bytes before it shows its token: send the Open "
                         "in a request of its own",
                         limit);
    }
    return error_set(error, ERROR_LIMIT,
                     "the request is larger than --max-request-bytes allows (%zu)", limit);
}

void channel_serve(Channel *channel, Bytes request, Encoding encoding, Work *work) {
    Buffer *reply = &channel->output.buffer;
    size_t start = reply->size;
    Served served = session_serve(channel->session, request, encoding, reply, work);
    channel->authenticated = session_is_authenticated(channel->session);
    channel_finish_reply(channel, start, served);
}

void channel_finish_reply(Channel *channel, size_t start, Served served) {
    const Protocol *protocol = channel->protocol;
    if (channel->session && session_is_turned_away(channel->session)) {
        channel->output.buffer.size = start;
        channel_dismiss(channel, DISMISS_FULL, &channel->server->dismiss_errors[DISMISS_FULL]);
        return;
    }
    channel->parked = served.parked;
    channel->wait_seconds = served.wait_seconds;
    if (served.parked) {
        return;
    }
    if (served.must_close || (protocol->wrap && !protocol->wrap(channel, start, served.refusal))) {
        static const Error no_memory = {
            ERROR_LIMIT, .message = "there is no memory for the reply (see --max-memory-bytes)"};
        channel->output.buffer.size = start;
        channel_dismiss(channel, DISMISS_NO_MEMORY, &no_memory);
    }
}
