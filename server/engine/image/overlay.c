// Turns each query and its answer into figures, tracks, spots and pushes.
#include "image/overlay_draw.h"

#include <stdio.h>
#include <string.h>

#include "shape/mask_build.h"

// More would hide the world that they are about.
#define MAX_OVERLAYS 16384

// How many chords stand for the edge of an eye's range.
#define RIM_CHORDS 64

struct HeldShape {
    HeldShape *next;
    const Shape *shape;
};

void overlays_fini(Overlays *overlays) {
    for (HeldShape *held = overlays->held; held; held = held->next) {
        shape_release(held->shape);
    }
    arena_fini(&overlays->arena);
    *overlays = (Overlays){.arena = overlays->arena};
}

static bool has_room(Overlays *overlays) {
    overlays->left_out |= overlays->count == MAX_OVERLAYS;
    return !overlays->left_out && overlays->error.code == ERROR_NONE;
}

// NULL on failure, after which nothing is drawn.
static void *copy(Overlays *overlays, const void *data, size_t size) {
    void *room = has_room(overlays) ? arena_alloc(&overlays->arena, size, &overlays->error) : NULL;
    return room && size > 0 ? memcpy(room, data, size) : room;
}

static const char *copy_text(Overlays *overlays, const char *text) {
    return text ? copy(overlays, text, strlen(text) + 1) : NULL;
}

static void add(Overlays *overlays, Overlay overlay) {
    overlay.note = copy_text(overlays, overlay.note);
    Overlay *added = copy(overlays, &overlay, sizeof overlay);
    if (added) {
        *(overlays->last ? &overlays->last->next : &overlays->first) = added;
        overlays->last = added;
        overlays->count++;
    }
}

static const Part *copy_parts(Overlays *overlays, const Part *original, uint32_t count) {
    Part *parts = copy(overlays, original, count * sizeof *parts);
    for (Part *part = parts; parts && part < parts + count; part++) {
        part->name = NULL;
        switch (part->kind) {
        case PART_POLYGON:
        case PART_POLYLINE:
            part->outline.points =
                copy(overlays, part->outline.points, part->outline.count * sizeof(Vec2));
            break;
        case PART_MASK: {
            Mask *tiles = copy(overlays, part->mask.tiles, sizeof *tiles);
            if (!tiles ||
                !mask_init_copy(tiles, part->mask.tiles, &overlays->arena, &overlays->error)) {
                return NULL;
            }
            part->mask.tiles = tiles;
            part->mask.bits.words = NULL;
            break;
        }
        case PART_RECT:
        case PART_CIRCLE:
        case PART_CAPSULE:
        case PART_SEGMENT:
            break;
        }
    }
    return parts;
}

// A figure that outlasts the command: a world's shape is retained, a command's own is copied.
static Figure keep(Overlays *overlays, const Placed *placed) {
    Figure figure = figure_of(placed);
    if (placed->shape->references == 0) {
        figure.parts = copy_parts(overlays, figure.parts, figure.part_count);
        return figure;
    }
    HeldShape *held = copy(overlays, &(HeldShape){overlays->held, placed->shape}, sizeof *held);
    if (held) {
        shape_retain(held->shape);
        overlays->held = held;
    }
    return figure;
}

static void add_figure(Overlays *overlays, Role role, Figure figure, const char *note) {
    add(overlays, (Overlay){.kind = OVERLAY_FIGURE, .role = role, .figure = figure, .note = note});
}

static void add_track(Overlays *overlays, OverlayKind kind, Role role, Vec2 start, Vec2 end) {
    add(overlays, (Overlay){.kind = kind, .role = role, .start = start, .end = end});
}

static void add_hit(Overlays *overlays, Role role, const Hit *hit, const char *note) {
    add(overlays, (Overlay){.kind = OVERLAY_SPOT,
                            .role = role,
                            .start = hit->point,
                            .normal = hit->normal,
                            .note = note});
}

static Vec2 centre_of(const Figure *figure) {
    Vec2 centre = box_is_empty(figure->box) ? (Vec2){0} : box_centre(figure->box);
    return transform_point(&figure->transform, centre);
}

static Figure moved_by(Figure figure, Vec2 delta, double turn) {
    transform_move(&figure.transform, delta, turn);
    return figure;
}

// Several queries often rewind one body to one time.
static bool shows_rewound(const Overlays *overlays, const Placed *placed) {
    const Overlay *overlay = overlays->first;
    for (int i = 0; overlay && i < MAX_LABELS; i++, overlay = overlay->next) {
        if (overlay->role == ROLE_REWOUND && figure_equal(overlay->figure, figure_of(placed))) {
            return true;
        }
    }
    return false;
}

