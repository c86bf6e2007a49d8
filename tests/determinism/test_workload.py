"""One recorded workload gives the same bytes from every build, worker count and vector unit.

The workload is made with whole-number arithmetic and exact divisions, so it is the same on every
machine. After a change that is meant to alter an answer, put the new hash here.
"""

import functools
import hashlib
import itertools

import pytest
from support import engine, wire

RECORDED_HASH = "bc8ecb50059d6df8b8fbcb4708ae9ce58b4506848d6048cf19d7bc33ba56505f"
MOVERS = 5000  # enough for a tick to be split among workers
SIDE = 2400
TICKS = 5
GROUPS = 8
LAYERS = ["default", "players", "ghosts", "walls"]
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
        scale = self.real(0.5, 2) if self.below(3) == 0 else 0
        flips = {"flip_x": self.below(4) == 0, "flip_y": self.below(6) == 0}
        return {**self.point(), "angle": angle, "scale": scale, **flips}

    def pick(self, choices):
        return choices[self.below(len(choices))]

    def filter(self):
        if self.below(2):
            return {}
        return {
            "layers": LAYERS[self.below(3) :][: self.below(3)],
            "ignore": [1 + self.below(MOVERS) for _ in range(self.below(3) * 100)],
            "ignore_group": self.below(GROUPS),
            **{flag: self.below(2) == 0 for flag in ("sensors", "one_way", "skip_removed")},
        }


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


def body(dice, number, shapes):
    one_way = {"one_way": dice.pick([{"y": -1}, dice.point(-1, 1)])} if number % 7 == 0 else {}
    return {
        "id": number,
        "shape": 1 + dice.below(shapes),
        "pose": dice.pose(),
        "layer": dice.pick(LAYERS),
        "group": dice.below(GROUPS),
        "fixed": number > MOVERS,
        "sensor": number % 11 == 0,
        "continuous": number % 50 == 0,
        **one_way,
    }


def queries(dice, shapes, at):
    probe = {"shape": 1 + dice.below(shapes), "pose": dice.pose()}
    delta = dice.point(-150, 150)
    mover = 1 + dice.below(MOVERS)
    scope = {"filter": dice.filter(), **at}
    yield {"overlap": {"probe": probe, "options": {"within": 9}, **scope}}
    yield {"overlap": {"probe": {"body": mover, "rewound": dice.below(2) == 0}, **scope}}
    yield {"nearest": {"probe": probe, "count": 3, **scope}}
    yield {"test_pair": {"a": probe, "b": {"body": mover}}}
    yield {"raycast": {"start": dice.point(), "end": dice.point(), "max_hits": 4, **scope}}
    sweep = {"probe": probe, "delta": delta, "turn": dice.below(3), "max_hits": 2}
    yield {"sweep": {**sweep, "skip_inside": dice.below(2) == 0, **scope}}
    walk = {"mode": dice.below(5), "up": {"y": -dice.below(2)}, "step_height": 2, "snap": 2}
    walk |= {"drop_through": dice.below(4) == 0, "one_way_margin": dice.below(3)}
    yield {"move": {"probe": {"body": mover}, "delta": delta, "velocity": delta, **walk, **scope}}
    shot = {"from_body": mover, "end": delta, "radius": dice.below(2), "forgiveness": 400}
    yield {"check_shot": {"target": mover % MOVERS + 1, **shot, **scope}}
    shot = {"from_body": mover, "start": dice.point(-12, 12), "end": delta, "reach": 8}
    yield {"check_shot": {"shooter": mover, **shot, **scope}}


def sight(dice, at):
    eyes = [1 + dice.below(MOVERS) for _ in range(40)]
    scope = {"range": 90, "blockers": dice.filter(), **at}
    cones = {"facing": [dice.real(-7, 7) for _ in eyes], "half_angle": dice.real(0.1, 3)}
    yield {"look": {"bodies": eyes, "targets": dice.filter(), "exposure": True, **cones, **scope}}
    yield {"look": {"bodies": eyes, "x": [3] * len(eyes), "margin": 4, **scope}}
    for half_angle in (0, 0, 1, 2):
        yield {"visible_area": {"eye": dice.point(), "half_angle": half_angle, **scope}}


def walks(dice):
    """Walkers and grenades, each of which rides its neighbour."""
    walking = {"up": {"y": -1}, "step_height": 3, "step_width": dice.below(4), "apply": True}
    for rules in (walking, {"mode": 2, "restitution": 0.5, "grip": 0.25}):
        ids = [1 + dice.below(MOVERS) for _ in range(200)]
        moves = {"ids": ids, "ride": [each % MOVERS + 1 for each in ids]}
        for column in ("delta_x", "delta_y", "velocity_x", "velocity_y"):
            moves[column] = [dice.real(-30, 40) for _ in ids]
        yield {"moves": {"rules": rules, "snap": [dice.below(5) for _ in ids], **moves}}


def weapons(dice, shapes):
    """Piercing rays, and flights through the frames that the ticks have left."""
    mover = 1 + dice.below(MOVERS)
    scope = {"filter": dice.filter(), "at": {"time": dice.real(0, 2)}}
    ray = {"start": dice.point(), "end": dice.point(), "skip_inside": dice.below(2) == 0}
    yield {"raycast": {**ray, "pierce": True, **scope}}
    neighbour = {"body": mover % MOVERS + 1, "rewound": True}
    yield {"test_pair": {"a": {"body": mover}, "b": neighbour, "at": scope["at"]}}
    flight = {"until": {"time": dice.real(2, TICKS), "clamp": True}, **scope}
    delta = dice.point(-150, 150)
    probe = {"shape": dice.below(2) * (1 + dice.below(shapes)), "pose": dice.pose()}
    sweep = {"probe": probe, "delta": delta, "turn": dice.below(2), "max_hits": 3}
    yield {"sweep": {**sweep, **flight}}
    shot = {"from_body": mover, "end": delta, "radius": dice.below(2), "forgiveness": 400}
    yield {"check_shot": {"target": neighbour["body"], **shot, **flight}}


