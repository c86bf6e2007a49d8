"""Moves is those Moves one after another, to the bit, or else nothing at all."""

import math
import os
import random
import struct

import pytest
from support import wire

pb = wire.schema()
ROUNDS = max(30, int(os.environ.get("COLLIDE_ROUNDS", 0)))
UP = {"y": -1}
WALKERS, PLATFORMS, SENSORS, GROUND, MISSING = range(1, 9), [20, 21, 22], [30, 31], 40, [0, 99]
NO_BODY = 8
COLUMNS = ("delta_x", "delta_y", "velocity_x", "velocity_y", "snap", "ride")
FORMS = [
    [{"circle": {"radius": 4}}],
    [{"rect": {"x": -3, "y": -5, "width": 6, "height": 10}}],
    [{"capsule": {"y1": -3, "y2": 3, "radius": 3}}],
    [{"circle": {"y": -5, "radius": 2}}, {"polygon": {"points": [-4, 4, 0, -3, 4, 4]}}],
    [{"mask": {"x": -3, "y": -3, "cell_width": 2, "text": {"rows": [".#.", "###", "#.#"]}}}],
]


def put(*bodies):
    return {"put_bodies": {"bodies": list(bodies)}}


def ball(id, **pose):
    return {"id": id, "parts": FORMS[0], "pose": pose}


def invent_world(dice):
    """Walkers on platforms above rough ground, with two frames behind them."""

    def place():
        return {"x": dice.uniform(0, 120), "y": dice.uniform(0, 50)}

    heights = [dice.randint(1, 4) for _ in range(40)]
    rows = ["".join("#" if height > 3 - y else "." for height in heights) for y in range(4)]
    mask = {"x": -20, "y": 50, "cell_width": 4, "text": {"rows": rows}}
    bodies = [{"id": GROUND, "parts": [{"mask": {**mask, "smooth": dice.random() < 0.5}}]}]
    deck = [{"rect": {"x": -15, "y": 6, "width": 30, "height": 3}}]
    decks = [place() for _ in PLATFORMS]
    for id, pose in zip(PLATFORMS, decks, strict=True):
        bodies.append({"id": id, "parts": deck, "pose": pose, "one_way": dice.choice([UP, None])})
    for id in SENSORS:
        zone = [{"circle": {"radius": 15}}]
        bodies.append({"id": id, "parts": zone, "pose": place(), "sensor": True})
    for id in WALKERS:
        pose = decks[id - 1] if id <= len(decks) else place()
        traits = {"group": dice.choice([0, 0, 1]), "layer": dice.choice(["default", "ghost"])}
        bodies.append({"id": id, "parts": dice.choice(FORMS), "pose": pose, **traits})
    layers = {"set_layers": {"never": [{"a": "ghost", "b": "ghost"}]}}
    shift = {"set_poses": {"ids": [8], "x": [dice.uniform(0, 120)]}}
    return [layers, put(*bodies), {"step": {}}, shift, {"step": {}}], decks


def move_platforms(dice, decks):
    for pose in decks:
        pose.update({axis: pose[axis] + dice.uniform(-3, 3) for axis in "xy"})
    poses = {axis: [pose[axis] for pose in decks] for axis in "xy"}
    angles = [dice.choice([0, dice.uniform(-0.3, 0.3)]) for _ in decks]
    return {"set_poses": {"ids": PLATFORMS, "angle": angles, **poses}}


def invent_moves(dice, **scope):
    rules = dice.choice(
        [
            {"up": UP},
            {"up": UP, "step_height": 5, "step_width": 2, "max_slope": 1, "one_way_margin": 1},
            {"up": UP, "drop_through": True, "max_push": 1},
            {"mode": "MOVE_MODE_BOUNCE", "restitution": 0.5, "grip": 0.3},
            {"mode": "MOVE_MODE_BOUNCE", "friction": 0.2},
            {"mode": "MOVE_MODE_STOP", "filter": {"ignore": [2], "layers": ["default"]}},
            {"mode": "MOVE_MODE_AXES"},
            {},
        ]
    )
    ids = dice.choices([*WALKERS, *WALKERS, *PLATFORMS, *SENSORS, *MISSING], k=dice.randint(0, 16))
    columns = {name: [dice.uniform(-25, 25) for _ in ids] for name in COLUMNS[:4]}
    columns["snap"] = [dice.choice([0, 4]) for _ in ids]
    if "at" not in scope:
        columns["ride"] = dice.choices([*PLATFORMS, *PLATFORMS, 1, 2, *MISSING], k=len(ids))
    given = {name: column for name, column in columns.items() if dice.random() < 0.85}
    return {"rules": {**rules, **scope}, "ids": ids, **given}


