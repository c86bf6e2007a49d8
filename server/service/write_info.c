#include "service/write_info.h"

// It points into the room and the rules.
static PbWorldInfo world_message(const Room *room, WorldSummary summary, const Rules *rules,
                                 Occupancy occupancy) {
    PbWorldInfo world = PB(WORLD_INFO);
    world.name = protocol_text(room->name);
    world.bodies = summary.bodies;
    world.shapes = summary.shapes;
    world.frames = summary.frames;
    world.oldest_time = summary.oldest_time;
    world.newest_time = summary.newest_time;
    world.n_layers = rules->layer_count;
    world.layers = (char **)rules->names;
    world.readers = occupancy.readers;
    world.has_writer = occupancy.has_writer;
    world.bytes = budget_used(room->budget);
    return world;
}

void write_info(Writer *writer, const Service *service, const Seat *seat, Occupancy occupancy,
                bool created) {
    const Room *room = seat->room;
    const Rules *rules =
        seat->reads ? rules_retain(viewer_rules(seat->viewer)) : world_retain_rules(room->world);
    WorldSummary summary = seat->reads ? viewer_summary(seat->viewer) : world_summary(room->world);
    PbWorldInfo world = world_message(room, summary, rules, occupancy);
    PbInfo info = PB(INFO);
    info.server_version = protocol_text(COLLIDE_VERSION);
    info.boot_id = protocol_text(service->boot_id);
    info.world = &world;
    info.created = created;
    writer_merge(writer, &info.base);
    rules_release(rules);
}

static void put_limit(Writer *writer, const char *name, uint64_t value) {
    PbLimit limit = PB(LIMIT);
    limit.name = protocol_text(name);
    limit.value = value;
    writer_put(writer, INFO_LIMITS, &limit.base);
}

void write_limits(Writer *writer, const Limits *limits) {
#define PUT_LIMIT(field, flag, value, meaning) put_limit(writer, flag, limits->field);
    EACH_LIMIT(PUT_LIMIT)
#undef PUT_LIMIT
}

void write_worlds(Writer *writer, Directory *directory) {
    directory_expire(directory);
    size_t count;
    Room **rooms = directory_list(directory, &count, writer->work);
    for (size_t i = 0; i < count; i++) {
        Room *room = rooms[i];
        const Rules *rules = world_retain_rules(room->world);
        PbWorldInfo world = world_message(room, world_summary(room->world), rules,
                                          room_occupancy(room, NULL, NULL));
        writer_put(writer, WORLDS_WORLDS, &world.base);
        rules_release(rules);
        room_release(room);
    }
}
