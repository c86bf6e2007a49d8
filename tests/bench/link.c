#include "link.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/list.h"
#include "base/simd.h"
#include "bench.h"
#include "codec/frame.h"
#include "race.h"
#include "service/service.h"

#define READ_BYTES ((size_t)16384)

struct Link {
    Work request; // the next one's memory, and every failure
    LIST_OF(Collide__V1__Command *) commands;
    Arena response;
    Buffer outgoing;
    Buffer incoming;
    size_t decoded; // of `incoming`

    int socket;
    pid_t server;

    Service *service; // instead of those two
    Session *session;
    Work work;
};

Link *link_new(const Server *server) {
    Link *link = allocate(1, sizeof *link);
    if (server) {
        link->socket = server_connect(server);
        link->server = server->process;
        return link;
    }
    Error *error = &link->request.error;
    link->service = service_new(&(ServiceOptions){.limits = DEFAULT_SERVER_LIMITS}, error);
    require(link->service, error);
    link->session = session_new(link->service, &(SessionOptions){.peer = "benchmark"}, error);
    require(link->session, error);
    link->work.simd = simd_is_present();
    return link;
}

void link_free(Link *link) {
    if (link->service) {
        session_free(link->session);
        work_fini(&link->work);
        service_free(link->service);
    } else {
        close(link->socket);
    }
    work_fini(&link->request);
    arena_fini(&link->response);
    buffer_fini(&link->outgoing);
    buffer_fini(&link->incoming);
    free(link);
}

int link_socket(const Link *link) {
    return link->socket;
}

void *link_take(Link *link, size_t count, size_t size) {
    void *taken = scratch_alloc(&link->request, count, size);
    require(taken, &link->request.error);
    return taken;
}

void *link_message(Link *link, const ProtobufCMessageDescriptor *type) {
    void *message = link_take(link, 1, type->sizeof_message);
    type->message_init(message);
    return message;
}

void *link_choose(Link *link, ProtobufCMessage *parent, const ProtobufCMessageDescriptor *type) {
    const ProtobufCFieldDescriptor *field = parent->descriptor->fields;
    while (field->descriptor != type) {
        field++;
    }
    void *message = link_message(link, type);
    memcpy((char *)parent + field->quantifier_offset, &field->id, sizeof field->id);
    memcpy((char *)parent + field->offset, &message, sizeof message);
    return message;
}

Collide__V1__Command *link_command(Link *link) {
    Collide__V1__Command *command = NEW(link, command);
    require(LIST_ADD_SCRATCH(&link->commands, &link->request, command), &link->request.error);
    return command;
}

Collide__V1__Vec2 *link_vec(Link *link, double x, double y) {
    Collide__V1__Vec2 *vec = NEW(link, vec2);
    vec->x = x;
    vec->y = y;
    return vec;
}

// Returns the message, without the length in front of it.
static Bytes append_request(Link *link) {
    Collide__V1__Request request = COLLIDE__V1__REQUEST__INIT;
    request.commands = link->commands.items;
    request.n_commands = link->commands.count;
    size_t size = collide__v1__request__get_packed_size(&request);

    Buffer *out = &link->outgoing;
    require(buffer_reserve(out, FRAME_MAX_PREFIX + size, &link->request.error),
            &link->request.error);
    out->size += frame_write_prefix(out->data + out->size, size);
    Bytes message = {out->data + out->size, size};
    out->size += collide__v1__request__pack(&request, out->data + out->size);

    memset(&link->commands, 0, sizeof link->commands);
    arena_reset(&link->request.scratch, SIZE_MAX);
    return message;
}

Bytes link_encode(Link *link) {
    append_request(link);
    return (Bytes){link->outgoing.data, link->outgoing.size};
}

void link_send(Link *link) {
    write_fully(link->socket, link->outgoing.data, link->outgoing.size);
    link->outgoing.size = 0;
}

// The message lasts until more is read.
static Bytes await_message(Link *link) {
    Buffer *in = &link->incoming;
    FrameSpan span = {0};
    while (in->size == 0 || frame_find(in->data + link->decoded, in->size - link->decoded, SIZE_MAX,
                                       &span) == FRAME_PARTIAL) {
        require(buffer_reserve(in, READ_BYTES, &link->request.error), &link->request.error);
        in->size += read_some(link->socket, in->data + in->size, in->capacity - in->size);
    }
    Bytes message = {in->data + link->decoded + span.prefix_size, span.message_size};
    link->decoded += span.prefix_size + span.message_size;
    if (link->decoded == in->size) {
        link->decoded = in->size = 0;
    }
    return message;
}

static void *take_for_response(void *context, size_t size) {
    Link *link = context;
    return arena_alloc(&link->response, size, &link->request.error);
}

static void leave_in_arena(void *context, void *block) {
    (void)context;
    (void)block;
}

const Collide__V1__Response *link_receive_response(Link *link) {
    Bytes message = await_message(link);
    arena_reset(&link->response, SIZE_MAX);
    ProtobufCAllocator allocator = {take_for_response, leave_in_arena, link};
    const Collide__V1__Response *response =
        collide__v1__response__unpack(&allocator, message.size, message.data);
    if (!response) {
        die("the server's reply is no Response");
    }
    return response;
}

BenchReply link_receive(Link *link) {
    const Collide__V1__Response *response = link_receive_response(link);
    const Collide__V1__Error *error = response->error;
    for (size_t i = 0; i < response->n_results && !error; i++) {
        if (response->results[i]->result_case == COLLIDE__V1__RESULT__RESULT_ERROR) {
            error = response->results[i]->error;
        }
    }
    if (error) {
        die("the server refused %s: %s", error->field, error->message);
    }
    return (BenchReply){.results = response->results, .count = response->n_results};
}

static BenchReply call_service(Link *link) {
    Bytes request = append_request(link);
    double start = lap_clock(0);
    Served served =
        session_serve(link->session, request, ENCODING_FRAMED, &link->incoming, &link->work);
    double seconds = lap_clock(0) - start;
    if (served.parked || served.must_close) {
        die("the service gave no reply");
    }
    link->outgoing.size = 0;
    BenchReply reply = link_receive(link);
    reply.seconds = seconds;
    return reply;
}

BenchReply link_call(Link *link) {
    if (link->service) {
        return call_service(link);
    }
    double start = lap_clock(link->server);
    link_encode(link);
    link_send(link);
    BenchReply reply = link_receive(link);
    reply.seconds = lap_clock(link->server) - start;
    return reply;
}
