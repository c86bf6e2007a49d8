// The commands about sessions and named worlds, as an engine answers them that stands alone: as a
// server would if nobody else ever came. What needs a second world or user is UNSUPPORTED. A host
// that has such things answers these itself.
#include <string.h>

#include "base/platform.h"
#include "command/command.h"
#include "message/frame_wait.h"
#include "message/read_open.h"
#include "message/write_info.h"

static PbWorldInfo sole_message(const SoleWorld *sole) {
    PbWorldInfo world =
        world_message(world_summary(sole->world), view_cache_rules(sole->cache), sole->budget);
    world.name = protocol_text(sole->name);
    world.has_writer = true;
    world.revision = sole->revision;
    return world;
}

static void describe(Call *call, const SoleWorld *sole, Standing standing) {
    PbWorldInfo world = sole_message(sole);
    write_info(call->writer, &world, NULL, standing);
    write_limits(call->writer, call->limits);
}

static uint64_t unused_lease(const SoleWorld *sole) {
    return sole->lease.id != 0 ? sole->lease.id + 1 : entropy_start_series(sole->world);
}

// Answers an Open of this world.
static bool enter(Call *call, SoleWorld *sole, const PbOpen *open, bool created) {
    uint64_t unused = sole->name[0] ? unused_lease(sole) : 0;
    Grant grant = lease_offer(sole->lease, open->lease, sole->revision, unused);
    if (!lease_check(sole->lease, open->lease, sole->revision, sole->name, call->error)) {
        return false;
    }
    describe(call, sole, (Standing){grant.lease, created, grant.resumed});
    if (!call_seal(call)) {
        return false;
    }
    sole->lease = lease_granted(grant, open->lease);
    return true;
}

// Puts an empty world in the place of the present one: that of `open`, or with NULL a private one.
static bool start_afresh(Call *call, const PbOpen *open) {
    SoleWorld fresh;
    if (!sole_world_init(&fresh, open ? open->world : "", call->limits, call->error)) {
        return false;
    }
    if (open && !enter(call, &fresh, open, true)) {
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
    if (!check_open(open, call->error)) {
        return false;
    }
    if (open->read_only) {
        return needs_server(call->error, "read_only", "a local world has no user but its writer");
    }
    if (name[0]) {
        // On a server this one would linger, and a later Open would expect to find it.
        return strcmp(name, open->world) == 0
                   ? enter(call, call->sole, open, false)
                   : needs_server(call->error, "world",
                                  "a local engine holds one world, so drop the present one first");
    }
    if (open->copy_of[0]) {
        return needs_server(call->error, "copy_of",
                            "a local engine has no other world to copy, so load its scene");
    }
    return start_afresh(call, open);
}

bool run_drop(Call *call, const PbCommand *command) {
    (void)command;
    return start_afresh(call, NULL);
}

bool run_describe(Call *call, const PbCommand *command) {
    describe(call, call->sole, (Standing){.lease = call->sole->lease.id});
    write_frame_times(call->writer, call->cache, command->describe->frame_times);
    return call_seal(call);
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
    write_info(call->writer, &world, NULL, (Standing){.lease = sole->lease.id});
    if (!call_seal(call)) {
        return false;
    }
    sole->awaited = summary.newest_serial;
    return true;
}
