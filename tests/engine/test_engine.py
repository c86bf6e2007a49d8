"""The engine, through its public header, answers as a server does."""

import json
import subprocess

import pytest
from support import engine, wire

BALL = {"parts": [{"circle": {"radius": 1}}]}
ABOUT_SESSIONS = {"open", "drop", "list_worlds", "await_frame"}


def cases():
    for path in sorted((wire.ROOT / "tests/cases").glob("*.jsonl")):
        for line in path.read_text().splitlines():
            commands = [step["send"] for step in json.loads(line)["steps"]]
            if not any({*ABOUT_SESSIONS, "describe"} & set(each) for each in commands):
                yield commands


def code_of(result):
    return wire.schema().Code.Name(result.error.code)


def test_every_case_gets_the_bytes_that_a_server_sends():
    compared = 0
    with wire.Server() as server:
        for commands in cases():
            with server.session() as session:
                session.send(*commands)
                served = session.receive_bytes()
            if b"--max-" not in served:
                assert engine.replies([wire.request(*commands).SerializeToString()]) == [served]
                compared += 1
    assert compared > 200


def test_json_is_answered_in_json():
    request = {"id": 7, "commands": [{"step": {"time": 2}}, {"raycast": {"from_body": 1}}]}
    [reply] = engine.replies([json.dumps(request).encode()])
    response = json.loads(reply)
    assert response["id"] == 7
    assert response["results"][0]["stepped"]["time"] == 2
    assert response["results"][1]["error"]["field"] == "raycast.from_body"


def test_bytes_that_are_no_request_are_refused_and_the_engine_goes_on():
    good = wire.request({"step": {}}).SerializeToString()
    bad, empty, after = map(wire.schema().Response.FromString, engine.replies([b"\xff", b"", good]))
    assert code_of(bad) == "CODE_INVALID"
    assert not empty.HasField("error")
    assert after.results[0].HasField("stepped")


def test_a_limit_is_named_as_it_was_set_and_listed_by_describe():
    bodies = [{"id": number, **BALL} for number in (1, 2, 3)]
    described, refused, skipped = engine.results(
        {"describe": {}}, {"put_bodies": {"bodies": bodies}}, {"step": {}}, limits=["max-bodies=2"]
    )
    assert {each.name: each.value for each in described.info.limits}["max-bodies"] == 2
    assert refused.error.message == "the world would have more bodies than max-bodies allows (2)"
    assert code_of(skipped) == "CODE_SKIPPED"


def test_a_request_past_its_limit_is_refused_whole():
    request = wire.request(*[{"step": {}}] * 9).SerializeToString()
    [reply] = engine.replies([request], "max-request-bytes=16")
    assert code_of(wire.schema().Response.FromString(reply)) == "CODE_LIMIT"


def test_a_limit_on_memory_may_be_more_than_a_32_bit_machine_can_count():
    limits = [f"max-{name}-bytes={2**40}" for name in ("world", "scratch")]
    [done] = engine.results({"put_bodies": {"bodies": [{"id": 1, **BALL}]}}, limits=limits)
    assert done.HasField("done")


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("max-cats=1", 'there is no limit "max-cats"'),
        ("max-bodies=0", "max-bodies must be from 1 to 2147483647, but is 0"),
        ("max-parts=4294967296", "max-parts must be from 1 to 2147483647, but is 4294967296"),
    ],
)
def test_a_bad_limit_is_refused_by_name(limit, cause):
    with pytest.raises(subprocess.CalledProcessError) as failure:
        engine.replies([], limit)
    assert failure.value.stderr.decode().strip() == cause


def comparable(result):
    """Without what differs between a server and an engine by rights."""
    worlds = list(result.worlds.worlds)
    if result.HasField("info"):
        result.info.ClearField("boot_id")
        result.info.lease = result.info.lease != 0
        del result.info.limits[1:]
        worlds.append(result.info.world)
    for world in worlds:
        world.ClearField("bytes")
        world.ClearField("epoch")
    return result


def test_a_writer_that_is_alone_cannot_tell_an_engine_from_a_server():
    put = {"put_bodies": {"bodies": [{"id": 1, **BALL}]}}
    look = [{"describe": {}}, {"list_worlds": {}}, {"get_bodies": {}}]
    commands = [
        *(put, *look, {"open": {}}, *look),
        *(put, {"open": {"world": "match-7", "take_over": True}}, *look),
        *(put, {"step": {"time": 3}}, {"await_frame": {}}, {"await_frame": {"after": 2}}),
        *({"open": {"world": "match-7", "copy_of": "level"}}, *look),
        *({"await_frame": {"timeout_seconds": -1}}, {"drop": {}}, *look),
        *({"open": {"world": "match-8"}}, *look, {"open": {"world": "no spaces"}}),
    ]
    with wire.Server() as server, server.session() as session:
        session.send(*commands)
        served = wire.schema().Response.FromString(session.receive_bytes()).results
    assert sum(each.HasField("error") for each in served) == 2
    assert [*map(comparable, engine.results(*commands))] == [*map(comparable, served)]


def test_a_frame_that_cannot_come_is_not_waited_for():
    wait = {"await_frame": {"timeout_seconds": 1000}}
    early, _, first, again = engine.results(wait, {"step": {}}, wait, wait)
    assert first.info.world.frames == 1
    assert code_of(early) == code_of(again) == "CODE_TIMEOUT"


@pytest.mark.parametrize(
    ("name", "how", "field"),
    [
        ("a", {"world": "a", "read_only": True}, "open.read_only"),
        ("", {"world": "a", "copy_of": "level"}, "open.copy_of"),
        ("a", {"world": "b"}, "open.world"),
        ("a", {}, "open.world"),
    ],
)
def test_what_needs_a_server_says_so_and_keeps_the_world(name, how, field):
    first = wire.request({"open": {"world": name}}, {"step": {}}, {"open": how})
    requests = [each.SerializeToString() for each in (first, wire.request({"describe": {}}))]
    refused, after = map(wire.schema().Response.FromString, engine.replies(requests))
    result, world = refused.results[-1], after.results[0].info.world
    assert (code_of(result), result.error.field) == ("CODE_UNSUPPORTED", field)
    assert (world.name, world.frames) == (name, 1)
