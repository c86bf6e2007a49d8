"""Open.with_history: what such a copy answers, what it costs, and whom it gives way to."""

import base64
import contextlib
import random

import pytest
from support import load, wire

pb = wire.schema()
MIB = 1 << 20
STEP = {"step": {}}
SAVE = {"save": {"history": True}}
DESCRIBE = {"describe": {"frame_times": 4096}}
CROWD = range(1, 2001)


def copy(source="match", **more):
    return {"open": {"copy_of": source, "with_history": True, "read_only": True, **more}}


def put(*bodies):
    return {"put_bodies": {"bodies": list(bodies)}}


def noise(side):
    data = base64.b64encode(random.Random(side).randbytes(side * side // 8)).decode()
    return [{"mask": {"bits": {"width": side, "height": side, "data": data}}}]


def start(writer, name="match"):
    """Fills a history of 16 frames, each of about 32 KB."""
    writer.run(
        {"open": {"world": name}},
        {"clear": {}},
        {"configure": {"history_frames": 16}},
        {"put_shapes": {"shapes": [{"id": 1, "parts": [{"circle": {"radius": 1}}]}]}},
        put(*({"id": i, "shape": 1, "label": f"n{i}", "pose": {"y": 3 * i}} for i in CROWD)),
    )
    play(writer)


def play(writer, ticks=16):
    for tick in range(ticks):
        writer.run({"set_poses": {"ids": list(CROWD), "x": [tick] * len(CROWD)}}, STEP)


def weight(session):
    return session.run(DESCRIBE)[0].info.world.bytes


def error_of(session, command=DESCRIBE):
    return session.call(command).results[0].error


def is_dropped(session):
    error = error_of(session)
    return error.reason == pb.REASON_DROPPED and "to free memory" in error.message


@pytest.fixture
def writer(server):
    with server.session() as connected:
        start(connected)
        yield connected
        connected.call({"drop": {}})


@pytest.mark.parametrize("ending", ["step", "clear", "drop"])
def test_a_copy_answers_as_its_source_did_whatever_becomes_of_that(writer, session, ending):
    crater = {"edit_mask": {"body": 9000, "brush": {"parts": [{"circle": {"radius": 9}}]}}}
    writer.run(put({"id": 9000, "parts": noise(128)}), STEP, crater, STEP)
    writer.run({"remove_bodies": {"ids": [7]}}, STEP, {"set_poses": {"ids": [1], "x": [-5]}})
    ray = {"start": {"x": -9, "y": 21}, "end": {"x": 99, "y": 21}, "max_hits": 9}
    questions = [SAVE, *({"raycast": {**ray, "at": {"time": t}}} for t in (3, 9.5, 16, 17, 18))]
    session.run({"open": {"world": "match", "read_only": True}})
    expected = list(session.run(*questions))
    assert expected[1].hits.hits[0].removed

    assert session.run(copy())[0].info.world.frames == 16
    writer.run(put({"id": 7, "shape": 1}))
    play(writer)
    writer.run({ending: {}})
    assert list(session.run(*questions)) == expected
    assert session.run(DESCRIBE)[0].info.frame_times == list(range(3, 19))
    assert error_of(session, STEP).code == pb.CODE_DENIED


def test_a_writers_copy_goes_on_from_that_history_and_leaves_its_source_alone(writer, session):
    before = writer.run(SAVE)
    info = session.run(copy(read_only=False))[0].info
    assert info.world.epoch != writer.run(DESCRIBE)[0].info.world.epoch
    session.run({"set_poses": {"ids": [1], "x": [25]}}, STEP)
    past = [{"get_bodies": {"ids": [1], "at": {"time": time}}} for time in (1, 15.5)]
    assert [result.bodies.bodies[0].pose.x for result in session.run(*past)] == [1, 20]
    assert session.run(DESCRIBE)[0].info.frame_times == list(range(1, 17))
    assert writer.run(SAVE) == before


def test_describe_lists_the_times_of_as_many_of_the_newest_frames_as_it_is_asked(session):
    def times(count):
        return session.run({"describe": {"frame_times": count}})[0].info.frame_times

    assert times(3) == []
    session.run(*({"step": {"time": time}} for time in (0, 1 / 60, 3, 100)))
    assert [times(0), times(2), times(9)] == [[], [3, 100], [0, 1 / 60, 3, 100]]


def test_with_history_needs_a_source(session):
    assert error_of(session, copy("")).field == "open.with_history"
    assert error_of(session, copy("nowhere")).code == pb.CODE_NOT_FOUND


def test_a_copy_shares_its_frames_and_is_charged_what_it_keeps_alive():
    with wire.Server(http=True) as server, server.session() as writer, server.session() as reader:

        def in_use():
            return load.metric(server, "collide_memory_worlds_bytes")

        start(writer)
        writer.run(put({"id": 9000, "fixed": True, "parts": noise(1024)}), STEP)
        writer.run({"edit_mask": {"body": 9000, "brush": {"parts": noise(512)}}}, STEP)
        before = load.metric(server, "collide_memory_bytes")
        reader.run(copy())
        charged = weight(reader)
        assert load.metric(server, "collide_memory_bytes") - before < charged / 2
        # With its source gone, it alone keeps any world's memory.
        writer.run({"drop": {}})
        assert in_use() <= charged < in_use() + 4096
        reader.run({"open": {"read_only": True}})
        assert in_use() == 0


def test_copies_are_dropped_before_their_source_is_refused_memory():
    with (
        wire.Server("--max-world-bytes", "2MiB") as server,
        server.session() as writer,
        server.session() as other,
        contextlib.ExitStack() as stack,
    ):
        bystander, *readers = (stack.enter_context(server.session()) for _ in range(6))
        start(other, "other")
        bystander.run(copy("other"))
        start(writer)
        for reader in readers:
            reader.run(copy())
            play(writer)
        # The frames that they alone keep are not the source's concern, but its old masks are.
        assert not any(map(is_dropped, readers))
        for reader in readers:
            writer.run(load.ballast(9000, 256), {"step": {}})
            reader.run(copy())
            play(writer)
        dropped = [is_dropped(reader) for reader in readers]
        assert dropped[0] and not dropped[-1] and dropped == sorted(dropped, reverse=True)
        assert not is_dropped(bystander)
        assert readers[0].run(copy())[0].info.world.frames == 16


def test_copies_have_a_share_of_memory_and_go_before_an_idle_world():
    with (
        wire.Server("--max-memory-bytes", "32MiB", "--workers", 1) as server,
        server.session() as writer,
        contextlib.ExitStack() as stack,
    ):
        start(writer, "idle")
        start(writer)
        first = stack.enter_context(server.session())
        first.run(copy())
        fitting = (32 * MIB // 4) // weight(first)
        readers = [first] + [stack.enter_context(server.session()) for _ in range(fitting)]
        for reader in readers[1:-1]:
            reader.run(copy())
        refusal = error_of(readers[-1], copy())
        assert refusal.code == pb.CODE_LIMIT and "--max-memory-bytes" in refusal.message
        # A session's new copy takes the place of its old one.
        readers[1].run(copy())

        def names():
            return [world.name for world in writer.run({"list_worlds": {}})[0].worlds.worlds]

        # This one keeps so much alive that dropping it makes room enough.
        writer.run(put({"id": 9000, "parts": noise(4096)}), STEP)
        for reader in readers:
            reader.run({"open": {"read_only": True}})
        first.run(copy())
        writer.run({"remove_bodies": {"ids": [9000]}})
        play(writer)
        ballast, body = noise(1024), 9000
        while not is_dropped(first):
            body += 1
            writer.run(put({"id": body, "parts": ballast}))
        assert names() == ["idle", "match"]
