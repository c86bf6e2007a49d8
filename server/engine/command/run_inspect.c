// The commands that look at a world.
#include "command/run_inspect.h"

#include "base/sort.h"
#include "command/read_query.h"
#include "message/write_result.h"
#include "message/write_shape.h"

#define LOOKUP_COST 4

typedef bool IdLister(const View *view, const View *since, IdList *list, Work *work);
typedef void EntryWriter(Writer *writer, const View *view, uint32_t id);

// Writes each id of the list once, in order; or if it is empty, each that the view has.
static const View *write_by_id(Call *call, IdList list, const PbMoment *at, IdLister *list_all,
                               EntryWriter *write_entry) {
    ViewPair views;
    if (!check_ids(list.ids, list.count, "ids", call->work) ||
        !read_views(call, at, 0, 0, &views) ||
        !(list.count > 0 ? sort_ids(list.ids, list.count, call->work)
                         : list_all(views.seen, NULL, &list, call->work))) {
        return NULL;
    }
    for (uint32_t i = 0; i < list.count && work_poll(call->work, LOOKUP_COST); i++) {
        if (i == 0 || list.ids[i] != list.ids[i - 1]) {
            write_entry(call->writer, views.seen, list.ids[i]);
        }
    }
    return views.seen;
}

static void write_body_entry(Writer *writer, const View *view, uint32_t id) {
    BodyDetails details;
    if (view_find_details(view, id, &details)) {
        write_body(writer, BODIES_BODIES, &details, false);
    }
}

bool run_get_bodies(Call *call, const PbCommand *command) {
    const PbGetBodies *message = command->get_bodies;
    const View *view = write_by_id(call, (IdList){message->ids, (uint32_t)message->n_ids},
                                   message->at, view_list_bodies, write_body_entry);
    if (view) {
        PbBodies rest = PB_WITH(bodies, .time = view_time(view));
        writer_merge(call->writer, &rest.base);
    }
    return view != NULL;
}

static void write_shape_entry(Writer *writer, const View *view, uint32_t id) {
    const Shape *shape = view_find_shape(view, id);
    if (shape) {
        write_shape(writer, SHAPES_SHAPES, id, shape);
    }
}

bool run_get_shapes(Call *call, const PbCommand *command) {
    const PbGetShapes *message = command->get_shapes;
    const View *view = write_by_id(call, (IdList){message->ids, (uint32_t)message->n_ids},
                                   message->at, view_list_shapes, write_shape_entry);
    if (view) {
        PbShapes rest = PB_WITH(shapes, .time = view_time(view));
        writer_merge(call->writer, &rest.base);
    }
    return view != NULL;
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
