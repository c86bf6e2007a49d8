"""Sixteen capsules walk and jump on organic terrain that shells carve. None may hang in the air.

COLLIDE_ROUNDS replaces the number of ticks.
"""

import base64
import os
import random

import numpy as np
import pytest

WIDTH, HEIGHT = 4096, 1536
TICKS = int(os.environ.get("COLLIDE_ROUNDS", "600"))
IDS = list(range(2, 18))
CAPSULE = {"capsule": {"y1": -18, "y2": -6, "radius": 6}}
RULES = {"up": {"y": -1}, "max_slope": 0.95, "step_height": 3, "step_width": 3, "apply": True}


def terrain(smooth):
    """Hills with overhangs and caves: a slope in depth, plus a sum of waves."""
    dice = np.random.default_rng(1)
    x, y = np.arange(WIDTH, dtype=np.float32), np.arange(HEIGHT, dtype=np.float32)
    depth = np.repeat((y - HEIGHT / 2)[:, None], WIDTH, axis=1)
    for length in (300, 200, 110, 70, 40, 25, 14, 9):
        across, down = dice.uniform(0, 7, 2)
        depth += np.outer(np.sin(y / length + down), np.sin(x / length + across)) * length * 0.7
    solid = depth > 0
    solid[:, :8] = solid[:, -8:] = solid[-8:] = True
    data = base64.b64encode(np.packbits(solid, axis=1).tobytes()).decode()
    return {"mask": {"bits": {"width": WIDTH, "height": HEIGHT, "data": data}, "smooth": smooth}}


def shell(dice, x, y):
    crater = {"circle": {"radius": dice.uniform(10, 40)}}
    pose = {
        "x": min(max(x + dice.uniform(-50, 50), 60), WIDTH - 60),
        "y": y + dice.uniform(-20, 30),
    }
    pose["y"] = min(pose["y"], HEIGHT - 60)
    return {"edit_mask": {"body": 1, "brush": {"parts": [crater], "pose": pose}}}


@pytest.mark.parametrize("smooth", [True, False])
def test_no_walker_hangs_in_the_air_or_stays_where_it_is(session, smooth):
    dice = random.Random(2)
    bodies = [{"id": 1, "parts": [terrain(smooth)], "fixed": True}]
    bodies += [
        {"id": i, "parts": [CAPSULE], "group": 1, "pose": {"x": 220 * i, "y": 300}} for i in IDS
    ]
    session.run({"put_bodies": {"bodies": bodies}})
    places = [(220 * i, 300) for i in IDS]
    floors, falls, runs, hung = ([0] * len(IDS) for _ in range(4))
    hangs = longest = standing = distance = 0
    for tick in range(TICKS):
        runs = [dice.choice([-3, -1.5, 0, 1.5, 3]) if dice.random() < 0.02 else run for run in runs]
        falls = [
            -7 if floor and dice.random() < 0.02 else min(fall + 0.4, 12)
            for floor, fall in zip(floors, falls, strict=True)
        ]
        moves = {"delta_x": runs, "delta_y": falls, "velocity_x": runs, "velocity_y": falls}
        moves |= {"rules": RULES, "ids": IDS, "snap": [5 if floor else 0 for floor in floors]}
        fire = [shell(dice, *dice.choice(places))] if tick % 10 == 0 else []
        moved = session.run(*fire, {"moves": moves})[-1].packed_moved
        assert not [flags for flags in moved.flags if flags & 4], "a walker is stuck"
        for i, place in enumerate(zip(moved.x, moved.y, strict=True)):
            way = np.subtract(place, places[i])
            hangs_now = np.hypot(*way) < 1e-3 and not moved.floor[i]
            hung[i] = hung[i] + 1 if hangs_now else 0
            hangs += hangs_now
            standing += moved.floor[i] != 0
            distance += abs(way[0])
            places[i] = place
        longest = max(longest, *hung)
        floors, falls = list(moved.floor), list(moved.velocity_y)
    moves = TICKS * len(IDS)
    print(f"{hangs} of {moves} hung, {longest} in a row; {standing} stood; {distance:.0f} walked")
    assert hangs < 0.005 * moves
    assert longest < 3
    assert standing > 0.5 * moves
    assert distance > 0.5 * moves
