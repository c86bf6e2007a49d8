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
    static const int DEPTHS[] = {[OVERLAY_FIGURE] = 1,
                                 [OVERLAY_TRACK] = 2,
                                 [OVERLAY_ARROW] = 2,
                                 [OVERLAY_SPOT] = 3,
                                 [OVERLAY_PUSH] = 3};
    return overlay->role == ROLE_UNTRAVELLED ? 0 : DEPTHS[overlay->kind];
}

void overlay_draw(Sheet *sheet, const Overlay *overlay) {
    Style style = sheet_style(sheet, overlay->role);
    Vec2 start = sheet_point(sheet, overlay->start);
    Vec2 end = sheet_point(sheet, overlay->end);
    if (overlay->radius > 0 && style.fill) {
        display_capsule(&sheet->display, start, end, overlay->radius * sheet->zoom);
        display_paint(&sheet->display,
                      (Style){style.fill, colour_faded(style.stroke, 0.35), 1, false});
    }
    switch (overlay->kind) {
    case OVERLAY_FIGURE:
        figure_draw(sheet, &overlay->figure, style);
        spaces_add(&sheet->figures, sheet_box(sheet, figure_box(&overlay->figure)));
        break;
    case OVERLAY_TRACK:
        sheet_line(sheet, start, end, style);
        break;
    case OVERLAY_ARROW:
        sheet_arrow(sheet, start, end, style);
        break;
    case OVERLAY_PUSH:
        if (vec_length(vec_sub(end, start)) < SHORTEST_PUSH) {
            end = vec_advance(start, overlay->normal, SHORTEST_PUSH);
        }
        sheet_arrow(sheet, start, end, style);
        sheet_dot(sheet, start, style.stroke);
        break;
    default:
        if (!vec_is_zero(overlay->normal)) {
            sheet_line(sheet, start, vec_advance(start, overlay->normal, NORMAL_LENGTH), style);
        }
        sheet_dot(sheet, start, style.stroke);
    }
}

void overlay_draw_note(Sheet *sheet, const Overlay *overlay) {
    if (!overlay->note) {
        return;
    }
    Box subject = sheet_box(sheet, overlay_outer_box(overlay));
    if (overlay->kind != OVERLAY_FIGURE) {
        subject = box_grow(box_of_point(box_centre(subject)), SPOT_ROOM);
    }
    // The end of a long path may be off the page.
    if (!box_meets(subject, sheet->display.page) && overlay->kind == OVERLAY_ARROW) {
        subject = box_grow(box_of_point(sheet_point(sheet, overlay->start)), SPOT_ROOM);
    }
    sheet_label_beside(sheet, subject, overlay->note, LOOKS[overlay->role].style.stroke | 0xff);
}
