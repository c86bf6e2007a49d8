// One state machine on a non-blocking socket; the blocking calls only add poll(2) around it.
// With "local:", the engine turns the same output into the same input.
#include "client_internal.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "clock.h"
#include "codec/frame.h"
#include "dial.h"
#include "failure.h"
#include "local.h"
#include "message.h"
#include "options.h"
#include "response.h"

#define DEFAULT_AWAIT_SECONDS 5.0 // the protocol's
#define READ_BYTES ((size_t)64 << 10)
#define MAX_RESPONSE_BYTES ((size_t)INT_MAX) // protobuf's own limit

typedef enum ClientStage {
    STAGE_CLOSED,
    STAGE_DIALLING,
    STAGE_OPENING, // requests are held back: if the Open fails, they must not run in another world
    STAGE_OPEN,
} ClientStage;

struct CollideClient {
    char *address;
    double timeout_seconds;

    Dial dial;
    LocalEngine local; // instead, while it has an engine
    ClientStage stage;
    CollideError closed_by;
    double deadline;     // put off by every byte that moves
    double wait_seconds; // for which the server may hold the requests that are due
    size_t responses_due;

    Vector output;
    size_t written;
    size_t open_size; // of the Open at the front of `output`, if one is needed
    Vector input;
    size_t consumed;
    ScratchSlab request;
    ScratchSlab response;
    bool keeps_response;
};

static void renew_deadline(CollideClient *client) {
    client->deadline = now_seconds() + client->timeout_seconds + client->wait_seconds;
}

static void end_session(CollideClient *client) {
    dial_hang_up(&client->dial);
    local_end(&client->local);
}

void client_hang_up(CollideClient *client, const CollideError *error) {
    end_session(client);
    client->stage = STAGE_CLOSED;
    client->closed_by = *error;
}

static CollideStatus close_with(CollideClient *client, const CollideError *error) {
    client_hang_up(client, error);
    return COLLIDE_FAILED;
}

static CollideStatus lose(CollideClient *client, const char *cause, CollideError *error) {
    if (client->stage == STAGE_OPEN) {
        failure_set(error, COLLIDE_LOST, "lost the connection to %s: %s", client->address, cause);
    } else {
        failure_set(error, COLLIDE_UNREACHABLE, "cannot connect to %s: %s", client->address, cause);
    }
    return close_with(client, error);
}

static size_t writable_size(const CollideClient *client) {
    size_t end = client->stage == STAGE_OPEN ? client->output.size : client->open_size;
    return client->stage < STAGE_OPENING ? 0 : end - client->written;
}

static void consume_output(CollideClient *client, size_t size) {
    client->written += size;
    if (client->stage == STAGE_OPEN && client->written >= client->output.size / 2) {
        vector_erase(&client->output, 0, client->written);
        client->written = 0;
    }
}

static void write_some(CollideClient *client) {
    size_t size = writable_size(client);
    if (size == 0 || client->local.engine) {
        return;
    }
    const char *next = (char *)client->output.data + client->written;
    ssize_t count = send(client->dial.descriptor, next, size, MSG_NOSIGNAL);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) {
        return;
    }
    if (count < 0) {
        // Reading goes on, since a server says why before it hangs up.
        (void)shutdown(client->dial.descriptor, SHUT_WR);
    }
    consume_output(client, count < 0 ? size : (size_t)count);
    renew_deadline(client);
}

// The oldest request runs only now that its response is asked for.
static CollideStatus run_locally(CollideClient *client, CollideError *error) {
    const uint8_t *next = (uint8_t *)client->output.data + client->written;
    FrameSpan span;
    (void)frame_find(next, writable_size(client), SIZE_MAX, &span); // only whole ones are added
    if (!local_answer(&client->local, next + span.prefix_size, span.message_size,
                      now_seconds() + client->timeout_seconds, &client->input)) {
        return lose(client, "no memory for the response", error);
    }
    consume_output(client, span.prefix_size + span.message_size);
    return COLLIDE_READY;
}

// READY if any bytes came.
static CollideStatus read_some(CollideClient *client, CollideError *error) {
    Vector *input = &client->input;
    vector_erase(input, 0, client->consumed);
    client->consumed = 0;
    if (client->local.engine) {
        return run_locally(client, error);
    }
    void *room = vector_reserve(input, READ_BYTES);
    if (!room) {
        return lose(client, "no memory for the response", error);
    }
    ssize_t count = recv(client->dial.descriptor, room, input->capacity - input->size, 0);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) {
        return COLLIDE_PENDING;
    }
    if (count <= 0) {
        return lose(client, count == 0 ? "the server closed it" : strerror(errno), error);
    }
    input->size += (size_t)count;
    renew_deadline(client);
    return COLLIDE_READY;
}

static FrameStatus find_frame(const CollideClient *client, FrameSpan *span) {
    size_t size = client->input.size - client->consumed;
    const uint8_t *data = size > 0 ? (uint8_t *)client->input.data + client->consumed : NULL;
    return frame_find(data, size, MAX_RESPONSE_BYTES, span);
}