def one_by_one(moves):
    for i, id in enumerate(moves["ids"]):
        dx, dy, vx, vy, snap, ride = (moves[name][i] if name in moves else 0 for name in COLUMNS)
        own = {"delta": {"x": dx, "y": dy}, "velocity": {"x": vx, "y": vy}, "snap": snap}
        # A probe with body 0 would be a point.
        yield {"move": {**moves["rules"], **own, "probe": {"body": id or 99}, "ride": ride}}


def flags_of(moved):
    return moved.hit_wall | moved.hit_ceiling << 1 | moved.stuck << 2 | moved.approximate << 4


def bits(*numbers):
    return struct.pack(f"{len(numbers)}d", *numbers)


def assert_same(packed, ids, singles):
    assert len(packed.flags) == len(singles) == len(ids)
    sensors = []
    for i, (id, single) in enumerate(zip(ids, singles, strict=True)):
        moved = single.moved
        assert single.error.code == (pb.CODE_NOT_FOUND if id in MISSING else 0)
        got = (packed.x[i], packed.y[i], packed.velocity_x[i], packed.velocity_y[i])
        assert bits(*got) == bits(
            moved.position.x, moved.position.y, moved.velocity.x, moved.velocity.y
        ), (i, got, moved)
        assert packed.floor[i] == moved.floor
        assert packed.flags[i] == (NO_BODY if id in MISSING else flags_of(moved))
        assert id in MISSING or packed.time == moved.time
        sensors += [(id, sensor) for sensor in moved.sensors]
    assert [(pair.a, pair.b) for pair in packed.sensors] == sensors


def state_of(session):
    """The world, its past, and what its index finds. It takes a step."""
    everything = {"overlap": {"probe": {"parts": [{"circle": {"radius": 500}}]}}}
    commands = [everything, {"step": {"contacts": {"within": 3}}}, {"save": {"history": True}}]
    return [result.SerializeToString() for result in session.run(*commands)]


@pytest.fixture
def twin(server):
    with server.session() as other:
        yield other


@pytest.mark.parametrize("scope", [{}, {"apply": True}, {"at": {"time": 0.5}}], ids=str)
def test_moves_gives_what_each_move_would(session, twin, scope):
    flags, floors, crossings = set(), set(), 0
    for seed in range(ROUNDS):
        dice = random.Random(seed)
        scene, decks = invent_world(dice)
        for each in (session, twin):
            each.run({"clear": {}}, *scene)
        for _ in range(4):
            carry, moves = move_platforms(dice, decks), invent_moves(dice, **scope)
            packed = session.run(carry, {"moves": moves})[1].packed_moved
            assert_same(packed, moves["ids"], twin.call(carry, *one_by_one(moves)).results[1:])
            assert state_of(session) == state_of(twin), seed
            flags |= {bit for each in packed.flags for bit in (1, 2, 4, 8) if each & bit}
            floors |= set(packed.floor)
            crossings += len(packed.sensors)
    assert flags == {1, 2, 4, 8} and floors >= {GROUND, *PLATFORMS} and crossings > ROUNDS


def test_each_move_meets_the_bodies_where_the_earlier_ones_left_them(session):
    session.run(put(ball(1), ball(2, x=20)))
    moves = {"ids": [2, 1, 1], "delta_x": [10, 15, 15]}
    assert session.run({"moves": moves})[0].packed_moved.x == [30, 12, 12]
    applied = session.run({"moves": {**moves, "rules": {"apply": True}}})[0].packed_moved
    assert applied.x == [30, 15, 22]


def test_a_reader_moves_in_the_newest_frame_and_may_not_apply(session, twin):
    dice = random.Random(1)
    scene, decks = invent_world(dice)
    session.run({"open": {"world": "read-moves"}}, *scene, move_platforms(dice, decks))
    twin.run({"open": {"world": "read-moves", "read_only": True}})
    for _ in range(20):
        moves = invent_moves(dice)
        packed = twin.run({"moves": moves})[0].packed_moved
        assert_same(packed, moves["ids"], twin.call(*one_by_one(moves)).results)
        # In a frame, no platform has moved since the last step.
        past = {**moves, "rules": {**moves["rules"], "at": {"time": 1}}, "ride": []}
        seen = session.run({"moves": past})[0].packed_moved
        assert (packed.x, packed.y) == (seen.x, seen.y)
    error = twin.call({"moves": {"rules": {"apply": True}, "ids": [1]}}).results[0].error
    assert (error.code, error.field) == (pb.CODE_DENIED, "moves.rules.apply")


PAST = {"at": {"time": 0}}


