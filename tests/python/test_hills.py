"""The playground's side view, played by script. With $COLLIDE_FRAMES, frames are saved there."""

import itertools
import os
import random
import sys
from pathlib import Path

import collide
import pygame
import pytest
from collide import Vec2
from pytest import approx
from support import wire

sys.path.insert(0, str(wire.ROOT / "client-examples/pygame"))

import art  # noqa: E402
import hills  # noqa: E402

STILL, LEFT, RIGHT, JUMP, DROP = Vec2(0, 0), Vec2(-1, 0), Vec2(1, 0), Vec2(0, -1), Vec2(0, 1)
STRIDE = hills.WALK_SPEED * art.SECONDS_A_TICK
FIRST_SEED = int(os.environ.get("COLLIDE_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("COLLIDE_ROUNDS", 2)))


@pytest.fixture
def game(world):
    game = hills.Hills(world)
    until(game, lambda: game.motion.floor)
    return game


def frame_of(game, name):
    pygame.font.init()
    screen = pygame.Surface((art.WIDTH, art.HEIGHT))
    game.paint(art.Painter(screen), debug=False)
    if folder := os.environ.get("COLLIDE_FRAMES"):
        pygame.image.save(screen, str(Path(folder, f"{name}.png")))
    return screen


def until(game, condition, steering=STILL, most=600):
    """Returns the player's floor after each tick."""
    floors = []
    while not condition():
        assert len(floors) < most, f"no progress from {game.player.position}"
        game.tick(steering)
        floors.append(game.motion.floor)
    return floors


def wait(game, ticks, steering=STILL):
    end = game.ticks + ticks
    return until(game, lambda: game.ticks == end, steering, ticks)


def walk_to(game, x):
    way = RIGHT if x > game.player.position.x else LEFT
    return until(game, lambda: (game.player.position.x - x) * way.x >= 0, way)


def wait_for(game, lift, share):
    return until(game, lambda: game.ticks % lift.ticks == round(share * lift.ticks))


def put_on(game, lift, offset):
    game.player.teleport(lift.body.position + (offset, -40))
    game.motion = hills.Motion()
    until(game, lambda: game.motion.floor == lift.body.id, most=60)


def test_the_walker_crosses_the_hills_at_full_pace_and_keeps_its_floor(game):
    for way in (RIGHT, LEFT):
        start = game.player.position.x
        assert set(wait(game, 130, way)) == {game.terrain.id}
        assert game.player.position.x == approx(start + way.x * 130 * STRIDE, abs=0.01)


def test_it_stands_still_on_a_slope_and_lands_where_it_jumped(game):
    walk_to(game, 140)
    start = game.player.position
    assert set(wait(game, 60)) == {game.terrain.id} and game.player.position == approx(start)
    assert wait(game, 1, JUMP) == [None]
    until(game, lambda: game.motion.velocity.y > 0)
    assert start.y - game.player.position.y == approx(70, abs=2)
    until(game, lambda: game.motion.floor)
    assert game.player.position == approx(start)


@pytest.mark.parametrize("name, offset", [("ferry", 20), ("hoist", 20), ("seesaw", 60)])
def test_a_rider_keeps_its_floor_and_its_place(game, name, offset):
    lift = getattr(game, name)
    wait_for(game, lift, 0.25)
    put_on(game, lift, offset)
    if lift is game.hoist:  # it sinks into the ground, and picks its rider up again
        wait_for(game, lift, 0.2)
    start, place = game.ticks, game.player.position
    floors = wait(game, lift.ticks)
    assert game.player.position == approx(place, abs=0.5), start
    assert set(floors) - {game.terrain.id if lift is game.hoist else 0} == {lift.body.id}
    assert floors.count(lift.body.id) > 0.8 * lift.ticks


def test_a_tour_takes_every_lift(game):
    ground, ferry, hoist, seesaw = game.terrain.id, game.ferry, game.hoist, game.seesaw
    floors = walk_to(game, 400) + wait_for(game, ferry, 0.97)
    floors += wait(game, 1, JUMP) + walk_to(game, 465) + wait_for(game, ferry, 0.45)
    frame_of(game, "ferry")
    floors += walk_to(game, 835) + wait_for(game, hoist, 0.96)
    floors += walk_to(game, 890) + wait_for(game, hoist, 0.45)
    frame_of(game, "hoist")
    floors += walk_to(game, 620) + wait_for(game, seesaw, 0.25)
    floors += wait(game, 1, JUMP) + walk_to(game, 430) + wait_for(game, seesaw, 0.6)
    frame_of(game, "seesaw")
    floors += wait(game, 1, JUMP) + walk_to(game, 250)
    route = [floor for floor, _ in itertools.groupby(filter(None, floors))]
    assert route == [ground, ferry.body.id, ground, hoist.body.id, ground, seesaw.body.id, ground]
    assert game.player.position.y < 215


def test_the_player_drops_through_the_hoist(game):
    wait_for(game, game.hoist, 0.4)
    put_on(game, game.hoist, 0)
    assert wait(game, 5, DROP) == [None] * 5
    assert until(game, lambda: game.motion.floor)[-1] == game.terrain.id


def test_a_grenade_bounces_rolls_rests_and_leaves_a_crater(game):
    game.aim = game.hand + (90, -90)
    game.throw()
    [(body, grenade)] = game.grenades.items()
    path, rises = [], []
    while grenade.fuse > 0:
        game.tick(STILL)
        path.append(body.position)
        rises.append(grenade.velocity.y < -30)
    assert sum(rising for rising, _ in itertools.groupby(rises)) >= 2
    assert (path[-1] - path[-30]).length() < 0.5 and grenade.floor == game.terrain.id

    below = path[-1] + (0, 20)
    pixel = (int(below.x), int(below.y))
    assert game.world.overlap(below) and frame_of(game, "grenade").get_at(pixel)[0] > 90
    wait(game, 30)
    assert game.craters == 1 and not body.alive
    assert not game.world.overlap(below) and frame_of(game, "crater").get_at(pixel)[0] < 30
    walk_to(game, below.x)
    until(game, lambda: game.motion.floor)
    assert game.player.position.y > below.y


def test_a_grenade_rides_the_ferry(game):
    put_on(game, game.ferry, 0)
    wait_for(game, game.ferry, 0.45)
    game.aim = game.hand
    game.throw()
    [body] = game.grenades
    wait(game, 70)
    place = body.position - game.ferry.body.position
    wait(game, 100)
    assert (body.position - game.ferry.body.position - place).length() < 0.01


@pytest.mark.parametrize("seed", SEEDS)
def test_under_fire_the_player_never_hangs_and_the_picture_stays_true(game, seed):
    dice = random.Random(seed)
    game.player.teleport((dice.uniform(140, 820), dice.choice([150, 370])))
    asked = walked = hanging = 0
    for tick in range(1200):
        if tick % 60 == 0:
            way = dice.choice([LEFT, LEFT, RIGHT, RIGHT, STILL])
        if tick % 40 == 0:
            game.aim = game.hand + (dice.uniform(-200, 200), dice.uniform(-200, 20))
            game.throw()
        before = game.player.position
        game.tick(way + JUMP * (dice.random() < 0.03))
        moved = game.player.position - before
        asked, walked = asked + STRIDE * abs(way.x), walked + moved.x * way.x
        hanging = hanging + 1 if moved.length() < 1e-3 and not game.motion.floor else 0
        assert hanging < 3, (tick, before)
        for body in (game.player, *game.grenades):
            assert 20 < body.position.x < art.WIDTH - 20 and body.position.y < art.HEIGHT - 43
    frame_of(game, f"fire-{seed}")
    assert walked > asked / 4 and game.craters >= 12
    [terrain] = game.world.get_bodies(game.terrain)
    assert terrain.parts == (collide.Mask(game.land, smooth=True),)


def test_the_craters_outlive_the_server():
    with wire.Server() as server, collide.World(server.address) as world:
        game = hills.Hills(world)
        game.aim = game.hand
        game.throw()
        until(game, lambda: game.craters)
        until(game, lambda: game.motion.floor)
        in_crater = game.player.position
        server.kill()
        server.start()
        with pytest.raises(collide.HistoryLost):
            game.tick(STILL)
        assert set(wait(game, 30)) == {game.terrain.id}
        assert game.player.position == in_crater and in_crater.y > 460
