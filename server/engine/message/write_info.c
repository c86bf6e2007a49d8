#include "message/write_info.h"

PbWorldInfo world_message(WorldSummary summary, const Rules *rules, const Budget *budget) {
    PbWorldInfo world = PB(WORLD_INFO);
    world.bodies = summary.bodies;
    world.shapes = summary.shapes;
    world.frames = summary.frames;
    world.oldest_time = summary.oldest_time;
    world.newest_time = summary.newest_time;
    world.n_layers = rules->layer_count;
    world.layers = (char **)rules->names;
    world.bytes = budget_used(budget);
    return world;
}

void write_info(Writer *writer, PbWorldInfo *world, const char *boot_id, bool created) {
    PbInfo info = PB(INFO);
    info.server_version = protocol_text(COLLIDE_VERSION);
    info.boot_id = protocol_text(boot_id);
    info.world = world;
    info.created = created;
    writer_merge(writer, &info.base);
}

void write_limit(Writer *writer, const char *name, Limit limit) {
    PbLimit message = PB(LIMIT);
    message.name = protocol_text(name);
    message.value = limit.most;
    writer_put(writer, INFO_LIMITS, &message.base);
}

void write_limits(Writer *writer, const Limits *limits) {
    EACH_ENGINE_LIMIT(WRITE_LIMIT)
}
