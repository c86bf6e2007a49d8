#include "tenure.h"

#include <string.h>

#include "client_internal.h"
#include "failure.h"

static CollideStatus ask(Tenure *tenure, CollideClient *client, TenureStage stage, bool take_over,
                         CollideError *error) {
    Collide__V1__Open open = *tenure->open;
    open.read_only = open.read_only || stage == TENURE_LOOKING;
    open.take_over = take_over;
    CollideCommand command = {.command_case = COLLIDE__V1__COMMAND__COMMAND_OPEN, .open = &open};
    CollideRequest request = {.n_commands = 1, .commands = (CollideCommand *[]){&command}};
    tenure->stage = stage;
    return collide_send(client, &request, error) ? COLLIDE_PENDING : COLLIDE_FAILED;
}

static size_t limit_of(const Collide__V1__Info *info, const char *name) {
    for (size_t i = 0; i < info->n_limits; i++) {
        if (strcmp(info->limits[i]->name, name) == 0) {
            return info->limits[i]->value;
        }
    }
    return SIZE_MAX;
}

static CollideStatus settle_in(Tenure *tenure, const Collide__V1__Info *info, CollideError *error) {
    // Until then the world is empty, and every query would miss.
    if (tenure->began && tenure->open->read_only && info->world->frames == 0) {
        failure_set(error, COLLIDE_UNAVAILABLE, "the writer of \"%s\" has yet to record a frame",
                    tenure->open->world);
        return COLLIDE_FAILED;
    }
    tenure->stage = TENURE_INSIDE;
    tenure->began = true;
    tenure->open->take_over = false;
    tenure->limits =
        (RequestLimits){limit_of(info, "max-request-bytes"), limit_of(info, "max-commands")};
    tenure->time_recorded = info->world->newest_time;
    return COLLIDE_READY;
}

// The world's writer may be this one's last connection, whose end the server has not noticed. Then
// its newest frame is one of ours.
static bool check_writer_is_ours(Tenure *tenure, const Collide__V1__WorldInfo *world,
                                 CollideError *error) {
    if (world->frames == 0 || world->newest_time == tenure->time_recorded ||
        world->newest_time == tenure->time_sent) {
        return true;
    }
    failure_set(error, COLLIDE_CONFLICT, "another writer has taken over \"%s\"", world->name);
    tenure->ended_by = *error;
    return false;
}

static CollideStatus take_answer(Tenure *tenure, CollideClient *client,
                                 const CollideResponse *response, CollideError *error) {
    CollideError refusal;
    if (!client_check_opened(response, &refusal)) {
        if (refusal.code == COLLIDE_CONFLICT && tenure->began) {
            return ask(tenure, client, TENURE_LOOKING, false, error);
        }
        *error = refusal;
        return COLLIDE_FAILED;
    }
    const Collide__V1__Info *info = response->results[0]->info;
    if (tenure->stage == TENURE_KNOCKING) {
        return settle_in(tenure, info, error);
    }
    return check_writer_is_ours(tenure, info->world, error)
               ? ask(tenure, client, TENURE_KNOCKING, true, error)
               : COLLIDE_FAILED;
}

CollideStatus tenure_enter(Tenure *tenure, CollideClient *client, CollideError *error) {
    CollideStatus status;
    const CollideResponse *response;
    if (tenure->stage == TENURE_OUTSIDE) {
        status = ask(tenure, client, TENURE_KNOCKING, tenure->open->take_over, error);
    } else if ((status = collide_try_receive(client, &response, error)) == COLLIDE_READY) {
        status = take_answer(tenure, client, response, error);
    }
    if (status == COLLIDE_FAILED) {
        error->code = error->code == COLLIDE_LOST ? COLLIDE_UNREACHABLE : error->code;
        client_hang_up(client, error);
    }
    return status;
}

// These two alone blame a command, and none of its fields.
bool tenure_is_eviction(const CollideError *error) {
    return (error->code == COLLIDE_CONFLICT || error->code == COLLIDE_NOT_FOUND) &&
           !strchr(error->field, '.');
}
