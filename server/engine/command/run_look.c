// The commands that look at a world.
#include "command/run_look.h"
#include "base/sort.h"

#include "command/read_query.h"
#include "message/write_result.h"
#include "message/write_shape.h"

#define LOOKUP_COST 4

bool run_get_bodies(Call *call, const PbCommand *command) {
    const PbGetBodies *message = command->get_bodies;
    IdList list = {message->ids, (uint32_t)message->n_ids};
    ViewPair views;
    if (!check_ids(list.ids, list.count, "ids", call->work) ||
        !read_views(call, message->at, 0, 0, &views) ||
        !(list.count > 0 ? sort_ids(list.ids, list.count, call->work)
                         : view_list_bodies(views.seen, NULL, &list, call->work))) {
        return false;
    }
    for (uint32_t i = 0; i < list.count && work_poll(call->work, LOOKUP_COST); i++) {
        BodyDetails details;
        bool repeated = i > 0 && list.ids[i] == list.ids[i - 1];
        if (!repeated && view_find_details(views.seen, list.ids[i], &details)) {
            write_body(call->writer, BODIES_BODIES, &details);
        }
    }
    PbBodies rest = PB(BODIES);
    rest.time = view_time(views.seen);
    writer_merge(call->writer, &rest.base);
    return true;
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
    if (!read_views(call, message->at, SEARCH_EVERYWHERE, SEARCH_EVERYWHERE, &draw.views)) {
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
    PbPicture message = PB_WITH(
        picture, .data = (ProtobufCBinaryData){picture.data.size, (uint8_t *)picture.data.data},
        .media_type = protocol_text(picture.media_type), .view = &view);
    writer_merge(call->writer, &message.base);
    return true;
}
