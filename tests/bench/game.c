#include "game.h"

#include <math.h>
#include <stdlib.h>

#include "bench.h"

void game_free(Game *game) {
    link_free(game->link);
    free(game);
}

double game_tick(void *context) {
    Game *game = context;
    game->add_tick(game);
    BenchReply reply = link_call(game->link);
    game->take_reply(game, reply);
    return reply.seconds;
}

uint32_t nearest_player(const double *x, const double *y, uint32_t count, uint32_t to) {
    uint32_t nearest = 0;
    double least = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        double squared = (x[i] - x[to]) * (x[i] - x[to]) + (y[i] - y[to]) * (y[i] - y[to]);
        if (i != to && squared < least) {
            least = squared;
            nearest = i;
        }
    }
    return nearest;
}

void check_shots(BenchReply reply) {
    for (size_t i = 0; i < reply.count; i++) {
        const Collide__V1__Result *result = reply.results[i];
        if (result->result_case == COLLIDE__V1__RESULT__RESULT_SHOT &&
            (result->shot->verdict == COLLIDE__V1__VERDICT__VERDICT_MISS ||
             result->shot->verdict == COLLIDE__V1__VERDICT__VERDICT_ABSENT)) {
            die("a shot at its target's middle missed, at time %g", result->shot->time);
        }
    }
}
