// A match with lag, jitter and lost snapshots, on a simulated clock. The shooters' screens are
// worked out here, from the snapshots alone and with no help from the engine.
#include <stdio.h>

#include "query/shot.h"
#include "support/stage.h"
#include "support/test.h"

#define TICK (1.0 / 60)
#define TICKS 600
#define PLAYERS 8
#define HEAD_RADIUS 4.0
#define DISPLAY_DELAY 0.1 // a screen shows the world this long behind its newest snapshot
#define WALL 100          // an id; it stands along x = 0
#define LATECOMER PLAYERS // the player who spawns half way through
#define SPAWN_TICK 300

static const Vec2 HEAD = {0, -14};

typedef struct LaggedMatch {
    LawCase *trial;
    const TestWorld *stage;
    Vec2 positions[TICKS][PLAYERS + 1];  // by id
    double arrivals[PLAYERS + 1][TICKS]; // of each snapshot at each client; infinite if lost
    double lags[PLAYERS + 1];            // a round trip
    int tick;
} LaggedMatch;

static unsigned honest_shots;
static unsigned lost_without_rewind;
static unsigned forged_shots;
static unsigned honest_rockets;
static unsigned lost_when_frozen;

// Players keep to a lane each, so that no third one comes between two neighbours. The first half
// are left of the wall.
static Vec2 position_at(uint32_t id, int tick, double phase) {
    double lane = 100.0 * id - 50 * (PLAYERS + 1);
    return (Vec2){lane + 15 * sin(tick * 0.11 + phase),
                  120 * sin(tick * 0.02 * (1 + id % 3) + phase)};
}

static void play_tick(LaggedMatch *match, double phase) {
    Random *random = &match->trial->random;
    Work *work = match->trial->work;
    Part parts[] = {{PART_CIRCLE, "head", .circle = {HEAD, HEAD_RADIUS}},
                    {PART_RECT, "body", .rect = {{-6, -10}, {12, 20}}}};
    for (uint32_t id = 1; id <= PLAYERS; id++) {
        Vec2 position = match->positions[match->tick][id] =
            position_at(id, match->tick, phase * id);
        if (match->tick == (id == LATECOMER ? SPAWN_TICK : 0)) {
            TestShape player = figure_of(parts, 2, (Pose){position, .scale = 1}, work);
            stage_put(match->stage, (BodySpec){.id = id}, &player);
        }
        view_cache_close(match->stage->cache);
        ck_assert((id == LATECOMER && match->tick < SPAWN_TICK) ||
                  world_set_position(match->stage->world, id, position, work));
        double delay = match->lags[id] / 2 + random_real(random, 0, 0.03);
        match->arrivals[id][match->tick] =
            random_chance(random, 0.1) ? INFINITY : match->tick * TICK + delay;
    }
    stage_step(match->stage, match->tick * TICK);
}

// What a client showed when it fired the shot that arrives now: a blend of the two snapshots that
// it had got around its display time. False if it had no such two.
static bool screen_of(const LaggedMatch *match, uint32_t shooter, uint32_t target, Moment *moment,
                      Vec2 *seen) {
    double fired = match->tick * TICK - match->lags[shooter] / 2;
    double shown = fired - match->lags[shooter] / 2 - DISPLAY_DELAY;
    int first = -1;
    int last = -1;
    for (int tick = 0; tick <= match->tick && last < 0; tick++) {
        if (match->arrivals[shooter][tick] <= fired) {
            *(tick * TICK <= shown ? &first : &last) = tick;
        }
    }
    if (first < (target == LATECOMER ? SPAWN_TICK : 0) || last < 0) {
        return false;
    }
    *moment = (Moment){shown, first * TICK, last * TICK, .has_between = true};
    Vec2 from = match->positions[first][target];
    double share = (shown - moment->first) / (moment->last - moment->first);
    *seen = vec_advance(from, vec_sub(match->positions[last][target], from), share);
    return true;
}

static Shot fire(const LaggedMatch *match, uint32_t shooter, Claim claim, const Moment *moment) {
    Work *work = match->trial->work;
    const View *present = stage_view(match->stage, NULL);
    const View *seen = moment ? view_cache_open(match->stage->cache, moment, 1, work) : present;
    Body body;
    ck_assert(view_find(present, shooter, &body));
    claim.shooter = &body;
    claim.reach = 10;
    Shot shot = {0};
    ck_assert(!seen || query_shot(present, seen, &claim, &(Filter){0}, &shot, work));
    return shot;
}

// At the upper half of the head, down to a hair from its rim, and no further than that point.
static Claim aimed(LaggedMatch *match, uint32_t shooter, uint32_t target, Vec2 seen) {
    Random *random = &match->trial->random;
    double reach = HEAD_RADIUS * (random_chance(random, 0.5) ? 0.9999 : random_real(random, 0, 1));
    Vec2 aim = vec_advance(vec_add(seen, HEAD), trig_rotation(random_real(random, -PI, 0)), reach);
    return (Claim){.target = target, .start = match->positions[match->tick][shooter], .end = aim};
}

static const char *judge_forgeries(LaggedMatch *match, uint32_t shooter, Claim honest,
                                   Moment moment) {
    Error *error = &match->trial->work->error;
    forged_shots += 2;
    Claim from_afar = honest;
    from_afar.start = vec_add(honest.end, (Vec2){0, -20});
    if (fire(match, shooter, from_afar, &moment).verdict != VERDICT_BAD_ORIGIN) {
        return "a shot from far away is not BAD_ORIGIN";
    }
    fire(match, shooter, honest, &(Moment){.time = match->tick * TICK - 1.2});
    bool refused = error->code == ERROR_OUT_OF_HISTORY;
    error_clear(error);
    if (!refused) {
        return "a shot that is too old is not OUT_OF_HISTORY";
    }
    if (moment.time < SPAWN_TICK * TICK) {
        forged_shots++;
        Claim early = aimed(match, shooter, LATECOMER, match->positions[match->tick][LATECOMER]);
        if (fire(match, shooter, early, &moment).verdict != VERDICT_ABSENT) {
            return "a shot at a player who has yet to spawn is not ABSENT";
        }
    }
    return NULL;
}

