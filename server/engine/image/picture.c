// Chooses what part of the world to show, composes the display list, and has it written out.
#include "image/picture.h"

#include <inttypes.h>
#include <string.h>

#include "image/bodies.h"
#include "image/legend.h"
#include "image/overlay_draw.h"

#define DEFAULT_WIDTH 1024

// Past this, a display list's floats cannot tell a pixel from the next.
#define MAX_SIDE (1 << 20)

// Zoomed in further, the page's numbers could overflow.
#define NARROWEST_WINDOW 1e-12

// A picture of everything has this share of its width free at each side, and its height is
// between these shares of its width.
#define MARGIN 0.045
#define FLATTEST 0.3
#define TALLEST 1.25

// Paths that end further out than this share of everything else are cut off.
#define OUTER_REACH 0.25

typedef struct Extent {
    Box box;
    ViewPair views;
} Extent;

static double include_body(void *context, const Body *body) {
    Extent *extent = context;
    extent->box = box_union(extent->box, placed_box(&body->placed));
    Body now;
    if (extent->views.seen != extent->views.present && !body->fixed && !body->removed &&
        view_find(extent->views.present, body->id, &now)) {
        extent->box = box_union(extent->box, placed_box(&now.placed));
    }
    return INFINITY;
}

static const Overlay *first_overlay(const Draw *draw) {
    return draw->overlays ? draw->overlays->first : NULL;
}

static Box box_of_everything(const Draw *draw, Work *work) {
    Extent extent = {BOX_EMPTY, draw->views};
    view_search(draw->views.seen, ALL_KINDS, (Box){0}, INFINITY, include_body, &extent, work);
    Box inner = extent.box;
    Box outer = BOX_EMPTY;
    for (const Overlay *overlay = first_overlay(draw); overlay; overlay = overlay->next) {
        inner = box_union(inner, overlay_box(overlay));
        outer = box_union(outer, overlay_outer_box(overlay));
    }
    if (!box_is_empty(extent.box) && !box_is_empty(outer)) {
        Box limit = box_grow(inner, OUTER_REACH * MAX(box_size(inner).x, box_size(inner).y));
        outer = (Box){{MAX(outer.min.x, limit.min.x), MAX(outer.min.y, limit.min.y)},
                      {MIN(outer.max.x, limit.max.x), MIN(outer.max.y, limit.max.y)}};
    }
    Box all = box_union(inner, outer);
    return box_is_empty(all) ? (Box){{0, 0}, {100, 50}} : all;
}

// Around `content`, with margins, and room for the legend on a page of `width` points.
static Box frame_around(Box content, double width) {
    Vec2 size = box_size(content);
    double least = MAX(box_magnitude(content), 1) * 1e-9;
    double across = MAX(size.x, size.y / TALLEST);
    across = (across > least ? across : 1e9 * least) / (1 - 2 * MARGIN);
    double down = MAX(size.y + 2 * MARGIN * across, FLATTEST * across);
    double foot = width >= THUMBNAIL_WIDTH ? LEGEND_HEIGHT * across / width : 0;
    Vec2 corner = vec_sub(box_centre(content), (Vec2){across / 2, down / 2});
    return (Box){corner, vec_add(corner, (Vec2){across, down + foot})};
}

static bool check_window(Box window, Error *error) {
    Vec2 size = box_size(window);
    if (size.x >= NARROWEST_WINDOW && size.y >= NARROWEST_WINDOW) {
        return true;
    }
    return error_at(error, ERROR_INVALID, "view",
                    "a view needs a width and a height; leave it out to see all");
}

static bool check_pixels(double width, double height, Limit max_pixels, Error *error) {
    if (width * height > (double)max_pixels.most) {
        return error_at(error, ERROR_LIMIT, "width",
                        "a picture of %.0f x %.0f pixels is more than %s allows (%" PRIu64 ")",
                        width, height, max_pixels.name, max_pixels.most);
    }
    return MAX(width, height) <= MAX_SIDE ||
           error_at(error, ERROR_LIMIT, "width",
                    "a picture of %.0f x %.0f pixels has a side longer than %d", width, height,
                    MAX_SIDE);
}

static bool canvas_init(Canvas *canvas, const Draw *draw, Work *work) {
    uint32_t width = draw->width ? draw->width : DEFAULT_WIDTH;
    double points = width / display_density(width);
    Box window = draw->window ? *draw->window : frame_around(box_of_everything(draw, work), points);
    if (!work_ok(work) || !check_window(window, &work->error)) {
        return false;
    }
    Vec2 size = box_size(window);
    double height = MAX(round(width * size.y / size.x), 1);
    if (!check_pixels(width, height, draw->max_pixels, &work->error)) {
        return false;
    }
    if (!draw->window) {
        window.max.y = window.min.y + size.x * height / width;
    }
    *canvas = (Canvas){.work = work, .window = window, .zoom = points / size.x};
    display_init(&canvas->display, width, (uint32_t)height, COLOUR_BACKGROUND, work);
    return true;
}

static void draw_overlays(Canvas *canvas, const Overlay *first) {
    for (int depth = 0; depth < OVERLAY_DEPTHS; depth++) {
        canvas_begin_stage(canvas);
        for (const Overlay *overlay = first; overlay; overlay = overlay->next) {
            if (overlay_depth(overlay) == depth && !canvas_is_over_budget(canvas)) {
                overlay_draw(canvas, overlay);
            }
        }
    }
}

static void compose(Canvas *canvas, const Draw *draw) {
    VisibleBodies visible = {0};
    legend_draw_grid(canvas);
    bodies_draw(canvas, draw->views, &visible);
    bodies_draw_contacts(canvas, draw->views.seen, &visible);
    draw_overlays(canvas, first_overlay(draw));
    if (canvas->display.page.max.x < THUMBNAIL_WIDTH) {
        return;
    }
    legend_draw(canvas, draw);
    for (const Overlay *overlay = first_overlay(draw); overlay && work_poll(canvas->work, 20);
         overlay = overlay->next) {
        overlay_draw_note(canvas, overlay);
    }
    bodies_draw_labels(canvas, &visible);
}

static bool write_out(const Display *display, bool svg, Bytes *data) {
    Work *work = display->work;
    Buffer file = {.budget = work->results.budget};
    bool written = svg ? display_write_svg(display, &file) : display_write_png(display, &file);
    uint8_t *kept = written ? result_alloc(work, file.size, 1) : NULL;
    if (kept) {
        *data = (Bytes){memcpy(kept, file.data, file.size), file.size};
    }
    buffer_fini(&file);
    return work_ok(work);
}

bool picture_draw(const Draw *draw, Picture *picture, Work *work) {
    if (draw->overlays && draw->overlays->error.code != ERROR_NONE) {
        const Error *cause = &draw->overlays->error;
        return error_set(&work->error, cause->code, "%s", cause->message);
    }
    Canvas canvas;
    if (!canvas_init(&canvas, draw, work)) {
        return false;
    }
    compose(&canvas, draw);
    *picture =
        (Picture){.media_type = draw->svg ? "image/svg+xml" : "image/png", .window = canvas.window};
    return work_ok(work) && write_out(&canvas.display, draw->svg, &picture->data);
}