static CollideStatus read_response(CollideClient *client, const CollideResponse **response,
                                   CollideError *error) {
    write_some(client);
    FrameSpan span;
    FrameStatus frame;
    while ((frame = find_frame(client, &span)) == FRAME_PARTIAL) {
        CollideStatus status = read_some(client, error);
        if (status != COLLIDE_READY) {
            return status;
        }
    }
    *response = NULL;
    if (frame == FRAME_COMPLETE) {
        const uint8_t *data = (uint8_t *)client->input.data + client->consumed + span.prefix_size;
        client->consumed += span.prefix_size + span.message_size;
        if (!client->keeps_response) {
            slab_reset(&client->response);
        }
        client->keeps_response = false;
        *response = response_decode(data, span.message_size, &client->response);
    }
    return *response
               ? COLLIDE_READY
               : lose(client, "its answer could not be decoded; is that the binary port?", error);
}

const CollideInfo *client_check_opened(const CollideResponse *response, CollideError *error) {
    if (response->error) {
        failure_from_server(error, response->error);
        return NULL;
    }
    const CollideResult *last = NULL;
    for (size_t i = 0; i < response->n_results; i++) {
        if (!collide_check(last = response->results[i], error)) {
            return NULL;
        }
    }
    if (last && last->result_case == COLLIDE__V1__RESULT__RESULT_INFO && last->info->world) {
        return last->info;
    }
    failure_set(error, COLLIDE_UNREACHABLE, "the server did not answer the Open");
    return NULL;
}

void client_keep_response(CollideClient *client) {
    client->keeps_response = true;
}

// READY once the session is open.
static CollideStatus open_session(CollideClient *client, CollideError *error) {
    if (client->stage == STAGE_CLOSED) {
        *error = client->closed_by;
        return COLLIDE_FAILED;
    }
    if (client->stage == STAGE_DIALLING) {
        CollideStatus status =
            client->local.engine ? COLLIDE_READY : dial_continue(&client->dial, error);
        if (status != COLLIDE_READY) {
            return status == COLLIDE_FAILED ? close_with(client, error) : status;
        }
        client->stage = client->open_size > 0 ? STAGE_OPENING : STAGE_OPEN;
    }
    if (client->stage == STAGE_OPENING) {
        const CollideResponse *response;
        CollideStatus status = read_response(client, &response, error);
        if (status != COLLIDE_READY) {
            return status;
        }
        if (!client_check_opened(response, error)) {
            return close_with(client, error);
        }
        client->stage = STAGE_OPEN;
    }
    return COLLIDE_READY;
}

static CollideStatus check_deadline(CollideClient *client, CollideStatus status,
                                    CollideError *error) {
    bool late = status == COLLIDE_PENDING && now_seconds() >= client->deadline;
    return late ? lose(client, "timed out", error) : status;
}

CollideStatus collide_try_receive(CollideClient *client, const CollideResponse **response,
                                  CollideError *error) {
    *response = NULL;
    if (client->responses_due == 0 && client->stage != STAGE_CLOSED) {
        failure_set(error, COLLIDE_INVALID, "no response is due: send a request first");
        return COLLIDE_FAILED;
    }
    const CollideResponse *received = NULL;
    CollideStatus status = open_session(client, error);
    if (status == COLLIDE_READY) {
        status = read_response(client, &received, error);
    }
    if (status != COLLIDE_READY) {
        return check_deadline(client, status, error);
    }
    client->responses_due--;
    if (received->error) {
        failure_from_server(error, received->error);
        return COLLIDE_FAILED;
    }
    *response = received;
    return COLLIDE_READY;
}

CollideWait collide_client_wait(const CollideClient *client) {
    bool writing = client->stage == STAGE_DIALLING || writable_size(client) > 0;
    CollideWait wait = {client->dial.descriptor, (short)(POLLIN | (writing ? POLLOUT : 0)), -1};
    if (client->responses_due == 0 && client->stage == STAGE_OPEN) {
        return wait;
    }
    FrameSpan span;
    if (client->stage == STAGE_CLOSED || client->local.engine ||
        find_frame(client, &span) != FRAME_PARTIAL) {
        wait.timeout_ms = 0;
    } else if (isfinite(client->deadline)) {
        double left_ms = ceil(1e3 * (client->deadline - now_seconds()));
        wait.timeout_ms = (int)fmin(fmax(left_ms, 0), INT_MAX);
    }
    return wait;
}

void client_block(const CollideClient *client) {
    CollideWait wait = collide_client_wait(client);
    if (wait.timeout_ms != 0) {
        // However it ends, the caller tries again.
        (void)poll(&(struct pollfd){.fd = wait.descriptor, .events = wait.events}, 1,
                   wait.timeout_ms);
    }
}

const CollideResponse *collide_receive(CollideClient *client, CollideError *error) {
    const CollideResponse *response;
    do {
        if (client->responses_due > 0) {
            client_block(client);
        }
    } while (collide_try_receive(client, &response, error) == COLLIDE_PENDING);
    return response;
}

