// `margin` lists whatever could come into sight, and little else.
#include <stdio.h>
#include <string.h>

#include "support/lookout.h"
#include "support/test.h"

// The level, in tiles: rooms behind walls one tile thick, with doorways and pillars.
#define PITCH 9
#define ROOMS_ACROSS 4
#define TILES (ROOMS_ACROSS * PITCH + 1)
#define LEVEL 1000 // its id; ghosts' follow
#define PLAYERS 16
#define RADIUS 0.4
#define RANGE 16.0

// Moves are tried in this many directions, at the whole margin and at half of it.
#define HEADINGS 16
#define MOVES (2 * HEADINGS + 1)
// They stop a hair short, as an eye that ends exactly on a segment would see both of its sides.
#define SHORT 0.999

static const uint32_t ONLY_LEVEL[] = {LEVEL};

typedef struct Dungeon {
    const TestWorld *walls; // the level alone
    const TestWorld *stage; // with the players
    TestShape level;
    TestShape players[PLAYERS]; // player i is body i + 1
    uint32_t ids[PLAYERS];
} Dungeon;

static Part rooms_mask(LawCase *trial) {
    Random *random = &trial->random;
    Part part = {.kind = PART_MASK, .mask.cell = {1, 1}};
    ck_assert(bitmap_init(&part.mask.bits, TILES, TILES, trial->work));
    for (uint32_t line = 0; line < TILES; line += PITCH) {
        for (uint32_t side = 0; side < 2 * ROOMS_ACROSS; side++) {
            bool has_door = line > 0 && line + 1 < TILES && random_chance(random, 0.75);
            int door = has_door ? random_int(random, 1, PITCH - 2) : -2;
            for (int k = 0; k <= PITCH; k++) {
                uint32_t along = side / 2 * PITCH + (uint32_t)k;
                if (k != door && k != door + 1) {
                    bitmap_set(&part.mask.bits, side % 2 ? line : along, side % 2 ? along : line);
                }
            }
        }
    }
    for (int pillar = 0; pillar < ROOMS_ACROSS * ROOMS_ACROSS; pillar++) {
        uint32_t i = (uint32_t)random_int(random, 0, TILES - 1);
        bitmap_set(&part.mask.bits, i, (uint32_t)random_int(random, 0, TILES - 1));
    }
    return part;
}

// Half of the levels are upright, with their players on half tiles, where ties are common.
static Dungeon dungeon_random(LawCase *trial) {
    Random *random = &trial->random;
    bool grid = random_chance(random, 0.5);
    Part mask = rooms_mask(trial);
    Pose pose = {.angle = grid ? 0 : random_real(random, 0, 7), .scale = 1};
    Dungeon dungeon = {.level = figure_of(&mask, 1, pose, trial->work)};
    dungeon.walls = stage_new(trial);
    dungeon.stage = stage_new(trial);
    stage_put(dungeon.walls, (BodySpec){.id = LEVEL}, &dungeon.level);
    stage_put(dungeon.stage, (BodySpec){.id = LEVEL}, &dungeon.level);
    Part circle = {PART_CIRCLE, .circle.radius = grid ? 0.5 : RADIUS};
    for (uint32_t i = 0; i < PLAYERS; i++) {
        do {
            Vec2 at = {random_real(random, 1, TILES - 1), 0};
            at.y = random_real(random, 1, TILES - 1);
            at = grid ? (Vec2){floor(2 * at.x) / 2, floor(2 * at.y) / 2} : at;
            at = transform_point(&dungeon.level.placed.transform, at);
            dungeon.players[i] = figure_at(circle, at, trial->work);
        } while (figures_overlap(&dungeon.players[i], VEC_ZERO, &dungeon.level, trial->work));
        dungeon.ids[i] = i + 1;
        stage_put(dungeon.stage, (BodySpec){.id = i + 1}, &dungeon.players[i]);
    }
    return dungeon;
}

// A bit for each player that is listed for each.
static void look_all(const Dungeon *dungeon, double margin, uint32_t listed[PLAYERS]) {
    Eyes eyes = {PLAYERS,
                 dungeon->ids,
                 .range = RANGE,
                 .margin = margin,
                 .targets = {.ignore = ONLY_LEVEL, .ignore_count = 1},
                 .blockers = {.ignore = dungeon->ids, .ignore_count = PLAYERS}};
    Sightings seen = stage_look(dungeon->stage, eyes);
    memset(listed, 0, PLAYERS * sizeof *listed);
    for (uint32_t i = 0; i < seen.count; i++) {
        listed[seen.eye[i]] |= 1U << (seen.target[i] - 1);
    }
}

// Where a figure stops on move number `index`.
static TestShape after_move(const TestWorld *walls, const TestShape *figure, int index,
                            double margin) {
    double length = index == 0 ? 0 : SHORT * (index <= HEADINGS ? margin : margin / 2);
    Vec2 delta = vec_scale(trig_rotation(2 * PI * index / HEADINGS), length);
    Hit hit = index == 0 ? (Hit){0} : stage_sweep(walls, figure, delta);
    return figure_moved(figure, vec_scale(delta, hit.body ? SHORT * hit.fraction : 1));
}