static const char *judge_shots(LaggedMatch *match, uint32_t shooter) {
    uint32_t target = shooter + 1;
    Moment moment;
    Vec2 seen;
    if (!screen_of(match, shooter, target, &moment, &seen)) {
        return NULL;
    }
    Claim claim = aimed(match, shooter, target, seen);
    Shot shot = fire(match, shooter, claim, &moment);
    if (shooter == PLAYERS / 2) {
        forged_shots++;
        return shot.verdict == VERDICT_BLOCKED && shot.hit.body == WALL
                   ? NULL
                   : "a shot through the wall is not BLOCKED by it";
    }
    honest_shots++;
    lost_without_rewind += fire(match, shooter, claim, NULL).verdict != VERDICT_HIT;
    return shot.verdict == VERDICT_HIT && shot.hit.body == target
               ? judge_forgeries(match, shooter, claim, moment)
               : "a shot that hit on the screen is no HIT";
}

// Whether a rocket meets a head on the screen of a client that has every snapshot, and when.
static bool hits_on_screen(const LaggedMatch *match, const Claim *rocket, Range times,
                           double *time) {
    const int steps = 400;
    for (int i = 0; i <= steps; i++) {
        double share = (double)i / steps;
        *time = times.low + (times.high - times.low) * share;
        int tick = MIN((int)(*time / TICK), match->tick - 1);
        Vec2 from = match->positions[tick][rocket->target];
        Vec2 to = match->positions[tick + 1][rocket->target];
        Vec2 head = vec_add(vec_advance(from, vec_sub(to, from), *time / TICK - tick), HEAD);
        Vec2 place = vec_advance(rocket->start, vec_sub(rocket->end, rocket->start), share);
        if (vec_length(vec_sub(place, head)) < HEAD_RADIUS + rocket->radius - 2 * TOLERANCE) {
            return true;
        }
    }
    return false;
}

// It was fired a round trip and the display delay ago, towards where the head would be half way.
static const char *judge_rocket(LaggedMatch *match, uint32_t shooter) {
    Random *random = &match->trial->random;
    uint32_t target = shooter + 1;
    Range times = {match->tick * TICK - match->lags[shooter] - DISPLAY_DELAY, match->tick * TICK};
    if (times.low < (target == LATECOMER ? SPAWN_TICK * TICK : 0) || shooter == PLAYERS / 2) {
        return NULL;
    }
    Vec2 start = match->positions[(int)(times.low / TICK)][shooter];
    Vec2 aim = vec_add(match->positions[(int)((times.low + times.high) / 2 / TICK)][target], HEAD);
    aim.y += random_real(random, -8, 2);
    Claim rocket = {.target = target, .start = start, .radius = 1, .reach = -1};
    rocket.end = vec_advance(start, vec_sub(aim, start), 2);
    double seen;
    if (!hits_on_screen(match, &rocket, times, &seen)) {
        return NULL;
    }
    honest_rockets++;
    Filter filter = {.ignore = &shooter, .ignore_count = 1};
    Shot shot;
    const View *frozen = stage_view(match->stage, &(Moment){.time = times.low});
    ck_assert(query_shot(frozen, frozen, &rocket, &filter, &shot, match->trial->work));
    lost_when_frozen += shot.verdict != VERDICT_HIT;
    rocket.timeline = stage_timeline(match->stage, times);
    const View *first = timeline_view(rocket.timeline);
    ck_assert(query_shot(first, first, &rocket, &filter, &shot, match->trial->work));
    return shot.verdict == VERDICT_HIT && shot.hit.time <= seen
               ? NULL
               : "a rocket that hit on the screen is no HIT, or a late one";
}

static const char *honest_shots_hit_and_forged_ones_are_refused(LawCase *trial) {
    static LaggedMatch match;
    match = (LaggedMatch){.trial = trial};
    match.stage = stage_new(trial);
    TestShape wall = figure_at(part_rect(-1, -500, 2, 1000), (Vec2){0, 0}, trial->work);
    stage_put(match.stage, (BodySpec){.id = WALL, .fixed = true}, &wall);
    for (uint32_t id = 1; id <= PLAYERS; id++) {
        match.lags[id] = random_real(&trial->random, 0.02, 0.25);
    }
    double phase = random_real(&trial->random, 0, 7);
    const char *fault = NULL;
    for (; match.tick < TICKS && !fault; match.tick++) {
        play_tick(&match, phase);
        fault = judge_shots(&match, (uint32_t)random_int(&trial->random, 1, PLAYERS - 1));
        fault = fault ? fault : judge_rocket(&match, 1 + match.tick % (PLAYERS - 1));
    }
    return fault;
}

TEST(a_lagged_match_is_judged_as_its_players_saw_it) {
    ck_assert_uint_eq(law_failures("match", honest_shots_hit_and_forged_ones_are_refused, 20, 100),
                      0);
    printf("%u honest shots hit, of which %u are lost without the rewind; %u forged ones refused\n",
           honest_shots, lost_without_rewind, forged_shots);
    ck_assert_uint_gt(lost_without_rewind, honest_shots / 2);
    printf("%u rockets hit, of which %u are lost in the world frozen at their launch\n",
           honest_rockets, lost_when_frozen);
    ck_assert_uint_gt(lost_when_frozen, honest_rockets / 4);
}