// A body as it was at that time, if it is not the same now.
static void add_past_body(Overlays *overlays, const View *present, const Body *then, double time) {
    Body now;
    bool lives = !then->removed && view_find(present, then->id, &now);
    if ((lives && figure_equal(figure_of(&then->placed), figure_of(&now.placed))) ||
        shows_rewound(overlays, &then->placed)) {
        return;
    }
    Figure figure = keep(overlays, &then->placed);
    char note[LABEL_SIZE];
    (void)snprintf(note, sizeof note, "at time %.15g%s", time, lives ? "" : ", since removed");
    add_figure(overlays, ROLE_REWOUND, figure, note);
    if (lives) {
        Figure today = figure_of(&now.placed);
        add_track(overlays, OVERLAY_ARROW, ROLE_REWOUND, centre_of(&figure), centre_of(&today));
    }
}

// The same for a body as a query about the past saw it.
static void add_rewound(Overlays *overlays, ViewPair views, uint32_t id) {
    Body then;
    if (views.seen != views.present && has_room(overlays) && view_find(views.seen, id, &then)) {
        add_past_body(overlays, views.present, &then, view_time(views.seen));
    }
}

// With `noted`, each says how long its push or its distance is.
static void add_contacts(Overlays *overlays, const Contacts *contacts, bool noted) {
    for (uint32_t i = 0; contacts->geometry && i < contacts->count && has_room(overlays); i++) {
        const ContactGeometry *geometry = &contacts->geometry[i];
        Overlay overlay = overlay_of_contact(contacts, i);
        char note[LABEL_SIZE];
        if (contacts->flags[i] & CONTACT_SWEPT) {
            (void)snprintf(note, sizeof note, "met at %.2f of the tick", geometry->fraction);
            overlay.note = note;
        } else if (noted && overlay.kind != OVERLAY_SPOT) {
            (void)snprintf(note, sizeof note, "%s %.3g", geometry->depth > 0 ? "push" : "gap",
                           MAX(geometry->depth, geometry->distance));
            overlay.note = note;
        }
        add(overlays, overlay);
    }
}

void overlays_add_contacts(Overlays *overlays, ViewPair views, const Probe *probe,
                           const Contacts *contacts) {
    if (probe) {
        add_figure(overlays, ROLE_PROBE, keep(overlays, &probe->placed), NULL);
    }
    for (uint32_t i = 0; views.seen != views.present && i < MIN(contacts->count, MAX_OVERLAYS);
         i++) {
        if (!probe) {
            add_rewound(overlays, views, contacts->a[i]);
        }
        add_rewound(overlays, views, contacts->b[i]);
    }
    add_contacts(overlays, contacts, probe != NULL);
}

static void add_pair_probe(Overlays *overlays, ViewPair views, const Probe *probe) {
    add_figure(overlays, ROLE_PROBE, keep(overlays, &probe->placed), NULL);
    if (probe->rewound) {
        add_rewound(overlays, views, probe->asker.id);
    }
}

void overlays_add_pair(Overlays *overlays, ViewPair views, const Probe *a, const Probe *b,
                       const Contacts *contact) {
    add_pair_probe(overlays, views, a);
    add_pair_probe(overlays, views, b);
    if (!box_is_empty(a->placed.shape->box) && !box_is_empty(b->placed.shape->box)) {
        add_contacts(overlays, contact, true);
    }
}

// A straight path that got as far as `fraction`. `overlay` has its role, whole extent and note.
static void add_path(Overlays *overlays, Overlay overlay, double fraction) {
    Vec2 end = overlay.end;
    overlay.kind = fraction < 1 ? OVERLAY_TRACK : OVERLAY_ARROW;
    overlay.end = vec_advance(overlay.start, vec_sub(end, overlay.start), fraction);
    if (fraction < 1) {
        add_track(overlays, OVERLAY_ARROW, ROLE_UNTRAVELLED, overlay.end, end);
    }
    add(overlays, overlay);
}

