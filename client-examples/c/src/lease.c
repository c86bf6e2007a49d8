#include "lease.h"

#include <string.h>

#include "client_internal.h"
#include "failure.h"

static CollideStatus send_open(Lease *lease, CollideClient *client, bool drops_first,
                               CollideError *error) {
    CollideOpen open = *lease->open;
    open.copy_of = lease->wants_copy ? open.copy_of : NULL;
    CollideCommand *commands[] = {&(CollideCommand){.command_case = KIND(DROP)},
                                  &(CollideCommand){.command_case = KIND(OPEN), .open = &open}};
    CollideRequest request = {.n_commands = 1 + drops_first, .commands = commands + !drops_first};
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
    lease->is_complete = lease->resumed = finds_its_world(lease, info);
    // Clear would also take away what was copied; only a new world is a copy again.
    if (lease->wants_copy && !lease->resumed && !info->created && info->lease != 0) {
        return send_open(lease, client, true, error);
    }
    lease->stage = LEASE_HELD;
    lease->began = true;
    lease->is_blind = false;
    lease->limits =
        (RequestLimits){limit_of(info, "max-request-bytes"), limit_of(info, "max-commands")};
    lease->epoch = info->world->epoch;
    lease->revision = info->world->revision;
    lease->has_frame = info->world->frames > 0;
    lease->newest_time = info->world->newest_time;
    return COLLIDE_READY;
}

CollideStatus lease_acquire(Lease *lease, CollideClient *client, CollideError *error) {
    CollideStatus status;
    const CollideResponse *response;
    if (lease->stage == LEASE_UNOPENED) {
        status = send_open(lease, client, false, error);
    } else if ((status = collide_try_receive(client, &response, error)) == COLLIDE_READY) {
        status = take_answer(lease, client, response, error);
    }
    if (status == COLLIDE_FAILED) {
        error->code = error->code == COLLIDE_LOST ? COLLIDE_UNREACHABLE : error->code;
        client_hang_up(client, error);
    }
    return status;
}