// What eyes at each of the places that one can reach see of the ghosts, which are bodies from
// LEVEL + 1 up: the targets at each of the places that they can reach.
static uint32_t ghosts_seen(const TestWorld *walls, const TestWorld *haunted, Vec2 position,
                            Eyes eyes, double margin) {
    double x[MOVES];
    double y[MOVES];
    TestShape eye = figure_point(position);
    for (int i = 0; i < MOVES; i++) {
        Vec2 at = after_move(walls, &eye, i, margin).pose.position;
        x[i] = at.x;
        y[i] = at.y;
    }
    eyes.count = MOVES;
    eyes.x = x;
    eyes.y = y;
    eyes.targets = (Filter){.sensors = true};
    Sightings seen = stage_look(haunted, eyes);
    uint32_t owners = 0;
    for (uint32_t i = 0; i < seen.count; i++) {
        owners |= seen.target[i] > LEVEL ? 1U << (seen.target[i] - LEVEL - 1) / MOVES : 0;
    }
    return owners;
}

static void put_ghosts(const TestWorld *walls, const TestWorld *haunted, uint32_t owner,
                       const TestShape *figure, double margin) {
    for (int i = 0; i < MOVES; i++) {
        TestShape ghost = after_move(walls, figure, i, margin);
        BodySpec body = {.id = LEVEL + 1 + owner * MOVES + (uint32_t)i, .sensor = true};
        stage_put(haunted, body, &ghost);
    }
}

static unsigned needed_pairs;
static unsigned listed_pairs;

static const char *none_is_missed_among_rooms(LawCase *trial) {
    Dungeon dungeon = dungeon_random(trial);
    double margin = random_int(&trial->random, 1, 4) * 0.5;
    const TestWorld *haunted = stage_new(trial);
    stage_put(haunted, (BodySpec){.id = LEVEL}, &dungeon.level);
    for (uint32_t i = 0; i < PLAYERS; i++) {
        put_ghosts(dungeon.walls, haunted, i, &dungeon.players[i], margin);
    }
    uint32_t listed[PLAYERS];
    look_all(&dungeon, margin, listed);
    for (uint32_t i = 0; i < PLAYERS; i++) {
        Vec2 eye = dungeon.players[i].pose.position;
        uint32_t needed =
            ghosts_seen(dungeon.walls, haunted, eye, (Eyes){.range = RANGE}, margin) & ~(1U << i);
        needed_pairs += (unsigned)__builtin_popcount(needed);
        listed_pairs += (unsigned)__builtin_popcount(listed[i]);
        if (needed & ~listed[i]) {
            return "a pair that could see is not listed";
        }
    }
    return NULL;
}

TEST(among_rooms_every_pair_that_could_see_is_listed_and_few_others) {
    ck_assert_uint_eq(law_failures("rooms", none_is_missed_among_rooms, 20, 100), 0);
    printf("%u pairs could see; %.3f are listed for each\n", needed_pairs,
           (double)listed_pairs / needed_pairs);
    ck_assert_double_le(listed_pairs, 1.5 * needed_pairs);
}

static unsigned needed_figures;
static unsigned missed_figures;

// Here targets overlap blockers, and eyes lie in them and on them. One that could slide out of a
// seam counts as buried, and is a miss.
static const char *count_misses_among_figures(LawCase *trial) {
    Lookout lookout = lookout_random(trial, false);
    double margin = lookout.style.grid ? random_int(&trial->random, 1, 4) * 0.5
                                       : random_real(&trial->random, 0.1, 5);
    LookoutReport report = lookout_look(&lookout, false, margin);
    for (uint32_t k = 0; k < lookout.count; k++) {
        if (!lookout.is_target[k] || report.exposure[k] >= 0) {
            needed_figures += report.exposure[k] > 0;
            continue;
        }
        const TestWorld *walls = stage_new(trial);
        const TestWorld *haunted = stage_new(trial);
        for (uint32_t i = 0; i < lookout.count; i++) {
            if (lookout.is_blocker[i] && i != k) {
                stage_put(walls, (BodySpec){.id = i + 1}, &lookout.figures[i]);
                stage_put(haunted, (BodySpec){.id = i + 1}, &lookout.figures[i]);
            }
        }
        put_ghosts(walls, haunted, 0, &lookout.figures[k], margin);
        Eyes eyes = {.range = lookout.gaze.range};
        missed_figures += ghosts_seen(walls, haunted, lookout.gaze.position, eyes, margin);
    }
    return NULL;
}

TEST(among_figures_of_every_kind_at_most_one_in_a_thousand_is_missed) {
    ck_assert_uint_eq(law_failures("figures", count_misses_among_figures, 2000, 100), 0);
    printf("%u of at least %u that could see are missed\n", missed_figures, needed_figures);
    ck_assert_uint_le(1000 * missed_figures, needed_figures);
}