void overlays_add_sweep(Overlays *overlays, ViewPair views, const Probe *probe, const Sweep *sweep,
                        const Hits *hits) {
    bool stopped = hits->count == sweep->max_hits;
    const Hit *last = stopped ? &hits->items[hits->count - 1] : NULL;
    double fraction = last ? MAX(last->fraction, last->exit_fraction) : 1;
    Figure figure = keep(overlays, &probe->placed);
    Vec2 start = sweep->turn == 0 ? centre_of(&figure) : figure.transform.position;
    add_figure(overlays, ROLE_PATH, figure, NULL);
    if (figure.part_count > 0) {
        Figure reached =
            moved_by(figure, vec_scale(sweep->delta, fraction), sweep->turn * fraction);
        add_figure(overlays, ROLE_PATH, reached, NULL);
    }
    Overlay path = {.role = ROLE_PATH, .start = start, .end = vec_add(start, sweep->delta)};
    add_path(overlays, path, fraction);
    for (uint32_t i = 0; i < hits->count && has_room(overlays); i++) {
        const Hit *hit = &hits->items[i];
        Body then;
        if (!sweep->timeline) {
            add_rewound(overlays, views, hit->body);
        } else if (timeline_find(sweep->timeline, hit->fraction, hit->body, &then)) {
            add_past_body(overlays, views.present, &then, hit->time);
        }
        if (hit->exit_fraction > hit->fraction) {
            add_track(overlays, OVERLAY_TRACK, ROLE_PIERCED, hit->point,
                      vec_advance(start, sweep->delta, hit->exit_fraction));
        }
        char name[LABEL_SIZE];
        canvas_shorten(name, hit->feature.name ? hit->feature.name : "");
        add_hit(overlays, ROLE_PATH, hit, *name ? name : NULL);
    }
}

void overlays_add_rays(Overlays *overlays, ViewPair views, const Rays *rays,
                       const PackedHits *hits) {
    for (uint32_t i = 0; i < rays->count && has_room(overlays); i++) {
        Vec2 start = vec_add(rays->origin, (Vec2){rays->start_x[i], rays->start_y[i]});
        Vec2 end = vec_add(rays->origin, (Vec2){rays->end_x[i], rays->end_y[i]});
        // In a fan of rays, the parts that were not reached would only be clutter.
        end = vec_advance(start, vec_sub(end, start), hits->fraction[i]);
        add(overlays, (Overlay){.kind = OVERLAY_TRACK,
                                .role = ROLE_PATH,
                                .start = start,
                                .end = end,
                                .radius = rays->radius});
        if (hits->body[i]) {
            add_rewound(overlays, views, hits->body[i]);
            Vec2 normal = {hits->normal_x[i], hits->normal_y[i]};
            add_hit(overlays, ROLE_PATH, &(Hit){.point = vec_advance(end, normal, -rays->radius)},
                    NULL);
        }
    }
}

// The points are from `origin`.
static void add_outline(Overlays *overlays, Role role, Vec2 origin, const Vec2 *points,
                        uint32_t count) {
    Part part = {.kind = PART_POLYGON, .outline = {points, count}};
    Figure figure = {.parts = copy_parts(overlays, &part, 1),
                     .part_count = 1,
                     .box = piece_box(&(Piece){.points = points, .count = count}),
                     .transform = transform_at(origin)};
    add_figure(overlays, role, figure, NULL);
}

// The eye, and the edge of its range and cone.
static void add_gaze(Overlays *overlays, const Gaze *gaze) {
    bool is_cone = !gaze_is_all_round(gaze);
    double half_angle = is_cone ? gaze->half_angle : PI;
    Vec2 rim[RIM_CHORDS + 2] = {0};
    for (int i = 0; i <= RIM_CHORDS; i++) {
        double angle = gaze->facing + half_angle * (2.0 * i / RIM_CHORDS - 1);
        rim[i] = vec_scale(trig_rotation(angle), gaze->range);
    }
    add_outline(overlays, ROLE_RANGE, gaze->position, rim, RIM_CHORDS + (is_cone ? 2 : 0));
    add_hit(overlays, ROLE_SEEN, &(Hit){.point = gaze->position}, NULL);
}

void overlays_add_look(Overlays *overlays, ViewPair views, const Eyes *eyes,
                       const Sightings *sightings) {
    uint32_t next = 0;
    for (uint32_t eye = 0; eye < MIN(eyes->count, MAX_OVERLAYS) && has_room(overlays); eye++) {
        Gaze gaze;
        Body target;
        if (eyes_gaze(eyes, eye, views.present, &gaze)) {
            add_gaze(overlays, &gaze);
        }
        for (; next < sightings->count && sightings->eye[next] == eye && has_room(overlays) &&
               view_find(views.seen, sightings->target[next], &target);
             next++) {
            bool by_margin = sightings->flags[next] & SIGHTING_BY_MARGIN;
            double exposure = sightings->exposure && !by_margin ? sightings->exposure[next] : 1;
            char note[LABEL_SIZE];
            (void)snprintf(note, sizeof note, "%.3g%% exposed", 100 * exposure);
            Figure figure = figure_of(&target.placed);
            add_rewound(overlays, views, target.id);
            add(overlays, (Overlay){.kind = OVERLAY_ARROW,
                                    .role = by_margin ? ROLE_NEARLY_SEEN : ROLE_SEEN,
                                    .start = gaze.position,
                                    .end = centre_of(&figure),
                                    .note = exposure < 1 ? note : NULL});
        }
    }
}

