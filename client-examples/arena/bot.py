"""A player that knows the arena only by asking collide, as a reader of the live world.

usage: bot.py ADDRESS WORLD BODY

It prints what a browser would send, a line for each frame.
"""

import contextlib
import json
import os
import random
import sys
from collections import deque
from pathlib import Path

import collide
from collide import BodyState, Probe, Reader, Vec2

STRIDES = [Vec2(x, y) for x in (-32, 0, 32) for y in (-32, 0, 32) if x or y]
CLOSE_ENOUGH = 260
ELBOW_ROOM = 56
AIM_ERROR = 20
SHOTS_A_FRAME = 1 / 35
GRENADES_A_FRAME = 1 / 150
FRAME_MS = 1000 / 30

# The places that can be reached from each place in one stride.
Paths = dict[Vec2, list[Vec2]]


def explore(world: Reader, me: BodyState) -> Paths:
    """Floods the level with sweeps of its own shape, a round trip for each wave."""
    paths: Paths = {}
    wave = {Vec2(round(me.position.x), round(me.position.y))}
    while wave:
        with world.batch() as batch:
            sweeps = {
                (place, stride): batch.sweep(Probe(me.id, place), stride, filter="walls")
                for place in wave
                for stride in STRIDES
            }
        for place in wave:
            paths[place] = [place + each for each in STRIDES if not sweeps[place, each].result()]
        wave = {reached for place in wave for reached in paths[place]} - paths.keys()
    return paths


def next_place(paths: Paths, start: Vec2, goal: Vec2) -> Vec2:
    """The first stride of a shortest way, found by a search outwards from the goal."""
    start, goal = (min(paths, key=lambda place: (place - end).length()) for end in (start, goal))
    onward = {goal: goal}
    queue = deque([goal])
    while queue and start not in onward:
        place = queue.popleft()
        for neighbour in paths[place]:
            if neighbour not in onward:
                onward[neighbour] = place
                queue.append(neighbour)
    return onward.get(start, start)


def decide(world: Reader, paths: Paths, my_id: int) -> dict[str, object]:
    with world.batch() as batch:
        frame = batch.await_frame()
        bodies = batch.get_bodies()
    now = frame.result().newest_time
    players = {body.id: body for body in bodies.result() if body.layer == "players"}
    if my_id not in players:
        return {}  # it is dead
    here = players.pop(my_id).position
    # The dummy is for when there is nobody else.
    prey = min(players.values(), key=lambda p: (p.label == "dummy", (p.position - here).length()))

    in_sight = not world.raycast(here, prey.position, filter="walls")
    aim = prey.position - here
    is_close = aim.length() < CLOSE_ENOUGH
    run = Vec2(0, 0) if in_sight and is_close else next_place(paths, here, prey.position) - here
    # Its paths know only of walls, so it steps round those whom it meets.
    for away in (here - other.position for other in players.values()):
        if away.length() < ELBOW_ROOM:
            run = away + Vec2(away.y, -away.x)
    message: dict[str, object] = {"run": run._asdict(), "ms": FRAME_MS, "aim": aim._asdict()}
    if in_sight and random.random() < SHOTS_A_FRAME:
        error = Vec2(random.gauss(0, AIM_ERROR), random.gauss(0, AIM_ERROR))
        message["aim"] = (aim + error)._asdict()
        message["shot"] = {"target": prey.id, "time": now}
    elif in_sight and prey.label != "dummy" and random.random() < GRENADES_A_FRAME:
        message["grenade"] = True
    return message


def main() -> None:
    address, name, my_id = sys.argv[1], sys.argv[2], int(sys.argv[3])
    token_file = os.environ.get("COLLIDE_TOKEN_FILE")
    token = Path(token_file).read_text().strip().splitlines()[0].strip() if token_file else ""
    paths: Paths = {}
    game = os.getppid()
    with Reader(address, name, token=token) as world:
        while os.getppid() == game:
            # While collide or its body is away, there is nothing to do but ask again.
            with contextlib.suppress(collide.Unavailable, collide.Timeout, collide.NotFound):
                if paths:
                    print(json.dumps(decide(world, paths, my_id)), flush=True)
                else:
                    world.await_frame()
                    for me in world.get_bodies(my_id):
                        paths = explore(world, me)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
        main()
