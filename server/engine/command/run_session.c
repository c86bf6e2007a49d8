// The commands about sessions and named worlds, as an engine answers them that stands alone: as a
// server would if nobody else ever came. What needs a second world or user is UNSUPPORTED. A host
// that has such things answers these itself.
#include <string.h>

#include "command/command.h"
#include "message/frame_wait.h"
#include "message/write_info.h"

static PbWorldInfo sole_message(const SoleWorld *sole) {
    PbWorldInfo world =
        world_message(world_summary(sole->world), view_cache_rules(sole->cache), sole->budget);
    world.name = protocol_text(sole->name);
    world.has_writer = true;
    return world;
}

static bool describe(Call *call, const SoleWorld *sole, bool created) {
    PbWorldInfo world = sole_message(sole);
    write_info(call->writer, &world, NULL, created);
    write_limits(call->writer, call->limits);
    return call_seal(call);
}

// Puts an empty world in the place of the present one. `describes` is for a result that is an Info.
static bool start_afresh(Call *call, const char *name, bool describes) {
    SoleWorld fresh;
    if (!sole_world_init(&fresh, name, call->limits, call->error)) {
        return false;
    }
    if (describes && !describe(call, &fresh, true)) {
        sole_world_fini(&fresh);
        return false;
    }
    sole_world_fini(call->sole);
    *call->sole = fresh;
    return true;
}

static bool needs_server(Error *error, const char *field, const char *reason) {
    return error_at(error, ERROR_UNSUPPORTED, field, "this needs a server: %s", reason);
}

bool run_open(Call *call, const PbCommand *command) {
    const PbOpen *open = command->open;
    const char *name = call->sole->name;
    if ((open->world[0] && !check_world_name(open->world, "world", call->error)) ||
        (open->copy_of[0] && !check_world_name(open->copy_of, "copy_of", call->error))) {
        return false;
    }
    if (open->read_only) {
        return needs_server(call->error, "read_only", "a local world has no user but its writer");
    }
    if (name[0]) {
        // On a server this one would linger, and a later Open would expect to find it.
        return strcmp(name, open->world) == 0
                   ? describe(call, call->sole, false)
                   : needs_server(call->error, "world",
                                  "a local engine holds one world, so drop the present one first");
    }
    if (open->copy_of[0]) {
        return needs_server(call->error, "copy_of",
                            "a local engine has no other world to copy, so load its scene");
    }
    return start_afresh(call, open->world, true);
}

bool run_drop(Call *call, const PbCommand *command) {
    (void)command;
    return start_afresh(call, "", false);
}

bool run_describe(Call *call, const PbCommand *command) {
    (void)command;
    return describe(call, call->sole, false);
}

bool run_list_worlds(Call *call, const PbCommand *command) {
    (void)command;
    if (call->sole->name[0]) {
        PbWorldInfo world = sole_message(call->sole);
        writer_put(call->writer, WORLDS_WORLDS, &world.base);
    }
    return true;
}

bool run_await_frame(Call *call, const PbCommand *command) {
    FrameWait wait;
    if (!read_frame_wait(command->await_frame, &wait, call->error)) {
        return false;
    }
    SoleWorld *sole = call->sole;
    WorldSummary summary = world_summary(sole->world);
    if (!frame_wait_is_over(&wait, summary, sole->awaited)) {
        return error_at(
            call->error, ERROR_TIMEOUT, "timeout_seconds",
            "no such frame can come: a local world has no writer but the one who waits");
    }
    PbWorldInfo world = sole_message(sole);
    write_info(call->writer, &world, NULL, false);
    if (!call_seal(call)) {
        return false;
    }
    sole->awaited = summary.newest_serial;
    return true;
}
