// Look and VisibleArea, against the rays that a game would cast in their place.
#include <math.h>

#include "geom/vec.h"
#include "rooms.h"
#include "rows.h"

#define FAN_RAYS 360
#define MARGIN 32 // what a player covers in about 180 ms

// How far a ray's end may be from an outline whose chords stray as far as they usually may.
#define OUTLINE_ERROR (ROOMS_SIGHT / 1000.0)

typedef struct SightRace {
    Rooms rooms;
    Link *link;
} SightRace;

static BenchReply call_look(SightRace *race, double margin) {
    Collide__V1__Look *look = COMMAND(race->link, look);
    look->bodies = race->rooms.ids;
    look->n_bodies = ROOMS_PLAYERS;
    look->range = ROOMS_SIGHT;
    look->targets = new_layer_filter(race->link, "players");
    look->blockers = new_layer_filter(race->link, "walls");
    look->margin = margin;
    return link_call(race->link);
}

static double look_lap(void *context) {
    return call_look(context, 0).seconds;
}

static double margin_lap(void *context) {
    return call_look(context, MARGIN).seconds;
}

static double three_rays_lap(void *context) {
    SightRace *race = context;
    rooms_add_sight_rays(&race->rooms, race->link);
    return link_call(race->link).seconds;
}

static void add_area(SightRace *race, uint32_t player) {
    Collide__V1__VisibleArea *area = COMMAND(race->link, visible_area);
    area->from_body = race->rooms.ids[player];
    area->range = ROOMS_SIGHT;
    area->blockers = new_layer_filter(race->link, "walls");
}

static double fan_x[FAN_RAYS];
static double fan_y[FAN_RAYS];

static Collide__V1__Raycasts *new_fan(SightRace *race, uint32_t player) {
    static double zeros[FAN_RAYS];
    Collide__V1__Raycasts *rays = COMMAND(race->link, raycasts);
    rays->from_body = race->rooms.ids[player];
    rays->start_x = rays->start_y = zeros;
    rays->end_x = fan_x;
    rays->end_y = fan_y;
    rays->n_start_x = rays->n_start_y = rays->n_end_x = rays->n_end_y = FAN_RAYS;
    return rays;
}

static void add_fan(SightRace *race, uint32_t player) {
    new_fan(race, player)->filter = new_layer_filter(race->link, "walls");
}

static double call_for_each(SightRace *race, void (*add)(SightRace *race, uint32_t player)) {
    for (uint32_t player = 0; player < ROOMS_PLAYERS; player++) {
        add(race, player);
    }
    return link_call(race->link).seconds;
}

static double area_lap(void *context) {
    return call_for_each(context, add_area);
}

static double fan_lap(void *context) {
    return call_for_each(context, add_fan);
}

// Dies unless the Look lists each player that a ray from another meets first.
static void check_look(SightRace *race) {
    static bool listed[ROOMS_PLAYERS][ROOMS_PLAYERS];
    const Collide__V1__Seen *seen = call_look(race, 0).results[0]->seen;
    for (size_t i = 0; i < seen->n_eye; i++) {
        listed[seen->eye[i]][seen->target[i] - 1] = true;
    }
    size_t met = 0;
    for (uint32_t eye = 0; eye < ROOMS_PLAYERS; eye++) {
        new_fan(race, eye);
        const uint32_t *bodies = link_call(race->link).results[0]->packed_hits->body;
        for (size_t i = 0; i < FAN_RAYS; i++) {
            bool is_player = bodies[i] != 0 && bodies[i] < ROOMS_LEVEL;
            met += is_player;
            if (is_player && !listed[eye][bodies[i] - 1]) {
                die("a ray from player %u meets %u, who is not listed", eye + 1, bodies[i]);
            }
        }
    }
    if (met == 0) {
        die("no ray meets a player");
    }
}

static double distance_to_outline(const Collide__V1__Area *area, Vec2 point) {
    const Vec2 *corners = (const Vec2 *)area->points;
    size_t count = area->n_points / 2;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        Vec2 nearest = vec_nearest_between(corners[i], corners[(i + 1) % count], point);
        least = fmin(least, vec_length(vec_sub(nearest, point)));
    }
    return least;
}

// Dies unless each ray of the fan ends on the outline.
static void check_area(SightRace *race, uint32_t player) {
    add_area(race, player);
    add_fan(race, player);
    BenchReply reply = link_call(race->link);
    Vec2 eye = {race->rooms.x[player], race->rooms.y[player]};
    for (size_t i = 0; i < FAN_RAYS; i++) {
        double fraction = reply.results[1]->packed_hits->fraction[i];
        Vec2 end = vec_advance(eye, (Vec2){fan_x[i], fan_y[i]}, fraction);
        if (distance_to_outline(reply.results[0]->area, end) > OUTLINE_ERROR) {
            die("ray %zu of player %u ends off the visible area's outline", i, player + 1);
        }
    }
}

void bench_sight(void) {
    for (size_t i = 0; i < FAN_RAYS; i++) {
        fan_x[i] = ROOMS_SIGHT * cos(2 * M_PI * (double)i / FAN_RAYS);
        fan_y[i] = ROOMS_SIGHT * sin(2 * M_PI * (double)i / FAN_RAYS);
    }
    Server server = server_start(1, NULL, NULL);
    SightRace race = {.link = link_new(&server)};
    rooms_init(&race.rooms);
    rooms_upload(&race.rooms, race.link);
    rooms_add_door_poses(&race.rooms, race.link, 0);
    link_call(race.link);
    check_look(&race);
    for (uint32_t player = 0; player < ROOMS_PLAYERS; player++) {
        check_area(&race, player);
    }
    Rival rays = {three_rays_lap, &race, .label = "three rays a pair"};
    report_race("sight/look", "of the rays' time", (Rival){look_lap, &race, .label = "Look"}, rays,
                BOUND_AT_MOST, 1);
    report_race("sight/look-with-margin", "of the rays' time",
                (Rival){margin_lap, &race, .label = "Look"}, rays, BOUND_AT_MOST, 2);
    report_race("sight/visible-area", "as fast as rays",
                (Rival){fan_lap, &race, .label = "360 rays", .units = ROOMS_PLAYERS},
                (Rival){area_lap, &race, .label = "VisibleArea", .units = ROOMS_PLAYERS},
                BOUND_AT_LEAST, 3);
    link_free(race.link);
    process_stop(server.process);
}
