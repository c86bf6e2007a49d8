// A world that follows another. Its updates go past the mirror, which forgets what they replace.
#include "codec/scene.h"
#include "failure.h"
#include "message.h"
#include "world_internal.h"

void world_pass_on(CollideWorld *world, const CollideCommand *command) {
    if (!world_gather_changes(world)) {
        return;
    }
    // Every member of the oneof is the same pointer.
    const void *adopted = message_adopt_member(command->command_case, command->step,
                                               &world->scratch, world_fault(world));
    if (adopted &&
        !batch_add(&world->gathering, command->command_case, adopted, &(BatchCommand){0}, NULL)) {
        failure_of_memory(&world->fault);
    }
}

// Only a copy can have a savepoint, and only a Clear can make a world one.
static void follow(CollideWorld *world, CollideCommand *const *commands, size_t count) {
    for (size_t i = 0; i < count; i++) {
        world_pass_on(world, commands[i]);
    }
    if (world->fault.code == COLLIDE_OK &&
        (world->follows || commands[0]->command_case == KIND(CLEAR))) {
        world->follows = true;
        mirror_clear(&world->mirror);
        world->mirror.changes = 0;
    }
}

static bool is_update(const CollideRequest *scene) {
    for (size_t i = 0; i < scene->n_commands; i++) {
        Collide__V1__Command__CommandCase kind = scene->commands[i]->command_case;
        if (command_is_query(kind) || kind == KIND(OPEN) || kind == KIND(DROP) ||
            (i == 0 && kind != KIND(CLEAR) && kind != KIND(ROLLBACK))) {
            return false;
        }
    }
    return scene->n_commands > 0 &&
           scene->commands[scene->n_commands - 1]->command_case == KIND(SAVEPOINT);
}

void collide_apply(CollideWorld *world, const void *update, size_t size) {
    CodecError fault = {0};
    CollideRequest *scene = scene_decode(update, size, &(JsonOptions){0}, &fault);
    if (scene && is_update(scene)) {
        follow(world, scene->commands, scene->n_commands);
    } else if (!scene && (CollideCode)fault.code != COLLIDE_INVALID) {
        failure_set(world_fault(world), (CollideCode)fault.code, "%s", fault.message);
    } else {
        failure_set(world_fault(world), COLLIDE_INVALID,
                    "expected all the bytes of an update from collide_share");
    }
    message_free(scene);
}

void collide_roll_back(CollideWorld *world) {
    CollideCommand *command = &(CollideCommand){.command_case = KIND(ROLLBACK)};
    follow(world, &command, 1);
}
