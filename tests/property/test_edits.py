"""A world whose masks were edited answers as one to which they were uploaded, and costs less."""

import base64
import os
import random

import pytest
from support import wire

ROUNDS = int(os.environ.get("COLLIDE_ROUNDS", 6))
WIDTH, HEIGHT = 200, 136


def bits_of(rows, width):
    """Each row is a number whose highest bit is the first cell. The width is whole bytes."""
    data = b"".join(row.to_bytes(width // 8, "big") for row in rows)
    return {"width": width, "height": len(rows), "data": base64.b64encode(data).decode()}


def paint(rows, patch):
    size, width = (patch.bits.width + 7) // 8, patch.bits.width
    shift = WIDTH - patch.x - width
    for j in range(patch.bits.height):
        cells = int.from_bytes(patch.bits.data[size * j : size * (j + 1)], "big") >> -width % 8
        rows[patch.y + j] = rows[patch.y + j] & ~((1 << width) - 1 << shift) | cells << shift


def point(dice):
    return {"x": dice.uniform(-20, WIDTH + 20), "y": dice.uniform(-20, HEIGHT + 20)}


def probe(dice):
    size = dice.uniform(1, 30)
    parts = [
        {"circle": {"radius": size}},
        {"capsule": {"x2": 3 * size, "radius": 2}},
        {"polygon": {"points": [0, 0, size, 0, size / 4, size / 4, 0, size]}},
        {"mask": {"text": {"rows": ["####", "#..#", "####"]}}},
    ]
    return {"parts": [dice.choice(parts)], "pose": {**point(dice), "angle": dice.choice([0, 0, 1])}}


def queries(dice, at):
    delta = {"x": dice.uniform(-80, 80), "y": dice.uniform(-80, 80)}
    return [
        {"find_contacts": at},
        {"get_bodies": at},
        {"overlap": {"probe": probe(dice), "options": {"within": 20}, **at}},
        {"raycast": {"start": point(dice), "end": point(dice), "pierce": True, **at}},
        {"sweep": {"probe": probe(dice), "delta": delta, "turn": dice.choice([0, 1]), **at}},
        {"move": {"probe": probe(dice), "delta": delta, "up": {"y": -1}, **at}},
        {"visible_area": {"eye": point(dice), "range": 60, **at}},
    ]


def ask_both(sessions, commands):
    replies = []
    for session in sessions:
        session.send(*commands)
        replies.append(session.receive_bytes())
    first, second = (wire.schema().Response.FromString(reply).results for reply in replies)
    for command, ours, theirs in zip(commands, first, second, strict=True):
        assert ours == theirs and not ours.HasField("error"), command
    assert replies[0] == replies[1]


class Ground:
    """Body 1 of two worlds: edited in the first, and uploaded whole to the second."""

    def __init__(self, dice):
        self.dice = dice
        self.smooth = dice.random() < 0.6
        self.fields = {"id": 1, "fixed": dice.random() < 0.7}
        self.first = [(1 << min(WIDTH, 2 * j)) - 1 for j in range(HEIGHT)]
        self.rows = list(self.first)

    def parts(self, rows):
        mask = {"bits": bits_of(rows, WIDTH), "smooth": self.smooth}
        return [{"circle": {"radius": 9}}, {"name": "soil", "mask": mask}]

    def put(self, **shape):
        return {"put_bodies": {"bodies": [{**self.fields, **shape}]}}

    def edit(self, edited, uploaded):
        edit = {"body": 1, "part": 1, "brush": probe(self.dice), "fill": self.dice.random() < 0.3}
        [result] = edited.run({"edit_mask": edit})
        if result.edited.cells:
            paint(self.rows, result.edited.patch)
            uploaded.run(self.put(parts=self.parts(self.rows)))

    def change(self, sessions):
        choice = self.dice.randrange(12)
        if choice < 3:
            self.fields["label"] = str(self.dice.random())
            ask_both(sessions, [self.put(keep_shape=True)])
        elif choice < 5:
            ask_both(sessions, [{"set_poses": {"ids": [1], "x": [self.dice.uniform(-5, 5)]}}])
        elif choice < 8:
            self.rows = list(self.first)
            undo = [
                [{"set_poses": {"ids": [1], "shape": [7]}}],
                [self.put(parts=self.parts(self.rows))],
                [{"remove_bodies": {"ids": [1]}}, self.put(shape=7)],
            ]
            ask_both(sessions, undo[choice - 5])


def play(ground, sessions, ticks):
    dice = ground.dice
    for tick in range(ticks):
        ground.change(sessions)
        for _ in range(dice.randrange(4)):
            ground.edit(*sessions)
        past = {"at": {"time": dice.uniform(0, tick)}}
        flight = {"probe": probe(dice), "delta": {"x": 50}, **past, "until": {"time": tick}}
        step = {"step": {"contacts": {}}}
        ask_both(sessions, [*queries(dice, {}), step, *queries(dice, past), {"sweep": flight}])


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_an_edited_world_answers_as_an_upload_now_in_the_past_and_in_copies(server, seed):
    dice = random.Random(seed)
    ground = Ground(dice)
    balls = [
        {"id": id, "parts": [{"circle": {"radius": 5}}], "pose": point(dice)} for id in range(2, 30)
    ]
    shapes = {"put_shapes": {"shapes": [{"id": 7, "parts": ground.parts(ground.rows)}]}}
    with server.session() as a, server.session() as b, server.session() as c, server.session() as d:
        for name, session in ((f"edited-{seed}", a), (f"uploaded-{seed}", b)):
            session.run({"open": {"world": name}}, shapes, {"put_bodies": {"bodies": balls}})
            session.run(ground.put(shape=7))
        play(ground, (a, b), 8)

        [before] = a.run({"save": {"history": True}})
        c.run({"open": {"copy_of": f"edited-{seed}"}})
        d.run({"open": {"copy_of": f"uploaded-{seed}"}})
        play(ground, (c, d), 4)
        assert a.run({"save": {"history": True}})[0] == before

        c.run({"clear": {}})
        c.socket.sendall(wire.frame(before.scene.SerializeToString()))
        assert not [result.error for result in c.receive().results if result.HasField("error")]
        for time in range(8):
            ask_both((a, c), queries(dice, {"at": {"time": time}}))


def world_bytes(session):
    return session.run({"describe": {}})[0].info.world.bytes


def bytes_a_crater(session, width, tiles):
    """In a world with that many other fixed bodies, when each crater has a frame to itself."""
    ground = {"mask": {"bits": bits_of([(1 << width) - 1] * 512, width), "smooth": True}}
    others = [{"id": 2 + n, "shape": 1, "fixed": True, "pose": {"x": n}} for n in range(tiles)]
    session.run(
        {"clear": {}},
        {"put_shapes": {"shapes": [{"id": 1, "parts": [{"circle": {"radius": 1}}]}]}},
        {"put_bodies": {"bodies": [{"id": 1, "fixed": True, "parts": [ground]}, *others]}},
    )
    sizes = []
    for n in range(12):
        brush = {"parts": [{"circle": {"radius": 30}}], "pose": {"x": 100 + 30 * n, "y": 100}}
        session.run({"edit_mask": {"body": 1, "brush": brush}}, {"step": {}})
        sizes.append(world_bytes(session))
    return (sizes[-1] - sizes[1]) / 10


def test_history_grows_with_neither_the_mask_nor_the_bodies(session):
    small = bytes_a_crater(session, 1024, 100)
    assert 1000 < small < 12_000
    assert bytes_a_crater(session, 4088, 100) == pytest.approx(small, rel=0.05)
    assert bytes_a_crater(session, 1024, 30_000) == pytest.approx(small, rel=0.05)


def test_tiles_are_freed_with_the_last_frame_that_has_them(session):
    session.run({"configure": {"history_frames": 2}})
    bytes_a_crater(session, 1024, 0)
    settled = world_bytes(session)
    for n in range(200):
        brush = {"parts": [{"circle": {"radius": 30}}], "pose": {"x": 430, "y": 100}}
        session.run({"edit_mask": {"body": 1, "brush": brush, "fill": n % 2 == 0}}, {"step": {}})
    assert world_bytes(session) < settled + 10_000
    session.run({"remove_bodies": {"ids": [1]}}, {"step": {}}, {"step": {}})
    assert world_bytes(session) < settled - 1024 * 512 // 8


def test_a_saved_history_holds_an_edited_mask_once(session):
    bytes_a_crater(session, 1024, 0)
    [saved] = session.run({"save": {"history": True}})
    assert 1 < saved.scene.ByteSize() / (1024 * 512 / 8) < 1.5


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("along", ["x", "y"])
def test_a_long_thin_mask_is_edited_at_its_far_end(session, along, smooth):
    length = 300_000
    bits = bits_of([(1 << length) - 1], length) if along == "x" else bits_of([255] * length, 8)
    put = {"bodies": [{"id": 1, "parts": [{"mask": {"bits": bits, "smooth": smooth}}]}]}
    middle = {"x": 0.5, "y": 0.5, along: length - 100}
    _, dug, ray = session.run(
        {"put_bodies": put},
        {
            "edit_mask": {
                "body": 1,
                "brush": {"parts": [{"circle": {"radius": 30}}], "pose": middle},
            }
        },
        {"raycast": {"start": middle, "end": {**middle, along: length}}},
    )
    assert getattr(dug.edited.patch, along) == length - 130
    assert ray.hits.hits[0].fraction == pytest.approx(0.3, abs=0.005)