void overlays_add_area(Overlays *overlays, const Gaze *gaze, const AreaPoints *points) {
    if (points->count > 0) {
        add_outline(overlays, ROLE_AREA, VEC_ZERO, points->items, points->count);
    }
    add_hit(overlays, ROLE_AREA, &(Hit){.point = gaze->position}, NULL);
}

void overlays_add_move(Overlays *overlays, ViewPair views, const Probe *probe, const Move *move,
                       const Moved *moved) {
    Figure figure = keep(overlays, &probe->placed);
    Vec2 origin = figure.transform.position;
    Vec2 centre = centre_of(&figure);
    add_figure(overlays, ROLE_MOVE, figure, moved->stuck ? "stuck" : NULL);
    if (moved->hits.count > 0 || moved->stuck) {
        add_track(overlays, OVERLAY_ARROW, ROLE_UNTRAVELLED, centre, vec_add(centre, move->delta));
    }
    if (!vec_is_zero(moved->push)) {
        add_track(overlays, OVERLAY_ARROW, ROLE_PUSH, centre, vec_add(centre, moved->push));
    }
    const Vec2 *corners = moved->corners.items;
    Vec2 offset = vec_sub(centre, origin);
    for (uint32_t i = 1; i < moved->corners.count; i++) {
        add_track(overlays, i + 1 < moved->corners.count ? OVERLAY_TRACK : OVERLAY_ARROW, ROLE_MOVE,
                  vec_add(corners[i - 1], offset), vec_add(corners[i], offset));
    }
    add_figure(overlays, ROLE_MOVE, moved_by(figure, vec_sub(moved->position, origin), 0), NULL);
    for (uint32_t i = 0; i < moved->hits.count; i++) {
        add_rewound(overlays, views, moved->hits.items[i].body);
        add_hit(overlays, ROLE_MOVE, &moved->hits.items[i], NULL);
    }
    add_rewound(overlays, views, moved->floor);
}

void overlays_add_shot(Overlays *overlays, ViewPair views, const Claim *claim, const Shot *shot) {
    static const struct {
        const char *name;
        Role role;
    } VERDICTS[] = {
        [VERDICT_HIT] = {"HIT", ROLE_HIT},
        [VERDICT_MISS] = {"MISS", ROLE_MISS},
        [VERDICT_BLOCKED] = {"BLOCKED", ROLE_REFUSED},
        [VERDICT_ABSENT] = {"ABSENT", ROLE_REFUSED},
        [VERDICT_BAD_ORIGIN] = {"BAD_ORIGIN", ROLE_REFUSED},
    };
    const char *verdict = VERDICTS[shot->verdict].name;
    Role role = VERDICTS[shot->verdict].role;
    bool landed = shot->verdict == VERDICT_HIT || shot->verdict == VERDICT_BLOCKED;
    char detail[LABEL_SIZE] = "";
    if (shot->verdict == VERDICT_HIT && shot->hit.feature.name) {
        canvas_shorten(detail, shot->hit.feature.name);
    } else if (shot->verdict == VERDICT_MISS && claim->target) {
        (void)snprintf(detail, sizeof detail, "by %.3g", shot->miss_distance);
    }
    char note[2 * LABEL_SIZE];
    (void)snprintf(note, sizeof note, "%s%s%s", verdict, *detail ? " " : "", detail);

    views.seen = shot->then;
    add_rewound(overlays, views, claim->target);
    add_hit(overlays, role, &(Hit){.point = claim->start}, NULL);
    Overlay path = {.role = role,
                    .start = claim->start,
                    .end = claim->end,
                    .radius = claim->radius,
                    .note = landed ? NULL : note};
    add_path(overlays, path, landed ? shot->hit.fraction : 1);
    if (landed) {
        add_rewound(overlays, views, shot->hit.body == claim->target ? 0 : shot->hit.body);
        add_hit(overlays, role, &shot->hit, note);
    }
}
