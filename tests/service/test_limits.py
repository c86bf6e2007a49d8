"""Each limit at its edge and just past it, with the server under a cap on its memory.

The limits on connections, and on the bytes and the time of a request, are tested in tests/net.
"""

import base64
import contextlib
import resource
import struct
import zlib

import pytest
from support import wire

MIB = 1 << 20
LIMIT = wire.schema().CODE_LIMIT
SAVE = {"save": {"history": True}}
BALL = [{"circle": {"radius": 1}}]

# A sanitizer maps terabytes of shadow memory, so no cap can be put on it.
SANITIZED = "COLLIDE_SANITIZE:STRING=\n" not in (wire.BUILD / "CMakeCache.txt").read_text()


def cap_memory():
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (640 * MIB, 640 * MIB))


@contextlib.contextmanager
def capped(*flags):
    """A session, beside which another's world must come to no harm."""
    flags = ("--workers", 2, "--max-memory-bytes", "512MiB", "--max-request-seconds", 600, *flags)
    with (
        wire.Server(*flags, preexec_fn=cap_memory) as server,
        server.session() as bystander,
        server.session() as session,
    ):
        bystander.run(put({"id": 1, "parts": BALL}))
        yield session
        assert bystander.run({"raycast": {}})[0].hits.hits[0].body == 1


def put(*bodies):
    return {"put_bodies": {"bodies": list(bodies)}}


def put_part(**part):
    return put({"id": 1, "parts": [part]})


def pile(count, first=1):
    return put(*({"id": i, "parts": BALL} for i in range(first, first + count)))


