"""A copy that follows by differences answers as its original does, and knows no other layer."""

import base64
import os
import random

import pytest
from support import wire
from support.changes import PUBLIC, SECRET, change, point, rules, start

SEEDS = range(int(os.environ.get("COLLIDE_ROUNDS", 2)))
TICKS = 40
STEP = {"step": {}}
DESCRIBE = {"describe": {}}


def tick(dice):
    commands = [{"clear": {}}, *start(dice)] if dice.random() < 0.04 else []
    commands += [change(dice, range(1, 9), PUBLIC + SECRET, range(1, 5)) for _ in range(7)]
    return commands + ([rules(dice)] if dice.random() < 0.15 else [])


def play(session, commands):
    """One by one, since a change that fails would skip the rest."""
    for command in commands:
        session.send(command)
    return [session.receive_bytes() for _ in commands]


def queries(dice, at=None, layers=()):
    ball = {"parts": [{"circle": {"radius": 4}}], "pose": point(dice)}
    scope = {"filter": {"layers": list(layers), "sensors": True}, "at": at}
    some = [
        {"overlap": {"probe": ball, "options": {"within": 60}, **scope}},
        {"raycast": {"start": point(dice), "end": point(dice), "pierce": True, **scope}},
        {"move": {"probe": ball, "delta": point(dice), "up": {"y": -1}, **scope}},
    ]
    whole = [{name: {"at": at}} for name in ("get_bodies", "get_shapes", "find_contacts")]
    return some if layers else some + whole


def ask(session, commands):
    session.send(*commands)
    reply = session.receive_bytes()
    results = wire.schema().Response.FromString(reply).results
    assert not [result.error for result in results if result.HasField("error")]
    return reply


def apply(session, scene):
    data = scene if isinstance(scene, bytes) else scene.SerializeToString()
    session.socket.sendall(wire.frame(data))
    return [each.error for each in session.receive().results if each.HasField("error")]


