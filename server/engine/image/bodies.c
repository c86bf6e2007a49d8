#include "image/bodies.h"

#include <string.h>

#include "image/overlay_draw.h"
#include "query/overlap.h"

// In points: a body smaller than the first is a dot, and one smaller than the second has no label
// and no arrows.
#define DOT_SIZE 2.0
#define NOTABLE_SIZE 5.0

#define MAX_DOTS 131072
#define MAX_VISIBLE 4096
#define MAX_CONTACTS 4096

// Back to front.
typedef enum DrawStage {
    STAGE_SCENERY,
    STAGE_SENSORS,
    STAGE_MOVERS,
    STAGE_COUNT,
} DrawStage;

// A coarse grid over the page. However many bodies fall in one square, it is one dot.
typedef struct Dots {
    uint8_t *layers; // 1 + the layer of the last of them, or 0
    uint32_t columns;
    uint32_t rows;
    double size;
} Dots;

typedef struct Painter {
    Canvas *canvas;
    ViewPair views;
    VisibleBodies *visible;
    DrawStage stage;
    Dots dots;
} Painter;

static bool dots_init(Dots *dots, Canvas *canvas) {
    Vec2 page = canvas->display.page.max;
    dots->size = MAX(DOT_SIZE, ceil(sqrt(page.x * page.y / MAX_DOTS)));
    dots->columns = (uint32_t)ceil(page.x / dots->size);
    dots->rows = (uint32_t)ceil(page.y / dots->size);
    dots->layers = scratch_alloc(canvas->work, dots->columns, dots->rows);
    return dots->layers && memset(dots->layers, 0, (size_t)dots->columns * dots->rows);
}

static void dots_add(Dots *dots, Vec2 point, uint8_t layer) {
    size_t i = (size_t)clamp(point.x / dots->size, 0, dots->columns - 1);
    size_t j = (size_t)clamp(point.y / dots->size, 0, dots->rows - 1);
    dots->layers[j * dots->columns + i] = layer + 1;
}

static void dots_draw(const Dots *dots, uint8_t layer, Canvas *canvas) {
    for (uint32_t j = 0; j < dots->rows && work_poll(canvas->work, dots->columns / 8); j++) {
        const uint8_t *row = dots->layers + (size_t)j * dots->columns;
        for (uint32_t i = 0; i < dots->columns; i++) {
            uint32_t first = i;
            while (i < dots->columns && row[i] == layer + 1) {
                i++;
            }
            if (i > first) {
                display_box(&canvas->display, (Box){vec_scale((Vec2){first, j}, dots->size),
                                                    vec_scale((Vec2){i, j + 1}, dots->size)});
            }
        }
    }
    display_paint(&canvas->display, (Style){.fill = colour_faded(theme_layer_colour(layer), 0.8)});
}

static Style style_of(Canvas *canvas, const Body *body) {
    Colour colour = theme_layer_colour(body->layer);
    if (body->sensor) {
        Style style = canvas_style(canvas, ROLE_SENSOR);
        return (Style){colour_faded(colour, 0.09), colour, style.width, style.dashed};
    }
    return body->fixed ? (Style){colour_faded(colour, 0.22), colour_faded(colour, 0.85), 1, false}
                       : (Style){colour_faded(colour, 0.42), colour, 1.4F, false};
}

// In a picture of the past: where the body is now.
static void draw_present(const Painter *painter, const Body *then) {
    Canvas *canvas = painter->canvas;
    Body now;
    if (then->removed || !view_find(painter->views.present, then->id, &now) ||
        figure_equal(figure_of(&then->placed), figure_of(&now.placed)) ||
        box_is_empty(now.placed.shape->box)) {
        return;
    }
    Style style = canvas_style(canvas, ROLE_PRESENT);
    Figure figure = figure_of(&now.placed);
    figure_draw(canvas, &figure, style);
    canvas_arrow(canvas, canvas_point(canvas, box_centre(placed_box(&then->placed))),
                 canvas_point(canvas, box_centre(placed_box(&now.placed))), style);
}

