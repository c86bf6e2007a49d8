"""One recorded workload gives the same bytes from every build, worker count and vector unit.

The workload is made with whole-number arithmetic and exact divisions, so it is the same on every
machine. After a change that is meant to alter an answer, put the new hash here.
"""

import functools
import hashlib
import itertools

import pytest
from support import wire

RECORDED_HASH = "ee2693d4d8b85e03c36efc1ff1296d961355db19dcb935307df23f3af66aa7ff"
MOVERS = 5000  # enough for a tick to be split among workers
SIDE = 2400
DIRECTIONS = [(4, 0), (3, 2), (1, 4), (-2, 3), (-4, 1), (-3, -2), (-1, -4), (2, -3)]


class Dice:
    def __init__(self):
        self.state = 1

    def below(self, count):
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self.state >> 33) % count

    def real(self, low, high):
        return low + (high - low) * self.below(10**6) / 10**6

    def point(self, low=0, high=SIDE):
        return {"x": self.real(low, high), "y": self.real(low, high)}

    def pose(self):
        angle = self.real(-7, 7) if self.below(2) else 0
        return {**self.point(), "angle": angle, "flip_x": self.below(4) == 0}


def parts(dice):
    size = dice.real(3, 12)
    star = [c * scale for xy in DIRECTIONS for scale in [dice.real(0.6, 3)] for c in xy]
    rows = ["".join("#.#"[dice.below(3)] for _ in range(12)) + "#" for _ in range(12)]
    line = {"x1": -size, "y1": 1, "x2": size, "y2": -2}
    return [
        {"rect": {"x": -size, "y": -3, "width": 2 * size, "height": 6}},
        {"circle": {"radius": size}},
        {"capsule": {**line, "radius": 2}},
        {"segment": line},
        {"polygon": {"points": [c * size / 4 for xy in DIRECTIONS[::2] for c in xy]}},
        {"polygon": {"points": star}},
        {"polyline": {"points": star}},
        {"mask": {"text": {"rows": rows}}},
    ]


def queries(dice, shapes, at):
    probe = {"shape": 1 + dice.below(shapes), "pose": dice.pose()}
    delta = dice.point(-150, 150)
    mover = 1 + dice.below(MOVERS)
    yield {"overlap": {"probe": probe, "options": {"within": 9}, **at}}
    yield {"nearest": {"probe": probe, "count": 3, **at}}
    yield {"test_pair": {"a": probe, "b": {"body": mover}}}
    yield {"raycast": {"start": dice.point(), "end": dice.point(), "max_hits": 4, **at}}
    yield {"sweep": {"probe": probe, "delta": delta, "turn": dice.below(3), "max_hits": 2, **at}}
    walk = {"mode": dice.below(5), "up": {"y": -dice.below(2)}, "step_height": 2, "snap": 2}
    yield {"move": {"probe": {"body": mover}, "delta": delta, "velocity": delta, **walk, **at}}
    shot = {"from_body": mover, "end": delta, "radius": dice.below(2), "forgiveness": 400}
    yield {"check_shot": {"target": mover % MOVERS + 1, **shot, **at}}


def commands():
    dice = Dice()
    kinds = [[part] for _ in range(4) for part in parts(dice)] + [parts(dice)[:3]]
    shapes = [{"id": number, "parts": each} for number, each in enumerate(kinds, 1)]
    bodies = [
        {
            "id": number,
            "shape": 1 + dice.below(len(shapes)),
            "pose": dice.pose(),
            "fixed": number > MOVERS,
            "continuous": number % 50 == 0,
        }
        for number in range(1, MOVERS + 1000)
    ]
    yield [{"put_shapes": {"shapes": shapes}}, {"put_bodies": {"bodies": bodies}}]
    for tick in range(3):
        poses = {"ids": list(range(1, MOVERS + 1))}
        for axis in ("x", "y", "angle"):
            poses[axis] = [
                body["pose"][axis] and body["pose"][axis] + tick * dice.real(-3, 3)
                for body in bodies[:MOVERS]
            ]
        at = {"at": {"time": tick - 0.3}} if tick == 2 else {}
        rays = {
            f"{end}_{axis}": [dice.real(0, SIDE) for _ in range(1000)]
            for end, axis in itertools.product(("start", "end"), "xy")
        }
        yield [
            {"set_poses": poses},
            {"step": {"contacts": {"packed": tick == 1}}},
            {"raycasts": {**rays, "radius": tick, **at}},
            *(query for _ in range(60) for query in queries(dice, len(shapes), at)),
        ]


@functools.cache
def workload():
    return [wire.frame(wire.request(*each).SerializeToString()) for each in commands()]


@pytest.mark.parametrize(("workers", "simd"), [(1, "scalar"), (1, "auto"), (4, "auto")])
def test_the_workload_gives_the_recorded_bytes(workers, simd):
    digest = hashlib.sha256()
    flags = ["--workers", workers, "--simd", simd, "--max-request-seconds", 120]
    with wire.Server(*flags) as server, server.session() as session:
        for request in workload():
            session.socket.sendall(request)
            reply = session.receive_bytes()
            results = wire.schema().Response.FromString(reply).results
            assert results and not [each.error for each in results if each.HasField("error")]
            digest.update(reply)
    assert digest.hexdigest() == RECORDED_HASH
