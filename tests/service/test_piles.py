"""A tick whose searches for pushes overspend their budget."""

import math
import random

import pytest
from support import engine, load, wire

APPROXIMATE = 8
PILE = 40
GROUND, LONERS = 1000, (2000, 2001)
# Walls at its ends put the sides of its box far from the pile.
HILLS = ["#" + "".join(".#"[y > 200 + x % 40 // 4] for x in range(510)) + "#" for y in range(512)]


def scene(turned, count=PILE):
    """A pile that has sunk a little into the ground, and two of its kind by themselves."""
    chance = random.Random(1)

    def body(id, x, y):
        angle = chance.uniform(0, 6) if turned else 0
        pose = {"x": x + chance.random(), "y": y + chance.random(), "angle": angle}
        return {"id": id, "shape": 1, "pose": pose}

    ground = {"id": GROUND, "fixed": True, "parts": [{"mask": {"text": {"rows": HILLS}}}]}
    loners = [body(id, 9 * (id % 2), -100) for id in LONERS]
    pile = [body(id + 1, 256, 196) for id in range(count if turned else 7 * count)]
    shapes = [{"id": 1, "parts": load.star(32 if turned else 64)}]
    return {"put_shapes": {"shapes": shapes}}, {"put_bodies": {"bodies": [ground, *pile, *loners]}}


def test_a_pile_of_500_is_approximate_but_stays_on_its_ground_and_spares_others(session):
    step = {"step": {"contacts": {"packed": True}}}
    packed = engine.results(*scene(True, 500), step)[-1].stepped.contacts.packed
    assert sum(bool(flags & APPROXIMATE) for flags in packed.flags) > 0.99 * len(packed.a) > 120_000
    pushes = zip(packed.a, packed.b, packed.push_x, packed.push_y, packed.flags, strict=True)
    *grounded, loners = (push for push in pushes if push[1] >= GROUND)
    assert len(grounded) == 500
    assert max(math.hypot(x, y) for _, _, x, y, _ in grounded) < 32
    test = {"test_pair": {"a": {"body": LONERS[0]}, "b": {"body": LONERS[1]}}}
    push = session.run(*scene(True, 0), test)[-1].pair.contact.push
    assert loners[:4] == (*LONERS, push.x, push.y) and not loners[4] & APPROXIMATE


@pytest.mark.parametrize("turned", [True, False])
def test_no_contact_is_lost_and_each_push_separates(session, turned):
    contacts = engine.results(*scene(turned), {"step": {"contacts": {}}})[
        -1
    ].stepped.contacts.contacts
    pairs = session.run(*scene(turned), {"find_contacts": {"options": {"pairs_only": True}}})[-1]
    assert [(c.a, c.b) for c in contacts] == [(c.a, c.b) for c in pairs.contacts.contacts]
    poses = {body["id"]: body.get("pose") for body in scene(turned)[1]["put_bodies"]["bodies"]}
    for contact in random.Random(1).sample([c for c in contacts if c.approximate], 100):
        pose = poses[contact.a]
        pushed = {**pose, "x": pose["x"] + contact.push.x, "y": pose["y"] + contact.push.y}
        test = {"a": {"body": contact.a, "pose": pushed}, "b": {"body": contact.b}}
        point = {"pose": {"x": contact.point.x, "y": contact.point.y}}
        apart, on_b = session.run({"test_pair": test}, {"test_pair": {**test, "a": point}})
        assert not apart.pair.overlap
        assert on_b.pair.contact.distance == 0


def test_the_answer_depends_on_neither_the_workers_nor_the_order_of_upload():
    shapes, bodies = scene(True, 70)
    bodies["put_bodies"]["bodies"].reverse()
    # Enough others for the tick to be split among the workers.
    dust = [{"id": 3000 + i, "parts": [{"circle": {"radius": 1}}]} for i in range(3000)]
    for number, speck in enumerate(dust):
        speck["pose"] = {"x": 10 * (number % 60), "y": -200 - 10 * (number // 60)}
    step = {"put_bodies": {"bodies": dust}}, {"step": {"contacts": {"packed": True}}}
    expected = engine.results(*scene(True, 70), *step)[-1]
    assert any(flags & APPROXIMATE for flags in expected.stepped.contacts.packed.flags)
    with wire.Server("--workers", 3, "--max-request-seconds", 600) as server, server.session() as s:
        assert s.run(shapes, bodies, *step)[-1] == expected
