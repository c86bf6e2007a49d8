#include "lease.h"

#include <string.h>

#include "client_internal.h"
#include "failure.h"

static CollideStatus ask(Lease *lease, CollideClient *client, LeaseStage stage, bool take_over,
                         CollideError *error) {
    CollideOpen open = *lease->open;
    open.read_only = open.read_only || stage == LEASE_CHECKING_WRITER;
    open.take_over = take_over;
    CollideCommand command = {.command_case = KIND(OPEN), .open = &open};
    CollideRequest request = {.n_commands = 1, .commands = (CollideCommand *[]){&command}};
    lease->stage = stage;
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

static CollideStatus take_hold(Lease *lease, const CollideInfo *info, CollideError *error) {
    // A reader that is back before its writer would see an empty world, where every query misses.
    if (lease->began && lease->open->read_only && info->world->frames == 0) {
        failure_set(error, COLLIDE_UNAVAILABLE, "the writer of \"%s\" has yet to record a frame",
                    lease->open->world);
        return COLLIDE_FAILED;
    }
    lease->stage = LEASE_HELD;
    lease->began = true;
    lease->open->take_over = false;
    lease->limits =
        (RequestLimits){limit_of(info, "max-request-bytes"), limit_of(info, "max-commands")};
    lease->time_recorded = info->world->newest_time;
    return COLLIDE_READY;
}

// The world's writer may be this one's last connection, whose end the server has not noticed. Then
// its newest frame is one of ours.
static bool check_writer_is_ours(Lease *lease, const CollideWorldInfo *world, CollideError *error) {
    if (world->frames == 0 || world->newest_time == lease->time_recorded ||
        world->newest_time == lease->time_sent) {
        return true;
    }
    failure_set(error, COLLIDE_CONFLICT, "another writer has taken over \"%s\"", world->name);
    lease->ended_by = *error;
    return false;
}

static CollideStatus take_answer(Lease *lease, CollideClient *client,
                                 const CollideResponse *response, CollideError *error) {
    CollideError refusal;
    if (!client_check_opened(response, &refusal)) {
        if (refusal.code == COLLIDE_CONFLICT && lease->began) {
            return ask(lease, client, LEASE_CHECKING_WRITER, false, error);
        }
        *error = refusal;
        return COLLIDE_FAILED;
    }
    const CollideInfo *info = response->results[0]->info;
    if (lease->stage == LEASE_OPENING) {
        return take_hold(lease, info, error);
    }
    return check_writer_is_ours(lease, info->world, error)
               ? ask(lease, client, LEASE_OPENING, true, error)
               : COLLIDE_FAILED;
}

CollideStatus lease_acquire(Lease *lease, CollideClient *client, CollideError *error) {
    CollideStatus status;
    const CollideResponse *response;
    if (lease->stage == LEASE_UNOPENED) {
        status = ask(lease, client, LEASE_OPENING, lease->open->take_over, error);
    } else if ((status = collide_try_receive(client, &response, error)) == COLLIDE_READY) {
        status = take_answer(lease, client, response, error);
    }
    if (status == COLLIDE_FAILED) {
        error->code = error->code == COLLIDE_LOST ? COLLIDE_UNREACHABLE : error->code;
        client_hang_up(client, error);
    }
    return status;
}

// Any other CONFLICT or NOT_FOUND names a field within its command, such as "set_poses.ids[1]".
bool lease_is_eviction(const CollideError *error) {
    return (error->code == COLLIDE_CONFLICT || error->code == COLLIDE_NOT_FOUND) &&
           !strchr(error->field, '.');
}
