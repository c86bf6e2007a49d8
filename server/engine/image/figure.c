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

typedef struct Capsule {
    Vec2 start;
    Vec2 end;
    double radius;
} Capsule;

static void trace_outline(Display *display, Outline outline, const Transform *transform,
                          Style *style) {
    display_move(display, transform_point(transform, outline.points[0]));
    for (uint32_t i = 1; i < outline.count; i++) {
        display_line(display, transform_point(transform, outline.points[i]));
    }
    if (outline.closed) {
        display_close(display);
    } else {
        style->fill = 0;
        style->width *= LINE_BOLDNESS;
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

// With a `side`, only the edges that face that way are drawn.
static void draw_part(Canvas *canvas, const Part *part, const Transform *transform,
                      const Vec2 *side, Style style) {
    Display *display = &canvas->display;
    Vec2 room[4];
    Outline outline = {0};
    Capsule capsule = {0};
    switch (part->kind) {
    case PART_RECT:
        room[0] = part->rect.corner;
        room[2] = vec_add(part->rect.corner, part->rect.size);
        room[1] = (Vec2){room[2].x, room[0].y};
        room[3] = (Vec2){room[0].x, room[2].y};
        outline = (Outline){room, 4, true};
        break;
    case PART_SEGMENT:
        room[0] = part->line.start;
        room[1] = part->line.end;
        outline = (Outline){room, 2, false};
        break;
    case PART_POLYGON:
    case PART_POLYLINE:
        outline = (Outline){part->outline.points, part->outline.count, part->kind == PART_POLYGON};
        break;
    case PART_CIRCLE:
        capsule = (Capsule){part->circle.centre, part->circle.centre, part->circle.radius};
        break;
    case PART_CAPSULE:
        capsule = (Capsule){part->line.start, part->line.end, part->line.radius};
        break;
    case PART_MASK:
        if (side) {
            mask_trace_side(canvas, part, transform, *side);
            display_paint(display, style);
        } else {
            mask_draw(canvas, part, transform, style);
        }
        return;
    }
    capsule = (Capsule){transform_point(transform, capsule.start),
                        transform_point(transform, capsule.end),
                        capsule.radius * transform_scale(transform)};
    if (outline.points && side) {
        trace_outline_side(display, outline, transform, *side);
    } else if (outline.points) {
        trace_outline(display, outline, transform, &style);
    } else if (side) {
        trace_round_side(display, capsule, *side);
    } else {
        display_capsule(display, capsule.start, capsule.end, capsule.radius);
    }
    display_paint(display, style);
}

static void draw_parts(Canvas *canvas, const Figure *figure, const Vec2 *side, Style style) {
    Transform transform = page_transform(canvas, figure);
    for (uint32_t i = 0; i < figure->part_count && !canvas_is_over_budget(canvas); i++) {
        draw_part(canvas, &figure->parts[i], &transform, side, style);
    }
}

void figure_draw(Canvas *canvas, const Figure *figure, Style style) {
    if (figure->part_count == 0) {
        canvas_dot(canvas, canvas_point(canvas, figure->transform.position), style.stroke);
    }
    draw_parts(canvas, figure, NULL, style);
}

void figure_draw_side(Canvas *canvas, const Figure *figure, Vec2 direction, Style style) {
    direction = vec_unit(direction);
    draw_parts(canvas, figure, &direction, style);
}