class Follower:
    """By Save, as the protocol's reference tells a client to."""

    def __init__(self, original, copy, **options):
        self.original, self.copy, self.options = original, copy, options
        self.place = None
        self.differences = 0

    def catch_up(self):
        """The time that it came from, or None if it had to start again."""
        place = self.place
        if place:
            info, saved = self.original.call(DESCRIBE, {"save": place | self.options}).results
            if saved.HasField("error"):
                assert saved.error.code == wire.schema().CODE_OUT_OF_HISTORY
                place = None
        if not place:
            info, saved = self.original.run(DESCRIBE, {"save": {"frame": True, **self.options}})
            self.copy.run({"clear": {}})
        assert not apply(self.copy, saved.scene)
        self.place = {"since": info.info.world.newest_time, "epoch": info.info.world.epoch}
        self.differences += bool(place)
        return place and place["since"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("layers", [[], PUBLIC], ids=["all", "public"])
@pytest.mark.parametrize("history", [False, True], ids=["newest", "history"])
def test_a_copy_answers_as_its_original_at_any_stride(server, seed, layers, history):
    dice = random.Random(seed)
    name = f"follow-{seed}-{len(layers)}-{history}"
    with server.session() as writer, server.session() as reader, server.session() as copy:
        writer.run({"open": {"world": name}}, *start(dice))
        reader.run({"open": {"world": name, "read_only": True}})
        follower = Follower(dice.choice([writer, reader]), copy, layers=layers, history=history)
        for _ in range(TICKS):
            play(writer, [*tick(dice), STEP])
            if dice.random() < 0.5:
                continue
            # What the writer does after its Step is in no frame, so it must not travel.
            play(writer, [change(dice, range(1, 9), PUBLIC + SECRET, range(1, 5))])
            since = follower.catch_up()
            newest = follower.place["since"]
            asked = queries(dice, layers=layers)
            if history and since is not None and not layers:
                asked += queries(dice, {"time": dice.uniform(since, newest)})
            elif since is not None and not layers:
                span = {"first": since, "last": newest}
                asked.append({"get_bodies": {"at": {"time": newest - 0.3, "between": span}}})
            assert ask(copy, asked) == ask(reader, asked)
            # It holds what a new copy would, and no more.
            fresh = reader.run({"save": {"frame": True, "layers": layers}})
            assert copy.run({"save": {"frame": True}}) == fresh
        assert follower.differences > 5


@pytest.mark.parametrize("seed", SEEDS)
def test_a_copy_of_some_layers_is_the_same_bytes_whatever_the_others_hold(server, seed):
    dice = random.Random(seed)
    with server.session() as bare, server.session() as crowded:
        opening = start(dice)
        assert play(bare, opening) == play(crowded, opening)
        sizes = set()
        for time in range(TICKS):
            for _ in range(6):
                # Secret bodies use the public shapes too, but keep none from being removed.
                public = change(dice, range(1, 9), PUBLIC + SECRET, range(1, 5))
                if "remove_shapes" not in public:
                    assert play(bare, [public]) == play(crowded, [public])
                play(crowded, [change(dice, range(9, 99, 7), SECRET, range(5, 9))])
            saves = [{"frame": True}, {"history": True}, {"since": dice.randint(0, time)}]
            saves.append({"since": dice.randint(max(time - 5, 0), time), "history": True})
            asked = [STEP, *({"save": {"layers": PUBLIC, **each}} for each in saves)]
            reply = ask(bare, asked)
            assert ask(crowded, asked) == reply
            sizes.add(len(reply))
        assert len(sizes) > TICKS / 2
        assert ask(bare, [{"get_bodies": {}}]) != ask(crowded, [{"get_bodies": {}}])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_world_that_rolls_back_goes_on_as_one_that_never_went_ahead(server, seed):
    dice = random.Random(seed)
    contacts = {"step": {"contacts": {}}}
    crowd = [
        {"id": id, "parts": [{"circle": {"radius": 1}}], "pose": point(dice), "fixed": id % 2 == 0}
        for id in range(100, 300)
    ]
    with server.session() as steady, server.session() as eager:
        opening = [*start(dice), {"configure": {"history_frames": 200}}]
        opening.append({"put_bodies": {"bodies": crowd}})
        assert play(steady, opening) == play(eager, opening)
        for time in range(TICKS):
            real = [change(dice, range(1, 9), PUBLIC, range(1, 5)) for _ in range(5)]
            real += [contacts, *queries(dice), *queries(dice, {"time": dice.uniform(0, time)})]
            assert play(steady, real) == play(eager, real)
            eager.run({"savepoint": {}})
            for _ in range(2):
                for _ in range(dice.randrange(4)):
                    guess = change(dice, [*range(1, 10), 100, 101], ["guess"], range(1, 6))
                    play(eager, [guess, *queries(dice)[:1], *dice.choice([[], [contacts]])])
                assert eager.run({"rollback": {}})[0].stepped.time == time
                asked = [*queries(dice), {"save": {"since": max(time - 2, 0), "history": True}}]
                assert ask(steady, asked) == ask(eager, asked)


@pytest.mark.parametrize("seed", SEEDS)
def test_updates_keep_a_predicting_copy_true_through_clears_and_gaps(server, seed):
    dice = random.Random(seed)
    with server.session() as original, server.session() as copy:
        play(original, start(dice))
        after, kinds = None, []
        for _ in range(2 * TICKS):
            play(original, [*tick(dice), STEP])
            if dice.random() < 0.5:
                continue
            [result] = original.run({"share": {"after": after}})
            update = result.update
            assert update.savepoint.source < 2**53
            assert not apply(copy, update.scene)
            after = {"source": update.savepoint.source, "time": update.savepoint.time}
            kinds.append(update.whole)
            asked = queries(dice)
            assert ask(copy, asked) == ask(original, asked)
            # Whatever becomes of a platform next, it carries a rider alike in both.
            ahead = [change(dice, range(1, 9), PUBLIC, range(1, 5)) for _ in range(6)]
            ahead += [{"move": {"probe": {"pose": point(dice)}, "ride": id}} for id in range(1, 9)]
            assert play(copy, ahead) == play(original, ahead)
            # Further ahead than some histories are long.
            play(copy, [change(dice, range(1, 9), ["guess"], [1]), STEP] * dice.randrange(6))
        assert kinds[0] and kinds.count(False) > TICKS / 2


def big_level(session):
    side = 2048
    data = base64.b64encode(b"\xff" * (side * side // 8)).decode()
    ground = {"mask": {"bits": {"width": side, "height": side, "data": data}}}
    bodies = [{"id": 1, "parts": [ground], "layer": "wall", "fixed": True}]
    bodies += [{"id": id, "shape": 1, "layer": "wall", "fixed": id > 9} for id in range(2, 5000)]
    shapes = [{"id": 1, "parts": [{"circle": {"radius": 1}}]}]
    session.run({"put_shapes": {"shapes": shapes}}, {"put_bodies": {"bodies": bodies}}, STEP)


def dig(fill=False):
    brush = {"parts": [{"circle": {"radius": 16}}], "pose": {"x": 640, "y": 640}}
    return {"edit_mask": {"body": 1, "brush": brush, "fill": fill}}


@pytest.mark.parametrize("layers", [[], ["wall"]])
@pytest.mark.parametrize(
    ("changes", "most"),
    [
        ([], 16),
        ([{"set_poses": {"ids": [2, 3], "x": [5, 6]}}], 70),
        ([{"put_bodies": {"bodies": [{"id": 9000, "shape": 1, "layer": "wall"}]}}], 50),
        ([dig()], 280),
        ([dig(), STEP, dig(fill=True)], 16),
    ],
    ids=["nothing", "two moves", "a birth", "a crater over four tiles", "a crater filled again"],
)
def test_the_size_of_a_difference_follows_what_changed(session, layers, changes, most):
    big_level(session)
    save = {"save": {"since": 0, "layers": layers}}
    assert session.run(save)[0].scene.ByteSize() == 0
    assert 0 < session.run(*changes, STEP, save)[-1].scene.ByteSize() <= most


def epoch_of(session, *commands):
    return session.run(*commands, DESCRIBE)[-1].info.world.epoch


def test_an_epoch_ends_wherever_a_time_could_recur():
    with wire.Server() as server:
        with server.session() as session:
            first = epoch_of(session, {"open": {"world": "w"}})
            kept = [STEP, {"configure": {"history_frames": 3}}, {"savepoint": {}}, {"rollback": {}}]
            assert epoch_of(session, *kept) == first
            epochs = [first, epoch_of(session, STEP, {"rollback": {}})]
            epochs.append(epoch_of(session, {"clear": {}}, STEP))
            epochs.append(epoch_of(session, {"open": {"world": "copy", "copy_of": "w"}}))
            epochs.append(epoch_of(session, {"drop": {}}, {"open": {"world": "copy"}}))
        server.kill()
        server.start()
        with server.session() as session:
            epochs.append(epoch_of(session, {"open": {"world": "w"}}))
    assert len(set(epochs)) == len(epochs)
    assert all(0 < epoch < 2**53 for epoch in epochs)


def test_a_difference_that_does_not_follow_changes_nothing(server):
    def share(session, after=None, **options):
        after = after and {"source": after.savepoint.source, "time": after.savepoint.time}
        return session.run(STEP, {"share": {"after": after, **options}})[1].update

    with server.session() as original, server.session() as other, server.session() as copy:
        first = share(original)
        second = share(original, first)
        third = share(original, second)
        stranger = share(other, share(other))
        assert share(original, third, layers=["default"]).whole
        assert apply(copy, second.scene)[0].field == "rollback.expect"
        assert not apply(copy, first.scene)
        # A predicted frame of the right time is no frame of the original's.
        copy.run(STEP)
        assert apply(copy, third.scene)[0].field == "rollback.expect.time"
        assert apply(copy, stranger.scene)[0].field == "rollback.expect.source"
        assert copy.run(DESCRIBE)[0].info.world.frames == 2
        assert not apply(copy, second.scene)
        assert apply(copy, second.scene)[0].field == "rollback.expect.time"
        assert not apply(copy, third.scene)
