"""WebSocket sessions, through the websockets package."""

import asyncio
import functools
import json

import pytest
import websockets
from support import load, wire
from support.load import BALL, DESCRIBE

LIMIT = 200_000


def run_async(test):
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(asyncio.wait_for(test(*arguments, **fixtures), 60))

    return run


def connect(server, path="/v1/socket", **options):
    return websockets.connect(f"ws://{server.http}{path}", max_size=None, **options)


def text_of(*commands, id=0):
    return json.dumps({"id": id, "commands": commands})


async def call(socket, *commands):
    await socket.send(text_of(*commands))
    return json.loads(await socket.recv())


async def close_code(socket):
    await socket.wait_closed()
    return socket.close_code


@pytest.fixture(scope="module")
def server():
    with wire.Server("--max-request-bytes", LIMIT, http=True) as running:
        yield running


@run_async
async def test_each_message_is_answered_in_its_own_form_and_in_order(server):
    async with connect(server) as socket:
        bodies = [{"id": id, "shape": 1} for id in range(1, 4001)]
        await socket.send(text_of(BALL, {"put_bodies": {"bodies": bodies}}))
        assert json.loads(await socket.recv())["results"] == [{"done": {}}] * 2
        # Replies with each of the three sizes of header.
        counts = [1, 2, 3, 4, 5, 6, 50, 4000] * 2
        queries = [{"get_bodies": {"ids": list(range(1, count + 1))}} for count in counts]
        for query in queries:
            await socket.send(wire.request(query).SerializeToString())
            await socket.send(text_of(query))
        for count in counts:
            binary = wire.schema().Response.FromString(await socket.recv())
            assert len(binary.results[0].bodies.bodies) == count
            assert len(json.loads(await socket.recv())["results"][0]["bodies"]["bodies"]) == count
    assert socket.close_code == 1000


@run_async
async def test_a_message_may_come_in_fragments_with_pings_between(server):
    async def fragments():
        for piece in '{"i', "", 'd":', "7}":
            yield piece
            await (await socket.ping())

    async with connect(server) as socket:
        await socket.send(fragments())
        assert json.loads(await socket.recv())["id"] == 7


@run_async
async def test_a_message_that_is_no_request_does_not_end_the_session(server):
    async with connect(server) as socket:
        await socket.send("{")
        assert json.loads(await socket.recv())["error"]["code"] == "CODE_INVALID"
        await socket.send(b"")
        assert await socket.recv() == b""
        assert "info" in (await call(socket, DESCRIBE))["results"][0]


@pytest.mark.parametrize("too_large", [" " * (LIMIT + 1), [" " * LIMIT, " "]], ids=["one", "two"])
@run_async
async def test_a_message_past_the_limit_is_refused(server, too_large):
    async with connect(server) as socket:
        await socket.send("{}".ljust(LIMIT))
        assert "error" not in json.loads(await socket.recv())
        await socket.send(too_large)
        assert "--max-request-bytes" in json.loads(await socket.recv())["error"]["message"]
        assert await close_code(socket) == 1009


@pytest.mark.parametrize(
    "frame, code",
    [
        (b"\x81\x02{}", 1002),
        (b"\x83\x80\0\0\0\0", 1002),
        (b"\x80\x80\0\0\0\0", 1002),
        (b"\xc1\x80\0\0\0\0", 1002),
        (b"\x81\x81\0\0\0\0\xff", 1007),
        (b"\x82\xff" + b"\xff" * 8, 1009),
    ],
    ids=["unmasked", "opcode", "continuation", "reserved", "utf-8", "length"],
)
@run_async
async def test_a_broken_frame_closes_with_its_code(server, frame, code):
    async with connect(server) as socket:
        socket.transport.write(frame)
        assert await close_code(socket) == code


@run_async
async def test_the_path_binds_the_session_to_its_world(server):
    async with connect(server, "/v1/worlds/mine/socket") as socket:
        assert "CODE_INVALID" in str(await call(socket, {"open": {"world": "other"}}))
        assert (await call(socket, {"open": {"world": "mine"}}))["results"][0]["info"]["created"]


@run_async
async def test_a_waiting_reader_gets_pongs_and_frames_and_may_close(server):
    wait = text_of({"await_frame": {"timeout_seconds": 600}})
    with server.session() as writer:
        writer.run({"open": {"world": "watched"}})
        async with connect(server, close_timeout=60) as socket:
            await call(socket, {"open": {"world": "watched", "read_only": True}})
            await socket.send(wait)
            await (await socket.ping())
            writer.run({"step": {"time": 3}})
            assert json.loads(await socket.recv())["results"][0]["info"]["world"]["frames"] == 1
            await socket.send(wait)
        assert socket.close_code == 1000
        load.wait_until(lambda: writer.run(DESCRIBE)[0].info.world.readers == 0)


@run_async
async def test_a_page_of_another_origin_is_refused(server):
    with pytest.raises(websockets.InvalidHandshake, match="403"):
        await connect(server, origin="https://evil.example")
    async with connect(server, origin=f"http://{server.http}") as socket:
        assert "results" in await call(socket, DESCRIBE)


@run_async
async def test_the_token_comes_in_open_and_shutdown_says_going_away(tmp_path):
    (tmp_path / "token").write_text("sesame")
    with wire.Server("--token-file", tmp_path / "token", http=True) as server:
        async with connect(server) as anonymous, connect(server) as friend:
            assert "CODE_DENIED" in str(await call(anonymous, DESCRIBE))
            await anonymous.send(" " * 70_000)
            assert await close_code(anonymous) == 1008

            await friend.send(text_of({"open": {"token": "sesame"}}))
            await friend.send(text_of(DESCRIBE).ljust(70_000))
            for _ in range(2):
                assert "info" in json.loads(await friend.recv())["results"][0]
            server.process.terminate()
            assert await close_code(friend) == 1001
        assert server.process.wait(10) == 0


@run_async
async def test_the_token_may_come_with_the_handshake(tmp_path):
    flags = []
    for flag, token in ("--token-file", "sesame"), ("--read-token-file", "peek"):
        (tmp_path / token).write_text(token)
        flags += flag, tmp_path / token
    with wire.Server(*flags, http=True) as server:
        for token, allowed in ("sesame", 2), ("peek", 1), ("wrong", 0):
            async with connect(server, extra_headers={"Authorization": f"Bearer {token}"}) as link:
                results = (await call(link, DESCRIBE, {"open": {"world": "w"}}))["results"]
                assert sum("info" in result for result in results) == allowed