// A match in which a client shows the others as they were some time ago, between two snapshots,
// and itself where it will be when its input arrives.
#define MATCH_TICKS 300
#define SPEED 0.08      // tiles a tick: about 5 a second
#define DISPLAY_DELAY 6 // ticks
#define LONGEST_LAG 15  // a round trip, in ticks
#define LONGEST_GAP 3   // between the snapshots that arrive

typedef struct Screens {
    unsigned shown;       // enemies that were in sight on a screen
    unsigned late;        // of those, the ones that a snapshot lacked
    unsigned late_bare;   // the same without a margin
    unsigned hidden;      // enemies that were in range and out of sight
    unsigned kept_secret; // of those, the ones that were not sent
} Screens;

static Screens screens;

typedef struct MatchTick {
    Vec2 positions[PLAYERS];
    uint32_t sent[PLAYERS];
    uint32_t in_sight[PLAYERS];
} MatchTick;

static void place_player(Dungeon *dungeon, uint32_t player, Vec2 position) {
    TestShape *figure = &dungeon->players[player];
    *figure = figure_moved(figure, vec_sub(position, figure->pose.position));
    view_cache_close(dungeon->stage->cache);
    ck_assert(
        world_set_position(dungeon->stage->world, player + 1, position, dungeon->stage->work));
}

static void play_match(LawCase *trial, Dungeon *dungeon, MatchTick *ticks) {
    Vec2 headings[PLAYERS];
    for (MatchTick *tick = ticks; tick < ticks + MATCH_TICKS; tick++) {
        for (uint32_t i = 0; i < PLAYERS; i++) {
            if (tick == ticks || random_chance(&trial->random, 0.02)) {
                headings[i] = vec_scale(trig_rotation(random_real(&trial->random, 0, 7)), SPEED);
            }
            Move move = {.delta = headings[i], .max_results = NO_LIMIT};
            tick->positions[i] = stage_move(dungeon->walls, &dungeon->players[i], &move).position;
            place_player(dungeon, i, tick->positions[i]);
        }
        look_all(dungeon, SPEED * (LONGEST_LAG + DISPLAY_DELAY + LONGEST_GAP), tick->sent);
        look_all(dungeon, 0, tick->in_sight);
        for (uint32_t pair = 0; pair < PLAYERS * PLAYERS; pair++) {
            uint32_t i = pair / PLAYERS;
            uint32_t k = pair % PLAYERS;
            bool hidden = i != k && !(tick->in_sight[i] >> k & 1) &&
                          vec_length(vec_sub(tick->positions[i], tick->positions[k])) < RANGE;
            screens.hidden += hidden;
            screens.kept_secret += hidden && !(tick->sent[i] >> k & 1);
        }
    }
}

static void judge_screen(LawCase *trial, Dungeon *dungeon, const MatchTick *first,
                         uint32_t player) {
    Random *random = &trial->random;
    const MatchTick *last = first + random_int(random, 1, LONGEST_GAP);
    const MatchTick *predicted = last + DISPLAY_DELAY + random_int(random, 1, LONGEST_LAG);
    double share = random_real(random, 0, 1);
    for (uint32_t i = 0; i < PLAYERS; i++) {
        Vec2 way = vec_sub(last->positions[i], first->positions[i]);
        place_player(dungeon, i,
                     i == player ? predicted->positions[i]
                                 : vec_advance(first->positions[i], way, share));
    }
    uint32_t shown[PLAYERS];
    look_all(dungeon, 0, shown);
    screens.shown += (unsigned)__builtin_popcount(shown[player]);
    screens.late +=
        (unsigned)__builtin_popcount(shown[player] & ~(first->sent[player] & last->sent[player]));
    screens.late_bare += (unsigned)__builtin_popcount(
        shown[player] & ~(first->in_sight[player] & last->in_sight[player]));
}

static const char *no_enemy_appears_late(LawCase *trial) {
    static MatchTick ticks[MATCH_TICKS];
    Dungeon dungeon = dungeon_random(trial);
    play_match(trial, &dungeon, ticks);
    unsigned before = screens.late;
    for (int tick = 0; tick + LONGEST_GAP + DISPLAY_DELAY + LONGEST_LAG < MATCH_TICKS; tick++) {
        for (uint32_t player = (uint32_t)tick % 4; player < PLAYERS; player += 4) {
            judge_screen(trial, &dungeon, &ticks[tick], player);
        }
    }
    return screens.late > before ? "a screen would show an enemy that was not sent" : NULL;
}

TEST(in_a_lagged_match_no_enemy_appears_late_and_most_stay_secret) {
    ck_assert_uint_eq(law_failures("match", no_enemy_appears_late, 4, 100), 0);
    printf("%u enemies on screens, of which %u are late without a margin; %.1f%% of %u hidden "
           "ones stay secret\n",
           screens.shown, screens.late_bare, 100.0 * screens.kept_secret / screens.hidden,
           screens.hidden);
    ck_assert_uint_gt(screens.late_bare, 0);
    ck_assert_uint_gt(screens.kept_secret, screens.hidden / 2);
}
