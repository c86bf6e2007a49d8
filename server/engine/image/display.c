#include "image/display.h"

#include <string.h>

#include "image/font.h"

// A picture this wide is taken to be for a dense screen, and its lines and letters are doubled.
#define DENSE_WIDTH 2048

// Paths are clamped to a frame this far outside the page, where no stroke of theirs shows.
#define CLIP_MARGIN 8.0

// How far, in pixels, the chords that stand for an arc may be from it.
#define FLATNESS 0.1

// Nanoseconds of painting, roughly.
#define EFFORT_PER_VERTEX 128
#define EFFORT_PER_LENGTH 16
#define EFFORT_PER_AREA 2

double display_density(uint32_t width) {
    return width >= DENSE_WIDTH ? 2 : 1;
}

void display_init(Display *display, uint32_t width, uint32_t height, Colour background,
                  Work *work) {
    double density = display_density(width);
    *display = (Display){.width = width,
                         .height = height,
                         .density = density,
                         .page.max = {width / density, height / density},
                         .background = background,
                         .work = work};
}

static Box frame_of(const Display *display) {
    return box_grow(display->page, CLIP_MARGIN);
}

static void add_vertex(Display *display, Vec2 point, bool starts) {
    Box frame = frame_of(display);
    Vertex vertex = {(float)clamp(point.x, frame.min.x, frame.max.x),
                     (float)clamp(point.y, frame.min.y, frame.max.y), starts};
    display->effort += EFFORT_PER_VERTEX;
    if (work_poll(display->work, 2)) {
        (void)LIST_ADD(&display->vertices, display->work, vertex);
    }
}

void display_move(Display *display, Vec2 point) {
    display->start = display->pen = point;
    add_vertex(display, point, true);
}

// With a vertex wherever a line crosses a side of the frame, or that side's extension, clamping
// the vertices leaves alone what is inside the frame, for fills and strokes alike.
void display_line(Display *display, Vec2 point) {
    Box frame = frame_of(display);
    Vec2 from = display->pen;
    Vec2 step = vec_sub(point, from);
    double crossings[] = {(frame.min.x - from.x) / step.x, (frame.max.x - from.x) / step.x,
                          (frame.min.y - from.y) / step.y, (frame.max.y - from.y) / step.y};
    for (double done = 0; done < 1;) {
        double next = 1;
        for (size_t i = 0; i < COUNT_OF(crossings); i++) {
            next = crossings[i] > done && crossings[i] < next ? crossings[i] : next;
        }
        add_vertex(display, next < 1 ? vec_advance(from, step, next) : point, false);
        done = next;
    }
    display->pen = point;
}

void display_close(Display *display) {
    display_line(display, display->start);
}

void display_segment(Display *display, Vec2 start, Vec2 end) {
    display_move(display, start);
    display_line(display, end);
}

void display_box(Display *display, Box box) {
    display_move(display, box.min);
    display_line(display, (Vec2){box.max.x, box.min.y});
    display_line(display, box.max);
    display_line(display, (Vec2){box.min.x, box.max.y});
    display_close(display);
}

// Between two directions at most a quarter turn apart. Only what is on the page is refined.
static void add_arc(Display *display, Vec2 centre, double radius, Vec2 from, Vec2 to) {
    Vec2 sum = vec_add(from, to);
    Vec2 end = vec_advance(centre, to, radius);
    double bulge = radius * (1 - vec_length(sum) / 2);
    Box reach = box_grow(box_union(box_of_point(display->pen), box_of_point(end)), bulge);
    bool splits = bulge * display->density > FLATNESS && vec_cross(from, to) > 0x1p-24;
    if (splits && box_meets(reach, frame_of(display)) && work_ok(display->work)) {
        add_arc(display, centre, radius, from, vec_unit(sum));
        add_arc(display, centre, radius, vec_unit(sum), to);
    } else {
        display_line(display, end);
    }
}

static void add_half_circle(Display *display, Vec2 centre, double radius, Vec2 facing) {
    add_arc(display, centre, radius, vec_right(facing), facing);
    add_arc(display, centre, radius, facing, vec_left(facing));
}

void display_capsule(Display *display, Vec2 start, Vec2 end, double radius) {
    Vec2 along = vec_equal(start, end) ? (Vec2){1, 0} : vec_unit(vec_sub(end, start));
    display_move(display, vec_advance(end, vec_right(along), radius));
    add_half_circle(display, end, radius, along);
    display_line(display, vec_advance(start, vec_left(along), radius));
    add_half_circle(display, start, radius, vec_negate(along));
    display_close(display);
}

static void add_mark(Display *display, Style style, const char *text, double top, double bottom) {
    uint32_t count = display->vertices.count - display->first;
    Mark mark = {style, text, display->first, count, (float)top, (float)bottom};
    if (count > 0 && work_ok(display->work) && LIST_ADD(&display->marks, display->work, mark)) {
        display->first += count;
    }
}

void display_paint(Display *display, Style style) {
    Box box = BOX_EMPTY;
    Vec2 last = {0};
    double length = 0;
    for (uint32_t i = display->first; i < display->vertices.count; i++) {
        Vertex vertex = display->vertices.items[i];
        Vec2 point = {vertex.x, vertex.y};
        box = box_union(box, box_of_point(point));
        length += vertex.starts ? 0 : vec_length(vec_sub(point, last));
        last = point;
    }
    box = box_grow(box, style.width / 2 + 1);
    if (!box_meets(box, display->page)) {
        display->vertices.count = display->first;
        return;
    }
    Vec2 size = vec_scale(box_size(box), display->density);
    display->effort += EFFORT_PER_LENGTH * length * display->density;
    display->effort += style.fill ? EFFORT_PER_AREA * size.x * size.y : 0;
    add_mark(display, style, NULL, box.min.y, box.max.y);
}

void display_text(Display *display, Vec2 corner, const char *text, Colour colour) {
    size_t size = strlen(text) + 1;
    char *copy = result_alloc(display->work, size, 1);
    if (copy) {
        // On whole points, the font's upright and level strokes are crisp.
        corner = (Vec2){round(corner.x), round(corner.y)};
        add_vertex(display, corner, true);
        add_mark(display, (Style){.stroke = colour}, memcpy(copy, text, size), corner.y,
                 corner.y + FONT_HEIGHT);
    }
}
