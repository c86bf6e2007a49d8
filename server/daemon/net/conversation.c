#include "net/conversation.h"

void conversation_init(Conversation *conversation, Site *site, const Protocol *protocol,
                       const SessionOptions *options) {
    ByteQueue empty = {.buffer.budget = service_buffers_budget(site->service)};
    *conversation = (Conversation){
        .site = site,
        .protocol = protocol,
        .session_options = *options,
        .input = empty,
        .message = empty,
        .output = empty,
        .admitted = service_access(site->service, (Bytes){0}) != ACCESS_NONE,
        .late = site->stopping,
    };
}

void conversation_fini(Conversation *conversation) {
    conversation_end_session(conversation);
    if (conversation->state) {
        conversation->protocol->free_state(conversation->state);
    }
    byte_queue_fini(&conversation->input);
    byte_queue_fini(&conversation->message);
    byte_queue_fini(&conversation->output);
}

size_t conversation_wanted(const Conversation *conversation) {
    return conversation->protocol->wanted ? conversation->protocol->wanted(conversation) : 1;
}

bool conversation_is_ready(const Conversation *conversation) {
    const Protocol *protocol = conversation->protocol;
    size_t size = byte_queue_size(&conversation->input);
    if (conversation->over || size == 0) {
        return false;
    }
    if (conversation->parked && !(protocol->interjects && protocol->interjects(conversation))) {
        return false;
    }
    return size >= conversation_wanted(conversation);
}

bool conversation_is_owed(const Conversation *conversation) {
    return conversation->parked || conversation_is_ready(conversation);
}

bool conversation_has_request(const Conversation *conversation) {
    return conversation->mid_request || byte_queue_size(&conversation->input) > 0;
}

void conversation_step(Conversation *conversation, Work *work) {
    conversation->protocol->step(conversation, work);
}

void conversation_resume(Conversation *conversation, Work *work) {
    Buffer *reply = &conversation->output.buffer;
    size_t start = reply->size;
    Served served = conversation->site->stopping
                        ? session_interrupt(conversation->session, reply, work)
                        : session_resume(conversation->session, reply, work);
    conversation_settle(conversation, start, served);
}

void conversation_end(Conversation *conversation, const Error *why) {
    // First, so that there is memory for the goodbye even if the lack of it is the reason.
    byte_queue_fini(&conversation->input);
    byte_queue_fini(&conversation->message);
    size_t start = conversation->output.buffer.size;
    if (!conversation->protocol->say_goodbye(conversation, why)) {
        conversation->output.buffer.size = start;
    }
    conversation->parked = false;
    conversation->over = true;
}

void conversation_trim(Conversation *conversation) {
    byte_queue_trim(&conversation->input);
    byte_queue_trim(&conversation->message);
    byte_queue_trim(&conversation->output);
}

void conversation_dismiss(Conversation *conversation, Dismissal dismissal, const Error *why) {
    traffic_note_dismissal(&conversation->site->traffic, dismissal,
                           conversation->session_options.peer, why);
    conversation_end(conversation, why);
}

bool conversation_begin_session(Conversation *conversation, const char *only_world, Access access,
                                Error *error) {
    SessionOptions options = conversation->session_options;
    options.only_world = only_world;
    options.access = access;
    conversation->session = session_new(conversation->site->service, &options, error);
    return conversation->session != NULL;
}

void conversation_end_session(Conversation *conversation) {
    if (conversation->session) {
        session_free(conversation->session);
        conversation->session = NULL;
    }
}

size_t conversation_max_request(const Conversation *conversation) {
    size_t limit = conversation->site->limits.engine.request_bytes.most;
    return conversation->admitted ? limit : MIN(limit, STRANGER_BYTES);
}

bool conversation_too_large(const Conversation *conversation, Error *error) {
    size_t limit = conversation_max_request(conversation);
    if (limit < conversation->site->limits.engine.request_bytes.most) {
        return error_set(error, ERROR_DENIED,
                         "a session may send %zu bytes before it shows its token: send the Open "
                         "in a request of its own",
                         limit);
    }
    return error_set(error, ERROR_LIMIT,
                     "the request is larger than --max-request-bytes allows (%zu)", limit);
}

void conversation_serve(Conversation *conversation, Bytes request, Encoding encoding, Work *work) {
    Buffer *reply = &conversation->output.buffer;
    size_t start = reply->size;
    Served served = session_serve(conversation->session, request, encoding, reply, work);
    conversation->admitted = session_is_admitted(conversation->session);
    conversation_settle(conversation, start, served);
}

void conversation_settle(Conversation *conversation, size_t start, Served served) {
    const Protocol *protocol = conversation->protocol;
    conversation->parked = served.parked;
    conversation->wait_seconds = served.wait_seconds;
    if (served.parked) {
        return;
    }
    if (served.must_close ||
        (protocol->wrap && !protocol->wrap(conversation, start, served.refusal))) {
        static const Error no_memory = {
            ERROR_LIMIT, .message = "there is no memory for the reply (see --max-memory-bytes)"};
        conversation->output.buffer.size = start;
        conversation_dismiss(conversation, DISMISSAL_NO_MEMORY, &no_memory);
    }
}
