"""A saved scene replays to the same bytes. sequence_test.c does the same for invented worlds."""

import pytest
from support import wire


def shape(id, **geometry):
    return {"put_shapes": {"shapes": [{"id": id, "parts": [{"name": "part", **geometry}]}]}}


def put(id, x, **fields):
    return {"put_bodies": {"bodies": [{"id": id, "pose": {"x": x}, **fields}]}}


def poses(**fields):
    return {"set_poses": fields}


STEP = {"step": {}}
SPRITE = [{"mask": {"x": -2, "y": -1, "cell_width": 0.1, "text": {"rows": ["#." * 35, "", ".#"]}}}]

# Something of every kind happens between two of its frames, and after the last.
STORY = [
    {"configure": {"history_frames": 6, "tolerance": 0.01}},
    {"set_layers": {"names": ["unused"], "only": [{"b": "foe"}, {"a": "foe", "b": "foe"}]}},
    shape(1, circle={"radius": 2}),
    shape(2, polygon={"points": [-3, -3, 3, -3, 0, 0, 3, 3, -3, 3]}),
    put(9, 5, shape=2),
    STEP,
    {"remove_bodies": {"ids": [9]}},
    put(1, 10, shape=1, label="hero", continuous=True),
    put(2, 20, shape=1, layer="foe"),
    put(3, 30, shape=2, layer="foe", fixed=True, one_way={"x": -3, "y": 0.1}),
    put(4, 40, parts=SPRITE, sensor=True),
    STEP,
    poses(ids=[1, 2, 4], x=[19, 21, 41], angle=[0, 3, -0.0], flip_x=[False, False, True]),
    shape(1, capsule={"y2": 1, "radius": 3}),
    STEP,
    poses(ids=[1, 2, 3], x=[50, 28, 31], teleported=[1]),
    STEP,
    {"remove_bodies": {"ids": [2, 3]}},
    {"remove_shapes": {"ids": [2]}},
    put(2, 60, shape=1, layer="foe"),
    STEP,
    shape(2, rect={"y": -1, "width": 2, "height": 2}),
    poses(ids=[2], x=[52], shape=[2]),
    put(4, 45, parts=SPRITE, group=3),
    poses(teleported=[4]),
    STEP,
    {"remove_bodies": {"ids": [1]}},
    STEP,
    put(1, 53, shape=1),
    poses(ids=[2, 4], y=[0.5, 0.25], teleported=[2]),
]

NOW = [None]
EVER = NOW + [{"time": quarter / 4} for quarter in range(27)]
EVER += [{"time": 3.5, "between": {"first": first, "last": 5}} for first in (1, 2, 3)]


def answers(session, moments):
    ray = {"start": {"y": -0.5}, "end": {"x": 99, "y": -0.5}}
    for at in moments:
        session.send(
            {"get_bodies": {"at": at}},
            {"find_contacts": {"options": {"within": 9}, "at": at}},
            {"raycast": {**ray, "max_hits": 9, "filter": {"sensors": True}, "at": at}},
            {"check_shot": {**ray, "target": 2, "filter": {"one_way": True}, "at": at}},
            {"nearest": {"probe": {"shape": 2}, "filter": {"layers": ["unused", "foe"]}, "at": at}},
        )
        yield session.receive_bytes()


def replay(session, scene):
    session.socket.sendall(wire.frame(scene.SerializeToString()))
    assert not any(result.HasField("error") for result in session.receive().results)


@pytest.mark.parametrize("role", ["writer", "reader"])
@pytest.mark.parametrize("history", [False, True])
def test_a_replayed_world_answers_with_the_same_bytes(server, role, history):
    world = f"{role}-{history}"
    with server.session() as writer, server.session() as reader, server.session() as copy:
        writer.run({"open": {"world": world}}, *STORY)
        reader.run({"open": {"world": world, "read_only": True}})
        original = writer if role == "writer" else reader
        replay(copy, original.run({"save": {"history": history}})[0].scene)
        moments = EVER if history else NOW
        expected = list(answers(original, moments))
        assert list(answers(copy, moments)) == expected
        assert len(set(expected)) > 0.9 * len(moments)
        assert copy.run({"describe": {}})[0].info.world.frames == (6 if history else 0)


@pytest.mark.parametrize("matrix", [{}, {"only": [{}]}, {"only": [{}], "never": [{}]}])
def test_a_replayed_matrix_treats_a_new_layer_as_the_original_does(server, matrix):
    ball = [{"circle": {"radius": 2}}]
    later = [put(1, 0, parts=ball), put(2, 1, parts=ball), put(3, 2, parts=ball, layer="new")]
    with server.session() as original, server.session() as copy:
        replay(copy, original.run({"set_layers": matrix}, {"save": {}})[1].scene)
        assert copy.run(*later, {"find_contacts": {}}) == original.run(
            *later, {"find_contacts": {}}
        )


def test_a_frame_costs_twenty_bytes_a_mover_and_nothing_for_scenery(server, session):
    movers = list(range(1, 101))
    bodies = [{"id": id, "shape": 1, "fixed": id > 100} for id in range(1, 20001)]
    session.run(shape(1, circle={"radius": 1}), {"put_bodies": {"bodies": bodies}}, STEP)
    first = session.run({"save": {"history": True}})[0].scene
    second = session.run(poses(ids=movers, x=movers), STEP, {"save": {"history": True}})[2].scene
    assert 2000 <= second.ByteSize() - first.ByteSize() < 2050
    with server.session() as copy:
        replay(copy, second)
        assert copy.run({"get_bodies": {}}) == session.run({"get_bodies": {}})