def png(width, height, rows=None):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    pixels = zlib.compress(bytes((1 + (width + 7) // 8) * (rows or height)))
    header = struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    file = (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )
    return {"png": {"data": base64.b64encode(file).decode()}}


def assert_refused(session, flag, *commands):
    """The last command is past the limit, and changes nothing."""
    session.run(*commands[:-1])
    before = session.call(SAVE)
    error = session.call(commands[-1]).results[0].error
    assert (error.code, f"--{flag}" in error.message) == (LIMIT, True), error
    assert session.call(SAVE) == before


def row_of_balls(count):
    return put(*({"id": i + 1, "parts": BALL, "pose": {"x": 1.5 * i}} for i in range(count)))


def rays(count):
    return {"raycasts": dict.fromkeys(["start_x", "start_y", "end_x", "end_y"], [0] * count)}


def shapes(count):
    return {"put_shapes": {"shapes": [{"id": i + 1, "parts": BALL} for i in range(count)]}}


def bits(count):
    return {"bits": {"width": 1, "height": count, "data": base64.b64encode(bytes(count)).decode()}}


# For each flag, ways to make commands whose last needs n of what it limits.
WAYS = {
    "max-bodies": [
        lambda n: [pile(n)],
        lambda n: [pile(n - 1), pile(2, n - 1)],
        lambda n: [shapes(n)],
    ],
    "max-parts": [
        lambda n: [put({"id": 1, "parts": BALL * n})],
        lambda n: [{"overlap": {"probe": {"parts": BALL * n}}}],
    ],
    "max-points": [
        lambda n: [put_part(polyline={"points": [x for i in range(n) for x in (i, i % 2)]})],
        lambda n: [put_part(polygon={"points": [x for i in range(n) for x in (i, i * i)]})],
    ],
    "max-mask-cells": [
        lambda n: [put_part(mask={"text": {"rows": ["#" * n]}})],
        lambda n: [put_part(mask={"text": {"rows": [""] * n}})],
        lambda n: [put_part(mask=bits(n))],
        lambda n: [put_part(mask=png(n, 1))],
    ],
    "max-name-bytes": [
        lambda n: [put_part(name="n" * n, **BALL[0])],
        lambda n: [put({"id": 1, "parts": BALL, "layer": "n" * n})],
        lambda n: [put({"id": 1, "parts": BALL, "label": "é" + "n" * (n - 2)})],
        lambda n: [{"set_layers": {"names": ["n" * n]}}],
        lambda n: [{"set_layers": {"only": [{"b": "n" * n}]}}],
    ],
    "max-results": [
        lambda n: [row_of_balls(n + 1), {"step": {"contacts": {}}}],
        lambda n: [row_of_balls(n + 1), {"find_contacts": {"options": {"packed": True}}}],
        lambda n: [pile(n), {"overlap": {}}],
        lambda n: [pile(n), {"nearest": {"count": 99}}],
        lambda n: [pile(n), {"raycast": {"max_hits": 99}}],
        lambda n: [
            put_part(mask={"text": {"rows": ["#." * n]}}),
            {"raycast": {"start": {"y": 0.5}, "end": {"x": 99, "y": 0.5}, "pierce": True}},
        ],
        lambda n: [rays(n)],
    ],
    "max-history-frames": [lambda n: [{"configure": {"history_frames": n}}]],
}


@pytest.mark.parametrize("flag", WAYS)
def test_a_count_may_reach_its_limit_and_not_pass_it(flag):
    with capped(f"--{flag}", 10) as session:
        for way in WAYS[flag]:
            session.run({"open": {}}, *way(10), {"open": {}})
            assert_refused(session, flag, *way(11))


def test_a_world_keeps_no_more_frames_than_the_limit_unasked():
    with capped("--max-history-frames", 10) as session:
        assert session.run(*[{"step": {}}] * 11, {"describe": {}})[-1].info.world.frames == 10


def test_too_many_commands_refuse_the_request_and_a_scene():
    with capped("--max-commands", 10) as session:
        session.run(*[{"step": {}}] * 8)
        assert len(session.run(SAVE)[0].scene.commands) == 10
        response = session.call(*[{"step": {}}] * 11)
        assert (response.error.code, len(response.results)) == (LIMIT, 0)
        assert "--max-commands" in response.error.message
        assert session.run({"step": {}}, *[{"describe": {}}] * 9)[-1].info.world.frames == 9
        assert_refused(session, "max-commands", SAVE)


def test_a_scene_may_be_as_large_as_a_request():
    with capped() as session:
        size = session.run(pile(20), SAVE)[1].scene.ByteSize()
    with capped("--max-request-bytes", size) as session:
        session.run(pile(20), SAVE)
        assert_refused(
            session, "max-request-bytes", put({"id": 1, "parts": BALL, "label": "x"}), SAVE
        )


def test_only_named_worlds_count_and_a_dropped_one_makes_room():
    with capped("--max-worlds", 2) as session:
        session.run(*({"open": {"world": name}} for name in ("a", "b", "", "a")))
        assert_refused(session, "max-worlds", {"open": {"world": "c"}})
        results = session.run({"drop": {}}, {"open": {"world": "B"}}, {"list_worlds": {}})
        worlds = [(world.name, world.has_writer) for world in results[-1].worlds.worlds]
        assert worlds == [("B", True), ("b", False)]


def test_a_step_whose_answer_is_one_byte_too_large_records_no_frame():
    step = {"step": {"contacts": {}}}
    with capped() as session:
        session.run(pile(30))
        size = session.call(step).ByteSize()
    with capped("--max-response-bytes", size) as session:
        session.run(pile(30))
        session.run(step)
    with capped("--max-response-bytes", size - 1) as session:
        assert_refused(session, "max-response-bytes", pile(30), step)
        results = session.call(
            {"find_contacts": {}}, {"find_contacts": {}}, {"raycast": {}}
        ).results
        assert [result.WhichOneof("result") for result in results] == ["contacts", "error", "hits"]


def test_errors_past_the_limit_on_a_response_keep_only_their_codes():
    with capped("--max-response-bytes", 1000) as session:
        response = session.call(*[{"overlap": {"probe": {"body": 1}}}] * 1000, {"step": {}})
        codes = [result.error.code for result in response.results]
        assert (codes[0], codes[-1], all(codes)) == (wire.schema().CODE_NOT_FOUND, LIMIT, True)
        assert response.ByteSize() < 1000 + 100 + 6 * len(codes)
        assert session.run({"step": {}})[0].stepped.time == 0


@pytest.mark.parametrize("flag", ["max-world-bytes", "max-scratch-bytes", "max-memory-bytes"])
def test_memory_runs_out_cleanly_and_comes_back(flag):
    with capped(f"--{flag}", "4MiB") as session:
        session.run(put_part(mask=png(1024, 1024)))
        assert_refused(session, flag, put_part(mask=png(8192, 8192)))
        session.run({"clear": {}}, put_part(mask=png(1024, 1024)))


def test_an_upload_that_does_not_fit_beside_idle_worlds_drops_the_oldest():
    level = put(*({"id": id, "parts": [{"mask": png(1024, 1024)}]} for id in range(1, 21)))
    with capped() as session:
        size = session.run(level, {"describe": {}})[1].info.world.bytes
    with capped("--max-memory-bytes", int(4.2 * size)) as session:
        for name in "abcde":
            session.run({"open": {"world": name}}, level)
        names = [world.name for world in session.run({"list_worlds": {}})[0].worlds.worlds]
        assert "".join(names) in ("cde", "de")


def test_small_requests_for_huge_things_end_at_the_default_limits():
    with capped() as session:
        assert_refused(session, "max-mask-cells", put_part(mask=png(100000, 100000, rows=1)))
        assert_refused(session, "max-mask-cells", put_part(mask={"bits": {"height": 4000000000}}))
        assert_refused(session, "max-mask-cells", {"draw": {"width": 4000000000}})
        contacts = {"contacts": {"pairs_only": True, "packed": True}}
        assert_refused(session, "max-results", pile(10000), {"step": contacts})