@pytest.mark.parametrize(
    "code, field, moves",
    [
        *(("INVALID", name, {name: [1]}) for name in COLUMNS),
        *(("INVALID", name, {name: [1], "ids": []}) for name in COLUMNS),
        ("INVALID", "delta_y[1]", {"delta_y": [0, "NaN"]}),
        ("INVALID", "snap[1]", {"snap": [0, -1]}),
        ("INVALID", "ride[1]", {"rules": PAST, "ride": [0, 1]}),
        ("INVALID", "rules.probe", {"rules": {"probe": {}}}),
        ("INVALID", "rules.delta", {"rules": {"delta": {}}}),
        ("INVALID", "rules.velocity", {"rules": {"velocity": {"x": 1}}}),
        ("INVALID", "rules.snap", {"rules": {"snap": 1}}),
        ("INVALID", "rules.ride", {"rules": {"ride": 1}}),
        ("INVALID", "rules.apply", {"rules": {"apply": True, **PAST}}),
        ("INVALID", "rules.grip", {"rules": {"grip": -1}}),
        ("INVALID", "rules.grip", {"rules": {"grip": 1, "friction": 1}}),
        ("INVALID", "rules.step_width", {"rules": {"step_width": -1}, "ids": []}),
        ("NOT_FOUND", "rules.filter.layers[0]", {"rules": {"filter": {"layers": ["wals"]}}}),
        ("OUT_OF_HISTORY", "rules.at.time", {"rules": {"at": {"time": 9}}}),
        ("OUT_OF_HISTORY", "rules.at.time", {"rules": {"at": {"time": 9}}, "ids": []}),
    ],
)
def test_an_error_names_its_field_and_skips_nothing(session, code, field, moves):
    session.run(put(ball(1), ball(2, x=20)), {"step": {}})
    failed, stepped = session.call({"moves": {"ids": [1, 2], **moves}}, {"step": {}}).results
    assert (pb.Code.Name(failed.error.code), failed.error.field) == (
        f"CODE_{code}",
        f"moves.{field}",
    )
    assert stepped.stepped.time == 1


def test_a_last_move_that_goes_too_far_undoes_the_others(session, twin):
    for seed in range(ROUNDS):
        dice = random.Random(seed)
        scene, decks = invent_world(dice)
        scene += [put(ball(50, x=9e8)), move_platforms(dice, decks)]
        for each in (session, twin):
            each.run({"clear": {}}, *scene)
        moves = invent_moves(dice, apply=True)
        count = len(moves["ids"])
        longer = {name: [*moves.get(name, [0] * count), 0] for name in COLUMNS}
        longer["delta_x"][-1] = 2e8
        failing = {**moves, **longer, "ids": [*moves["ids"], 50]}
        error = session.call({"moves": failing}).results[0].error
        assert (error.code, error.field) == (pb.CODE_INVALID, f"moves.ids[{count}]")
        if seed % 2:
            assert list(session.run({"moves": moves})) == list(twin.run({"moves": moves}))
        assert state_of(session) == state_of(twin), seed


def test_more_moves_or_crossings_than_the_limit_move_nothing():
    zones = [{**ball(id, x=10), "sensor": True} for id in (3, 4, 5)]
    with wire.Server("--max-results", 4) as server, server.session() as session:
        session.run(put(ball(1), *zones))
        for deltas in ([1e-3] * 5, [20, -19]):
            moves = {"rules": {"apply": True}, "ids": [1] * len(deltas), "delta_x": deltas}
            error = session.call({"moves": moves}).results[0].error
            assert error.code == pb.CODE_LIMIT and "--max-results" in error.message
            assert session.run({"get_bodies": {"ids": [1]}})[0].bodies.bodies[0].pose.x == 0


def test_moves_that_run_out_of_time_move_nothing():
    # Each move of the one gear first looks for its way out of the other, which is slow.
    angles = [math.tau * i / 200 for i in range(200)]
    points = [(5 + i % 2) * f(a) for i, a in enumerate(angles) for f in (math.cos, math.sin)]
    gear = [{"polygon": {"points": points}}]
    bodies = [ball(1, y=99), {"id": 2, "parts": gear}, {"id": 3, "parts": gear, "pose": {"x": 4}}]
    rules = {"apply": True, "max_push": 0.1}
    moves = {"rules": rules, "ids": [1, 2] * 20_000, "delta_x": [1] * 40_000}
    with wire.Server("--max-request-seconds", 1) as server, server.session() as session:
        session.run(put(*bodies))
        assert session.call({"moves": moves}).results[0].error.code == pb.CODE_TIMEOUT
        [found] = session.run({"get_bodies": {}})
        assert [body.pose.x for body in found.bodies.bodies] == [0, 0, 4]


def test_a_picture_shows_moves_as_it_does_each_move(session):
    session.run(put(ball(1), ball(2, x=20, y=5), ball(3, y=30)))
    moves = {"rules": {}, "ids": [1, 99, 3], "delta_x": [30, 1, 9]}
    draw = {"draw": {"svg": True, "view": {"x": -10, "y": -20, "width": 60, "height": 60}}}
    bare, packed, singly = (
        session.call(*commands, draw).results[-1].picture.data
        for commands in ([], [{"moves": moves}], one_by_one(moves))
    )
    assert packed == singly != bare
