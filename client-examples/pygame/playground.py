"""Two small games. pygame draws; collide answers every question about touch."""

import argparse
import contextlib

import collide
import pygame
from art import HEIGHT, SECONDS_A_TICK, WIDTH, Painter
from collide import Vec2
from hills import Hills
from yard import Yard


def read_steering() -> Vec2:
    keys = pygame.key.get_pressed()

    def held(*codes: int) -> bool:
        return any(keys[code] for code in codes)

    return Vec2(
        held(pygame.K_RIGHT, pygame.K_d) - held(pygame.K_LEFT, pygame.K_a),
        held(pygame.K_DOWN, pygame.K_s) - held(pygame.K_UP, pygame.K_w),
    )


def start(world: collide.World, side: bool) -> Yard | Hills:
    world.clear()
    return Hills(world) if side else Yard(world)


def play(world: collide.World, side: bool = False) -> None:
    pygame.display.set_caption("collide")
    painter = Painter(pygame.display.set_mode((WIDTH, HEIGHT)))
    game: Yard | Hills | None = start(world, side)
    clock = pygame.time.Clock()
    debug = False
    while True:
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                return
            if key == pygame.K_TAB:
                debug = not debug
            elif key == pygame.K_v:
                game, side = None, not side
            elif key == pygame.K_r:
                game = None
            elif game and event.type == pygame.MOUSEMOTION:
                game.aim = Vec2(*event.pos)
            elif game and event.type == pygame.MOUSEBUTTONDOWN and isinstance(game, Hills):
                game.throw()
            elif game and key:
                game.press(key)
        # If the server restarts, the library uploads the world again and the game loses a tick.
        with contextlib.suppress(collide.Unavailable):
            game = game or start(world, side)
            game.tick(read_steering())
        if game:
            game.paint(painter, debug)
        pygame.display.flip()
        clock.tick(round(1 / SECONDS_A_TICK))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", nargs="?", default="local:", help="a server's, if any")
    parser.add_argument("--side", action="store_true", help="start in the side view")
    arguments = parser.parse_args()
    pygame.display.init()
    pygame.font.init()
    try:
        with collide.World(arguments.address, patience=0.1) as world:
            play(world, arguments.side)
    except (collide.Unavailable, collide.Unsupported) as error:
        raise SystemExit(error) from None


if __name__ == "__main__":
    main()
