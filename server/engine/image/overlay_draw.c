#include "image/overlay_draw.h"

// In points.
#define SHORTEST_PUSH 16.0
#define NORMAL_LENGTH 13.0
#define SPOT_ROOM 6.0

Overlay overlay_of_contact(const Contacts *contacts, uint32_t index) {
    const ContactGeometry *geometry = &contacts->geometry[index];
    Vec2 point = geometry->site.point;
    if (contacts->flags[index] & CONTACT_SENSOR) {
        return (Overlay){.kind = OVERLAY_SPOT, .role = ROLE_SENSOR, .start = point, .end = point};
    }
    if (geometry->depth > 0) {
        Vec2 push = {contacts->push_x[index], contacts->push_y[index]};
        return (Overlay){.kind = OVERLAY_PUSH,
                         .role = ROLE_PUSH,
                         .start = vec_sub(point, push),
                         .end = point,
                         .normal = vec_unit(push)};
    }
    return (Overlay){.kind = geometry->distance > 0 ? OVERLAY_TRACK : OVERLAY_SPOT,
                     .role = ROLE_GAP,
                     .start = point,
                     .end = vec_advance(point, geometry->normal, geometry->distance)};
}

Box overlay_box(const Overlay *overlay) {
    if (overlay->role == ROLE_RANGE || overlay->role == ROLE_AREA) {
        return overlay->kind == OVERLAY_SPOT ? box_of_point(overlay->start) : BOX_EMPTY;
    }
    if (overlay->kind != OVERLAY_FIGURE) {
        return box_grow(box_of_point(overlay->start), overlay->radius);
    }
    return figure_box(&overlay->figure);
}

Box overlay_outer_box(const Overlay *overlay) {
    if (overlay->kind == OVERLAY_FIGURE) {
        return figure_box(&overlay->figure);
    }
    bool ends = overlay->kind != OVERLAY_SPOT && overlay->role != ROLE_UNTRAVELLED;
    Vec2 end = ends ? overlay->end : overlay->start;
    return box_grow(box_of_point(end), overlay->radius);
}

int overlay_depth(const Overlay *overlay) {
    if (overlay->role == ROLE_UNTRAVELLED) {
        return 0;
    }
    switch (overlay->kind) {
    case OVERLAY_FIGURE:
        return 1;
    case OVERLAY_TRACK:
    case OVERLAY_ARROW:
        return 2;
    case OVERLAY_SPOT:
    case OVERLAY_PUSH:
        break;
    }
    return 3;
}

void overlay_draw(Canvas *canvas, const Overlay *overlay) {
    Style style = canvas_style(canvas, overlay->role);
    Vec2 start = canvas_point(canvas, overlay->start);
    Vec2 end = canvas_point(canvas, overlay->end);
    if (overlay->radius > 0 && style.fill) {
        display_capsule(&canvas->display, start, end, overlay->radius * canvas->zoom);
        display_paint(&canvas->display,
                      (Style){style.fill, colour_faded(style.stroke, 0.35), 1, false});
    }
    switch (overlay->kind) {
    case OVERLAY_FIGURE:
        figure_draw(canvas, &overlay->figure, style);
        occupied_add(&canvas->figures, canvas_box(canvas, figure_box(&overlay->figure)));
        break;
    case OVERLAY_TRACK:
        canvas_line(canvas, start, end, style);
        break;
    case OVERLAY_ARROW:
        canvas_arrow(canvas, start, end, style);
        break;
    case OVERLAY_PUSH:
        if (vec_length(vec_sub(end, start)) < SHORTEST_PUSH) {
            end = vec_advance(start, overlay->normal, SHORTEST_PUSH);
        }
        canvas_arrow(canvas, start, end, style);
        canvas_dot(canvas, start, style.stroke);
        break;
    case OVERLAY_SPOT:
        if (!vec_is_zero(overlay->normal)) {
            canvas_line(canvas, start, vec_advance(start, overlay->normal, NORMAL_LENGTH), style);
        }
        canvas_dot(canvas, start, style.stroke);
    }
}

void overlay_draw_note(Canvas *canvas, const Overlay *overlay) {
    if (!overlay->note) {
        return;
    }
    Box subject = canvas_box(canvas, overlay_outer_box(overlay));
    if (overlay->kind != OVERLAY_FIGURE) {
        subject = box_grow(box_of_point(box_centre(subject)), SPOT_ROOM);
    }
    // The end of a long path may be off the page.
    if (!box_meets(subject, canvas->display.page) && overlay->kind == OVERLAY_ARROW) {
        subject = box_grow(box_of_point(canvas_point(canvas, overlay->start)), SPOT_ROOM);
    }
    canvas_label_beside(canvas, subject, overlay->note, LOOKS[overlay->role].style.stroke | 0xff);
}
