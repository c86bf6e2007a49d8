// The commands that look at a world or at the server.
#include "service/run_look.h"
#include "base/sort.h"

#include "service/read_query.h"
#include "service/write_info.h"
#include "service/write_result.h"
#include "service/write_shape.h"

#define USUAL_AWAIT_SECONDS 5
#define LOOKUP_COST 4

static void write_own_info(Call *call) {
    Occupancy occupancy = room_occupancy(call->seat->room, NULL, NULL);
    write_info(call->writer, call->session->service, call->seat, occupancy, false);
}

bool run_describe(Call *call, const PbCommand *command) {
    (void)command;
    write_own_info(call);
    write_limits(call->writer, call->limits);
    return true;
}

bool run_list_worlds(Call *call, const PbCommand *command) {
    (void)command;
    write_worlds(call->writer, &call->session->service->directory);
    return true;
}

bool run_get_bodies(Call *call, const PbCommand *command) {
    const PbGetBodies *message = command->get_bodies;
    IdList list = {message->ids, (uint32_t)message->n_ids};
    Sight sight;
    if (!check_ids(list.ids, list.count, "ids", call->work) ||
        !read_sight(call, message->at, 0, 0, &sight) ||
        !(list.count > 0 ? sort_ids(list.ids, list.count, call->work)
                         : view_list_bodies(sight.seen, NULL, &list, call->work))) {
        return false;
    }
    for (uint32_t i = 0; i < list.count && work_poll(call->work, LOOKUP_COST); i++) {
        BodyDetails details;
        bool repeated = i > 0 && list.ids[i] == list.ids[i - 1];
        if (!repeated && view_find_details(sight.seen, list.ids[i], &details)) {
            write_body(call->writer, BODIES_BODIES, &details);
        }
    }
    PbBodies rest = PB(BODIES);
    rest.time = view_time(sight.seen);
    writer_merge(call->writer, &rest.base);
    return true;
}

bool run_await_frame(Call *call, const PbCommand *command) {
    const PbAwaitFrame *message = command->await_frame;
    Seat *seat = call->seat;
    bool has_after = message->when_case == COLLIDE__V1__AWAIT_FRAME__WHEN_AFTER;
    double after = 0;
    double seconds;
    if ((has_after && !read_time(message->after, "after", &after, call->error)) ||
        !read_size_or(message->timeout_seconds, USUAL_AWAIT_SECONDS, "timeout_seconds", &seconds,
                      call->error) ||
        !seat_look_again(seat, call->error)) {
        return false;
    }
    WorldSummary world = viewer_summary(seat->viewer);
    if (world.frames > 0 &&
        (has_after ? world.newest_time > after : world.newest_serial != seat->awaited)) {
        write_own_info(call);
        if (!call_seal(call)) {
            return false;
        }
        seat->awaited = world.newest_serial;
        return true;
    }
    if (!exchange_may_wait(&call->session->exchange, seconds)) {
        return error_at(call->error, ERROR_TIMEOUT, "timeout_seconds",
                        "no such frame came within %g seconds", seconds);
    }
    seat_await_frame(seat, world.newest_serial);
    return false;
}

bool draw_world(Call *call, const PbDraw *message, Picture *picture) {
    Draw draw = {
        .overlays = call->overlays,
        .width = message->width,
        .svg = message->svg,
        .max_pixels = call->limits->mask_cells,
    };
    Box window = {0};
    if (message->view) {
        Vec2 size = {0};
        if (!read_rect(message->view, &window.min, &size, call->error)) {
            return error_within(call->error, "view");
        }
        window.max = vec_add(window.min, size);
        draw.window = &window;
    }
    if (!read_sight(call, message->at, SEARCH_EVERYWHERE, SEARCH_EVERYWHERE, &draw.sight)) {
        return false;
    }
    return picture_draw(&draw, picture, call->work);
}

bool run_draw(Call *call, const PbCommand *command) {
    Picture picture = {0};
    if (!draw_world(call, command->draw, &picture)) {
        return false;
    }
    PbRect view = rect_message(picture.window.min, box_size(picture.window));
    PbPicture message = PB(PICTURE);
    message.data = (ProtobufCBinaryData){picture.data.size, (uint8_t *)picture.data.data};
    message.media_type = protocol_text(picture.media_type);
    message.view = &view;
    writer_merge(call->writer, &message.base);
    return true;
}