static void add_visible(const Painter *painter, const Body *body) {
    VisibleBodies *visible = painter->visible;
    BodyList *list = body->fixed ? &visible->scenery : &visible->movers;
    BodyDetails details;
    if (list->count == MAX_VISIBLE) {
        visible->crowded |= !body->fixed;
    } else if (view_find_details(painter->views.seen, body->id, &details)) {
        (void)LIST_ADD(list, painter->canvas->work, details);
    }
}

static double draw_body(void *context, const Body *body) {
    Painter *painter = context;
    Canvas *canvas = painter->canvas;
    DrawStage stage = body->sensor ? STAGE_SENSORS : body->fixed ? STAGE_SCENERY : STAGE_MOVERS;
    if (stage != painter->stage) {
        return 0;
    }
    Figure figure = figure_of(&body->placed);
    Box box = canvas_box(canvas, figure_box(&figure));
    if (!box_meets(box, canvas->display.page)) {
        return 0;
    }
    canvas->layers_shown |= UINT64_C(1) << body->layer;
    double size = MAX(box_size(box).x, box_size(box).y);
    if (size < DOT_SIZE || canvas_is_over_budget(canvas)) {
        dots_add(&painter->dots, box_centre(box), body->layer);
        return 0;
    }
    figure_draw(canvas, &figure, style_of(canvas, body));
    if (size >= NOTABLE_SIZE) {
        if (!vec_is_zero(body->one_way)) {
            figure_draw_side(canvas, &figure, body->one_way, canvas_style(canvas, ROLE_ONE_WAY));
        }
        if (painter->views.seen != painter->views.present) {
            draw_present(painter, body);
        }
        if (!body->fixed) {
            occupied_add(&canvas->figures, box);
        }
        add_visible(painter, body);
    }
    return 0;
}

void bodies_draw(Canvas *canvas, ViewPair views, VisibleBodies *visible) {
    ArenaMark mark = arena_mark(&canvas->work->scratch);
    Painter painter = {.canvas = canvas, .views = views, .visible = visible};
    if (dots_init(&painter.dots, canvas)) {
        for (; painter.stage < STAGE_COUNT; painter.stage++) {
            canvas_begin_stage(canvas);
            view_search(views.seen, ALL_KINDS, canvas->window, 0, draw_body, &painter,
                        canvas->work);
        }
        for (uint8_t layer = 0; layer < MAX_LAYERS; layer++) {
            if (canvas->layers_shown >> layer & 1) {
                dots_draw(&painter.dots, layer, canvas);
            }
        }
    }
    arena_rewind(&canvas->work->scratch, mark);
}

void bodies_draw_contacts(Canvas *canvas, const View *view, const VisibleBodies *visible) {
    Work *work = canvas->work;
    ContactOptions options = {WITHIN_OVERLAP, DETAIL_FULL, {MAX_CONTACTS, "a picture"}};
    canvas_begin_stage(canvas);
    canvas->contacts_left_out = visible->crowded;
    for (uint32_t i = 0; i < visible->movers.count && !visible->crowded && work_ok(work); i++) {
        const Body *body = &visible->movers.items[i].body;
        Probe probe = {.placed = body->placed,
                       .asker = {body->id, body->group},
                       .is_body = true,
                       .sensor = body->sensor,
                       .layer = body->layer};
        Contacts contacts;
        if (!query_overlap(view, &probe, &(Filter){.sensors = true}, &options, &contacts, work)) {
            // A heap of bodies is just what someone may want to look at, with or without arrows.
            if (work->error.code == ERROR_LIMIT) {
                error_clear(&work->error);
                canvas->contacts_left_out = true;
            }
            return;
        }
        for (uint32_t n = 0; n < contacts.count; n++) {
            // As in a Step, of two movers the lower id is the one that is pushed.
            Body other;
            if (view_find(view, contacts.b[n], &other) && (other.fixed || body->id < other.id)) {
                Overlay overlay = overlay_of_contact(&contacts, n);
                overlay_draw(canvas, &overlay);
            }
        }
        options.max_results.most = MAX(options.max_results.most - contacts.count, 1);
    }
}