def moment(tick):
    """The present, then a blend of neighbouring frames, then of frames further apart."""
    if tick < 2:
        return {}
    between = {"between": {"first": tick - 3, "last": tick}} if tick > 2 else {}
    return {"at": {"time": tick - 1.3, **between}}


def terrain(dice):
    """A world of its own, in which turned masks of several tiles are carved and filled."""
    rows = [("#" * (2 * j + dice.below(3))).ljust(200, ".") for j in range(90)]
    shapes = [{"id": number, "parts": [part]} for number, part in enumerate(parts(dice), 1)]
    yield from ({"clear": {}}, {"put_shapes": {"shapes": shapes}}, {"get_shapes": {}})
    for number, smooth in ((1, True), (2, False)):
        mask = {"mask": {"text": {"rows": rows}, "cell_height": 2, "smooth": smooth}}
        ground = {"id": number, "parts": [mask], "pose": {"angle": dice.real(-0.2, 0.2)}}
        yield {"put_bodies": {"bodies": [ground]}}
    for tick in range(200):
        probes = [
            {"shape": 1 + dice.below(len(shapes)), "pose": dice.pose() | dice.point(0, 180)}
            for _ in range(2)
        ]
        edit = {"body": 1 + dice.below(2), "fill": dice.below(3) == 0, "tiles": True}
        at = {"at": {"time": dice.real(max(tick - 9, 0), tick)}}
        yield from ({"edit_mask": {"brush": probes[0], **edit}}, {"step": {}})
        yield {"nearest": {"probe": probes[1], "count": 2, **at}}
        sweep = {"probe": probes[1], "delta": dice.point(-60, 60), "turn": dice.below(2)}
        yield {"sweep": {**sweep, "max_hits": 2, **at}}
    yield {"save": {"history": True}}
    yield from ({"save": {"since": 190, "history": history}} for history in (False, True))


def commands():
    dice = Dice()
    kinds = [[part] for _ in range(4) for part in parts(dice)] + [parts(dice)[:3]]
    shapes = [{"id": number, "parts": each} for number, each in enumerate(kinds, 1)]
    bodies = [body(dice, number, len(shapes)) for number in range(1, MOVERS + 1000)]
    yield [
        {"put_shapes": {"shapes": shapes}},
        {"set_layers": {"never": [{"a": "ghosts", "b": "walls"}, {"a": "ghosts", "b": "ghosts"}]}},
        {"put_bodies": {"bodies": bodies}},
    ]
    for tick in range(TICKS):
        poses = {"ids": list(range(1, MOVERS + 1)), "teleported": list(range(1, MOVERS, 97))}
        for axis in ("x", "y", "angle"):
            poses[axis] = [
                each["pose"][axis] and each["pose"][axis] + tick * dice.real(-3, 3)
                for each in bodies[:MOVERS]
            ]
        at = moment(tick)
        rays = {
            f"{end}_{axis}": [dice.real(0, SIDE) for _ in range(1000)]
            for end, axis in itertools.product(("start", "end"), "xy")
        }
        contacts = {"options": {"packed": True}, "filter": dice.filter(), **at}
        yield [
            {"set_poses": poses},
            *walks(dice),
            {"remove_bodies": {"ids": list(range(MOVERS + 1 + tick, MOVERS + 1000, 20))}},
            {"step": {"contacts": {"packed": tick == 1}}},
            {"find_contacts": contacts},
            {"raycasts": {**rays, "radius": tick % 3, "filter": dice.filter(), **at}},
            *(query for _ in range(60) for query in queries(dice, len(shapes), at)),
            *sight(dice, at),
            {"save": {"layers": ["walls"], **({"since": tick - 1} if tick else {"frame": True})}},
            {"savepoint": {}},
            {"set_poses": {"ids": poses["ids"], "x": poses["y"]}},
            {"step": {}},
            {"rollback": {}},
        ]
    yield [query for _ in range(200) for query in weapons(dice, len(shapes))]
    yield list(terrain(dice))


@functools.cache
def workload():
    return [wire.request(*each).SerializeToString() for each in commands()]


@pytest.mark.parametrize(("workers", "simd"), [(1, "scalar"), (1, "auto"), (4, "auto")])
def test_the_workload_gives_the_recorded_bytes(workers, simd):
    digest = hashlib.sha256()
    flags = ["--workers", workers, "--simd", simd, "--max-request-seconds", 120]
    with wire.Server(*flags) as server, server.session() as session:
        for request in workload():
            session.socket.sendall(wire.frame(request))
            reply = session.receive_bytes()
            results = wire.schema().Response.FromString(reply).results
            assert results and not [each.error for each in results if each.HasField("error")]
            digest.update(reply)
    assert digest.hexdigest() == RECORDED_HASH


def test_the_engine_alone_gives_the_same_bytes():
    assert hashlib.sha256(b"".join(engine.replies(workload()))).hexdigest() == RECORDED_HASH


def test_the_c_library_gives_the_same_bytes_with_no_server():
    replies = engine.replies(workload(), pipe=[wire.BUILD / "tests/bin/client_pipe"])
    assert hashlib.sha256(b"".join(replies)).hexdigest() == RECORDED_HASH
