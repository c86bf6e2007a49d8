#include "service/describe.h"

// It points into the world and the rules.
static PbWorldInfo shared_message(const SharedWorld *shared, WorldSummary summary,
                                  const Rules *rules, Occupancy occupancy) {
    PbWorldInfo world = world_message(summary, rules, shared->budget);
    world.name = protocol_text(shared->name);
    world.revision = shared->revision;
    world.bytes += shared->kept_bytes;
    world.readers = occupancy.readers;
    world.has_writer = occupancy.has_writer;
    return world;
}

void describe_world(Writer *writer, const Service *service, const Membership *member,
                    Occupancy occupancy, Standing standing) {
    const SharedWorld *shared = member->shared;
    const Rules *rules = member->reads ? rules_retain(view_cache_rules(member->cache))
                                       : world_retain_rules(shared->world);
    WorldSummary summary =
        member->reads ? view_cache_summary(member->cache) : world_summary(shared->world);
    PbWorldInfo world = shared_message(shared, summary, rules, occupancy);
    write_info(writer, &world, service->boot_id, standing);
    rules_release(rules);
}

void describe_limits(Writer *writer, const ServerLimits *limits) {
    write_limits(writer, &limits->engine);
    EACH_SERVER_LIMIT(WRITE_LIMIT)
}

static void list_world(Writer *writer, SharedWorld *shared) {
    const Rules *rules = world_retain_rules(shared->world);
    PbWorldInfo world = shared_message(shared, world_summary(shared->world), rules,
                                       shared_world_occupancy(shared, NULL, NULL));
    writer_put(writer, WORLDS_WORLDS, &world.base);
    rules_release(rules);
}

void describe_worlds(Writer *writer, Directory *directory, const Rights *rights) {
    directory_expire(directory);
    size_t count;
    SharedWorld **worlds = directory_list(directory, &count, writer->work);
    for (size_t i = 0; i < count; i++) {
        if (rights_reach(rights, worlds[i]->name)) {
            list_world(writer, worlds[i]);
        }
        shared_world_release(worlds[i]);
    }
}
