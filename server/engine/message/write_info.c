#include "message/write_info.h"

PbWorldInfo world_message(WorldSummary summary, const Rules *rules, const Budget *budget) {
    return (PbWorldInfo)PB_WITH(world_info, .bodies = summary.bodies, .shapes = summary.shapes,
                                .frames = summary.frames, .oldest_time = summary.oldest_time,
                                .newest_time = summary.newest_time, .n_layers = rules->layer_count,
                                .layers = (char **)rules->names, .bytes = budget_used(budget),
                                .epoch = summary.epoch);
}

void write_info(Writer *writer, PbWorldInfo *world, const char *boot_id, Standing standing) {
    PbInfo info =
        PB_WITH(info, .server_version = protocol_text(COLLIDE_VERSION),
                .boot_id = protocol_text(boot_id), .world = world, .created = standing.created,
                .lease = standing.lease, .resumed = standing.resumed);
    writer_merge(writer, &info.base);
}

void write_limit(Writer *writer, const char *name, Limit limit) {
    PbLimit message = PB_WITH(limit, .name = protocol_text(name), .value = limit.most);
    writer_put(writer, INFO_LIMITS, &message.base);
}

void write_limits(Writer *writer, const Limits *limits) {
    EACH_ENGINE_LIMIT(WRITE_LIMIT)
}

void write_frame_times(Writer *writer, ViewCache *cache, uint32_t most) {
    Frames frames;
    if (most == 0 || !view_cache_open_frames(cache, NULL, true, &frames, writer->work)) {
        return;
    }
    uint32_t count = MIN(most, frames.count);
    double *times = result_alloc(writer->work, count, sizeof *times);
    for (uint32_t i = 0; times && i < count; i++) {
        times[i] = view_time(frames.views[frames.count - count + i]);
    }
    PbInfo info = PB_WITH(info, .n_frame_times = count, .frame_times = times);
    writer_merge(writer, &info.base);
}