// For a request that has just been added to the output, if there was the memory.
static bool start_sending(CollideClient *client, bool added, double wait_seconds,
                          CollideError *error) {
    if (client->stage == STAGE_CLOSED) {
        client->output.size = 0;
        *error = client->closed_by;
        return false;
    }
    if (!added) {
        return failure_of_memory(error);
    }
    if (client->responses_due++ == 0) {
        client->wait_seconds = 0;
        renew_deadline(client);
    }
    client->wait_seconds += wait_seconds;
    client->deadline += wait_seconds;
    write_some(client);
    return true;
}

double command_wait_seconds(const CollideCommand *command) {
    if (command->command_case != KIND(AWAIT_FRAME)) {
        return 0;
    }
    double given = command->await_frame->timeout_seconds;
    return given > 0 ? given : DEFAULT_AWAIT_SECONDS;
}

bool client_send_packed(CollideClient *client, const void *request, size_t size,
                        double wait_seconds, CollideError *error) {
    return start_sending(client, message_append_packed(&client->output, request, size),
                         wait_seconds, error);
}

bool collide_send(CollideClient *client, const CollideRequest *request, CollideError *error) {
    slab_reset(&client->request);
    ProtobufCAllocator allocator = slab_allocator(&client->request);
    const CollideRequest *adopted =
        message_adopt(&collide__v1__request__descriptor, request, &allocator, error);
    if (!adopted) {
        return false;
    }
    double wait_seconds = 0;
    for (size_t i = 0; i < adopted->n_commands; i++) {
        wait_seconds += command_wait_seconds(adopted->commands[i]);
    }
    return start_sending(client, message_append(&client->output, &adopted->base), wait_seconds,
                         error);
}

const CollideResponse *collide_call(CollideClient *client, const CollideRequest *request,
                                    CollideError *error) {
    if (client->responses_due > 0 && client->stage != STAGE_CLOSED) {
        failure_set(error, COLLIDE_INVALID, "receive the responses to earlier requests first");
        return NULL;
    }
    return collide_send(client, request, error) ? collide_receive(client, error) : NULL;
}

bool client_is_local(const CollideClient *client) {
    return strcmp(client->address, LOCAL_ADDRESS) == 0;
}

bool client_is_alive(const CollideClient *client) {
    if (client->stage != STAGE_OPEN || client->local.engine) {
        return client->stage != STAGE_CLOSED;
    }
    // An idle connection has something to read only when it is ending.
    struct pollfd watched = {.fd = client->dial.descriptor, .events = POLLIN};
    return client->input.size == client->consumed && poll(&watched, 1, 0) <= 0;
}

bool client_redial(CollideClient *client, CollideError *error) {
    end_session(client);
    client->stage = STAGE_DIALLING;
    client->responses_due = 0;
    client->output.size = client->written = 0;
    client->input.size = client->consumed = 0;
    bool is_local = client_is_local(client);
    if (!(is_local ? local_begin(&client->local, error) : dial_begin(&client->dial, error))) {
        close_with(client, error);
        return false;
    }
    renew_deadline(client);
    return true;
}

static bool queue_open(CollideClient *client, const CollideOptions *options, CollideError *error) {
    CollideCommand command = COLLIDE__V1__COMMAND__INIT;
    command.command_case = KIND(OPEN);
    if (!(command.open = options_new_open(options, error))) {
        return false;
    }
    CollideRequest request = COLLIDE__V1__REQUEST__INIT;
    request.n_commands = 1;
    request.commands = (CollideCommand *[]){&command};
    bool needed = collide__v1__open__get_packed_size(command.open) > 0;
    bool queued = !needed || message_append(&client->output, &request.base);
    message_free(command.open);
    client->open_size = client->output.size;
    return queued || failure_of_memory(error);
}

CollideClient *client_new(const CollideOptions *options, CollideError *error) {
    CollideClient *client = calloc(1, sizeof *client);
    if (!client || !(client->address = strdup(options_address(options)))) {
        free(client);
        failure_of_memory(error);
        return NULL;
    }
    client->dial = (Dial){.address = client->address, .descriptor = -1};
    client->timeout_seconds = options_timeout_seconds(options);
    return client;
}

CollideClient *collide_connect_begin(const CollideOptions *options, CollideError *error) {
    CollideClient *client = client_new(options, error);
    if (client && !(client_redial(client, error) && queue_open(client, options, error))) {
        collide_disconnect(client);
        return NULL;
    }
    return client;
}

CollideClient *collide_connect(const CollideOptions *options, CollideError *error) {
    CollideClient *client = collide_connect_begin(options, error);
    CollideStatus status = client ? COLLIDE_PENDING : COLLIDE_FAILED;
    while (status == COLLIDE_PENDING) {
        client_block(client);
        status = check_deadline(client, open_session(client, error), error);
    }
    if (status == COLLIDE_FAILED) {
        collide_disconnect(client);
        return NULL;
    }
    return client;
}

void collide_disconnect(CollideClient *client) {
    if (!client) {
        return;
    }
    end_session(client);
    vector_fini(&client->output);
    vector_fini(&client->input);
    slab_fini(&client->request);
    slab_fini(&client->response);
    free(client->address);
    free(client);
}
