"""Times moves through the Python library. See rows/clients.c for what it reads and answers."""

import itertools
import math
import os
import sys
import time
from pathlib import Path

BUILD = Path(os.environ.get("COLLIDE_BUILD", Path(__file__).resolve().parents[3] / "build"))
sys.path.insert(0, str(BUILD / "python"))
sys.dont_write_bytecode = True

import collide  # noqa: E402


def packed(world, players, deltas):
    flags = world.moves(players, deltas).flags
    return int((flags & collide.MoveFlag.HIT_WALL).sum())


def single(world, players, deltas):
    with world.batch() as batch:
        replies = [batch.move(*each) for each in zip(players, deltas, strict=True)]
    return sum(reply.result().hit_wall for reply in replies)


def main(address, level, way):
    tick = {"packed": packed, "single": single}[way]
    with collide.World(address) as world:
        players = [body for body in world.load(level) if body.layer == "players"]
        world.step(contacts=False)
        there, back = (
            [(pace * math.cos(body.id), pace * math.sin(body.id)) for body in players]
            for pace in (3, -3)
        )
        inputs = itertools.cycle([there] * 32 + [back] * 32)
        for line in sys.stdin:
            walls = 0
            start = time.perf_counter()
            for deltas in itertools.islice(inputs, int(line)):
                walls += tick(world, players, deltas)
            seconds = time.perf_counter() - start
            print(seconds, walls + sum(round(body.position.x) for body in players), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
