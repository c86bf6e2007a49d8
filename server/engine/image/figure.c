#include "image/figure.h"

#include "image/mask_draw.h"

// A line has no inside to fill, so it is stroked this much more boldly.
#define LINE_BOLDNESS 1.6F

// An edge within this sine of a direction is taken to lie along it.
#define EDGE_ON 1e-6

// A round side is stroked in this many chords.
#define SIDE_CHORDS 24

// The points of a rect, a segment, a polygon or a polyline.
typedef struct Outline {
    const Vec2 *points;
    uint32_t count;
    bool closed;
} Outline;

// From the figure's own space to the page.
static Transform page_transform(const Canvas *canvas, const Figure *figure) {
    Transform transform = figure->transform;
    transform.position = canvas_point(canvas, transform.position);
    transform.stretch = vec_scale(transform.stretch, canvas->zoom);
    return transform;
}

static Outline outline_of(const Part *part, Vec2 room[4]) {
    if (part->kind == PART_RECT) {
        room[0] = part->rect.corner;
        room[2] = vec_add(part->rect.corner, part->rect.size);
        room[1] = (Vec2){room[2].x, room[0].y};
        room[3] = (Vec2){room[0].x, room[2].y};
        return (Outline){room, 4, true};
    }
    if (part->kind == PART_SEGMENT) {
        room[0] = part->line.start;
        room[1] = part->line.end;
        return (Outline){room, 2, false};
    }
    return (Outline){part->outline.points, part->outline.count, part->kind == PART_POLYGON};
}

typedef struct Capsule {
    Vec2 start;
    Vec2 end;
    double radius;
} Capsule;

static bool is_round(const Part *part) {
    return part->kind == PART_CIRCLE || part->kind == PART_CAPSULE;
}

static Capsule capsule_of(const Part *part, const Transform *transform) {
    Capsule local = part->kind == PART_CIRCLE
                        ? (Capsule){part->circle.centre, part->circle.centre, part->circle.radius}
                        : (Capsule){part->line.start, part->line.end, part->line.radius};
    return (Capsule){transform_point(transform, local.start), transform_point(transform, local.end),
                     local.radius * transform_scale(transform)};
}

static void draw_outline(Display *display, Outline outline, const Transform *transform,
                         Style style) {
    display_move(display, transform_point(transform, outline.points[0]));
    for (uint32_t i = 1; i < outline.count; i++) {
        display_line(display, transform_point(transform, outline.points[i]));
    }
    if (outline.closed) {
        display_close(display);
    } else {
        style.fill = 0;
        style.width *= LINE_BOLDNESS;
    }
    display_paint(display, style);
}

void figure_draw(Canvas *canvas, const Figure *figure, Style style) {
    Transform transform = page_transform(canvas, figure);
    if (figure->part_count == 0) {
        canvas_dot(canvas, transform.position, style.stroke);
    }
    for (uint32_t i = 0; i < figure->part_count && !canvas_is_over_budget(canvas); i++) {
        const Part *part = &figure->parts[i];
        if (part->kind == PART_MASK) {
            mask_draw(canvas, part, &transform, style);
        } else if (is_round(part)) {
            Capsule capsule = capsule_of(part, &transform);
            display_capsule(&canvas->display, capsule.start, capsule.end, capsule.radius);
            display_paint(&canvas->display, style);
        } else {
            Vec2 room[4];
            draw_outline(&canvas->display, outline_of(part, room), &transform, style);
        }
    }
}

static double twice_area(Outline outline) {
    double sum = 0;
    for (uint32_t i = 2; i < outline.count; i++) {
        sum += vec_cross(vec_sub(outline.points[i - 1], outline.points[0]),
                         vec_sub(outline.points[i], outline.points[0]));
    }
    return sum;
}

static void trace_outline_side(Display *display, Outline outline, const Transform *transform,
                               Vec2 direction) {
    bool turns_left = (twice_area(outline) > 0) != transform_mirrors(transform);
    display->effort += 8.0 * outline.count;
    for (uint32_t i = outline.closed ? 0 : 1; i < outline.count; i++) {
        Vec2 start = transform_point(transform, outline.points[i > 0 ? i - 1 : outline.count - 1]);
        Vec2 end = transform_point(transform, outline.points[i]);
        double facing = vec_dot(vec_right(vec_unit(vec_sub(end, start))), direction);
        // A line has two faces, and one of them is the solid one.
        if ((!outline.closed ? fabs(facing) : turns_left ? facing : -facing) > EDGE_ON) {
            display_segment(display, start, end);
        }
    }
}

static void trace_round_side(Display *display, Capsule capsule, Vec2 direction) {
    Vec2 step = trig_rotation(PI / SIDE_CHORDS);
    Vec2 normal = vec_right(direction);
    Vec2 axis = vec_sub(capsule.end, capsule.start);
    for (int i = 0; i < SIDE_CHORDS; i++) {
        Vec2 next = vec_rotate(normal, step);
        Vec2 centre = vec_dot(vec_add(normal, next), axis) > 0 ? capsule.end : capsule.start;
        (i == 0 ? display_move : display_line)(display,
                                               vec_advance(centre, normal, capsule.radius));
        display_line(display, vec_advance(centre, next, capsule.radius));
        normal = next;
    }
}

void figure_draw_side(Canvas *canvas, const Figure *figure, Vec2 direction, Style style) {
    Transform transform = page_transform(canvas, figure);
    direction = vec_unit(direction);
    for (uint32_t i = 0; i < figure->part_count && !canvas_is_over_budget(canvas); i++) {
        const Part *part = &figure->parts[i];
        if (part->kind == PART_MASK) {
            mask_trace_side(canvas, part, &transform, direction);
        } else if (is_round(part)) {
            trace_round_side(&canvas->display, capsule_of(part, &transform), direction);
        } else {
            Vec2 room[4];
            trace_outline_side(&canvas->display, outline_of(part, room), &transform, direction);
        }
        display_paint(&canvas->display, style);
    }
}
