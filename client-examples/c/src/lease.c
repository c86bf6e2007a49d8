#include "lease.h"

#include <string.h>

#include "client_internal.h"
#include "failure.h"

// The most that a request takes beside its one command's message.
#define COMMAND_BYTES 16

static CollideStatus send_open(Lease *lease, CollideClient *client, bool drops_first,
                               CollideError *error) {
    CollideOpen open = *lease->open;
    open.copy_of = lease->wants_copy ? open.copy_of : NULL;
    CollideCommand opening = {.command_case = KIND(OPEN), .open = &open};
    // An expired token could not make it anew, and fails as a reader before anything is dropped.
    CollideOpen reading = {.world = open.world, .read_only = true};
    CollideCommand *afresh[] = {&(CollideCommand){.command_case = KIND(OPEN), .open = &reading},
                                &opening, &(CollideCommand){.command_case = KIND(DROP)}, &opening};
    CollideRequest request = {.n_commands = drops_first ? sizeof afresh / sizeof *afresh : 1,
                              .commands = drops_first ? afresh : (CollideCommand *[]){&opening}};
    lease->stage = LEASE_OPENING;
    return collide_send(client, &request, error) ? COLLIDE_PENDING : COLLIDE_FAILED;
}

static size_t limit_of(const CollideInfo *info, const char *name) {
    for (size_t i = 0; i < info->n_limits; i++) {
        if (strcmp(info->limits[i]->name, name) == 0) {
            return info->limits[i]->value;
        }
    }
    return SIZE_MAX;
}

bool lease_note_eviction(Lease *lease, const CollideResult *result) {
    bool evicted = result->result_case == COLLIDE__V1__RESULT__RESULT_ERROR &&
                   (result->error->reason == COLLIDE__V1__REASON__REASON_REPLACED ||
                    result->error->reason == COLLIDE__V1__REASON__REASON_DROPPED);
    if (evicted && !lease->open->read_only) {
        failure_from_server(&lease->ended_by, result->error);
    }
    return evicted;
}

static bool finds_its_world(const Lease *lease, const CollideInfo *info) {
    if (lease->open->read_only) {
        return lease->began && info->world->epoch == lease->epoch;
    }
    return info->resumed && lease->is_complete &&
           (!lease->is_blind || info->world->revision == lease->revision);
}

static CollideStatus hold(Lease *lease) {
    lease->stage = LEASE_HELD;
    lease->began = true;
    lease->is_blind = false;
    lease->doubts.size = 0;
    lease->step_revision = lease->resumed ? lease->step_revision : 0;
    return COLLIDE_READY;
}

static CollideStatus send_command(Lease *lease, CollideClient *client, LeaseStage stage,
                                  CollideCommand command, CollideError *error) {
    CollideRequest request = {.n_commands = 1, .commands = (CollideCommand *[]){&command}};
    lease->stage = stage;
    return collide_send(client, &request, error) ? COLLIDE_PENDING : COLLIDE_FAILED;
}

static CollideStatus fetch_doubts(Lease *lease, CollideClient *client, CollideError *error) {
    CollideGetBodies get = {.n_ids = lease->doubts.size / sizeof *get.ids,
                            .ids = lease->doubts.data,
                            .at = &(Collide__V1__Moment){.time = lease->step_time}};
    return send_command(lease, client, LEASE_FETCHING,
                        (CollideCommand){.command_case = KIND(GET_BODIES), .get_bodies = &get},
                        error);
}

// If the bodies cannot be fetched or put, the world is copied anew.
static CollideStatus go_on_restoring(Lease *lease, CollideClient *client,
                                     const CollideResponse *response, CollideError *error) {
    const CollideResult *result = response->n_results == 1 ? response->results[0] : NULL;
    if (result && result->result_case == COLLIDE__V1__RESULT__RESULT_BODIES) {
        CollidePutBodies put = COLLIDE__V1__PUT_BODIES__INIT;
        put.n_bodies = result->bodies->n_bodies;
        put.bodies = result->bodies->bodies;
        if (protobuf_c_message_get_packed_size(&put.base) + COMMAND_BYTES <= lease->limits.bytes) {
            return send_command(
                lease, client, LEASE_RESTORING,
                (CollideCommand){.command_case = KIND(PUT_BODIES), .put_bodies = &put}, error);
        }
    } else if (result && lease->stage == LEASE_RESTORING &&
               collide_check(result, &(CollideError){0})) {
        lease->is_complete = lease->resumed = true;
        lease->revision++;
        return hold(lease);
    }
    return send_open(lease, client, true, error);
}

static CollideStatus take_answer(Lease *lease, CollideClient *client,
                                 const CollideResponse *response, CollideError *error) {
    for (size_t i = 0; i < response->n_results; i++) {
        lease_note_eviction(lease, response->results[i]);
    }
    const CollideInfo *info = client_check_opened(response, error);
    if (!info) {
        return COLLIDE_FAILED;
    }
    CollideOpen *open = lease->open;
    // A reader that is back before its writer would see an empty world, where every query misses.
    if (lease->began && open->read_only && info->world->frames == 0) {
        failure_set(error, COLLIDE_UNAVAILABLE, "the writer of \"%s\" has yet to record a frame",
                    open->world);
        return COLLIDE_FAILED;
    }
    open->take_over = false;
    open->lease = info->lease;
    bool can_restore = info->resumed && lease->is_complete && lease->doubts.size > 0 &&
                       lease->step_revision != 0 && lease->step_revision == lease->revision;
    lease->is_complete = lease->resumed = finds_its_world(lease, info);
    lease->limits =
        (RequestLimits){limit_of(info, "max-request-bytes"), limit_of(info, "max-commands")};
    lease->epoch = info->world->epoch;
    lease->revision = lease->found_revision = info->world->revision;
    lease->has_frame = info->world->frames > 0;
    lease->newest_time = info->world->newest_time;
    // Clear would also take away what was copied; only a new world is a copy again.
    if (lease->wants_copy && !lease->resumed && !info->created && info->lease != 0) {
        return can_restore ? fetch_doubts(lease, client, error)
                           : send_open(lease, client, true, error);
    }
    return hold(lease);
}

CollideStatus lease_acquire(Lease *lease, CollideClient *client, CollideError *error) {
    CollideStatus status;
    const CollideResponse *response;
    if (lease->stage == LEASE_UNOPENED) {
        status = send_open(lease, client, false, error);
    } else if ((status = collide_try_receive(client, &response, error)) == COLLIDE_READY) {
        status = lease->stage == LEASE_OPENING ? take_answer(lease, client, response, error)
                                               : go_on_restoring(lease, client, response, error);
    }
    if (status == COLLIDE_FAILED) {
        error->code = error->code == COLLIDE_LOST ? COLLIDE_UNREACHABLE : error->code;
        client_hang_up(client, error);
    }
    return status;
}
