"""An error's index and reason are the same in every protocol and encoding."""

import asyncio
import contextlib
import http.client

import pytest
import websockets
from google.protobuf import json_format
from support import engine, load, wire
from support.load import BALL

SETUP = [BALL, {"put_bodies": {"bodies": [{"id": id, "shape": 1} for id in (1, 2)]}}]
GOOD = {"id": 1, "parts": [{"circle": {"radius": 1}}]}
BAD = {"id": 2, "parts": [*GOOD["parts"] * 3, {"circle": {"radius": -1}}]}
FAULTS = [
    (0, {"put_shapes": {"shapes": [BAD]}}),
    (12, {"put_bodies": {"bodies": [GOOD] * 12 + [BAD]}}),
    (1, {"put_bodies": {"bodies": [GOOD, {"id": 3, "shape": 9}]}}),
    (1, {"remove_shapes": {"ids": [5, 1]}}),
    (2, {"remove_bodies": {"ids": [5, 6, 0]}}),
    (1, {"set_poses": {"ids": [1, 9]}}),
    (1, {"set_poses": {"ids": [1, 2], "y": [0, 2e9]}}),
    (1, {"set_poses": {"ids": [1, 2], "shape": [1, 9]}}),
    (1, {"moves": {"ids": [1, 2], "snap": [0, -1]}}),
    (1, {"look": {"x": [0, 2e9], "y": [0, 0], "range": 1}}),
    (None, {"set_poses": {"ids": [1, 2], "x": [0]}}),
    (None, {"set_poses": {"ids": [1, 2], "teleported": [9]}}),
    (None, {"set_layers": {"names": ["x" * 5000]}}),
    (None, {"raycast": {"filter": {"layers": ["wals"]}}}),
    (None, {"overlap": {"probe": {"parts": BAD["parts"]}}}),
]


@pytest.fixture(scope="module")
def server():
    with wire.Server(http=True) as running:
        yield running


def over_socket(server, data):
    with server.session() as session:
        session.socket.sendall(wire.frame(data))
        return session.receive_bytes()


def over_http(server, data):
    is_json = isinstance(data, str)
    kind = "application/json" if is_json else "application/x-protobuf"
    with contextlib.closing(http.client.HTTPConnection(server.http)) as connection:
        connection.request("POST", "/v1/run", data, {"Content-Type": kind})
        return connection.getresponse().read()


def over_websocket(server, data):
    async def call():
        async with websockets.connect(f"ws://{server.http}/v1/socket") as socket:
            await socket.send(data)
            return await socket.recv()

    return asyncio.run(call())


def in_engine(_, data):
    return engine.replies([data])[0]


def last_error(server, way, is_json, *commands):
    request, response = wire.request(*commands), wire.schema().Response()
    if is_json:
        json_format.Parse(way(server, json_format.MessageToJson(request)), response)
    else:
        response.ParseFromString(way(server, request.SerializeToString()))
    assert response.results[-1].HasField("error"), commands
    return response.results[-1].error


def index_of(error):
    return error.index if error.HasField("index") else None


WEB = [(way, is_json) for way in (over_http, over_websocket) for is_json in (False, True)]


@pytest.mark.parametrize(("way", "is_json"), [(in_engine, False), (over_socket, False), *WEB])
def test_the_index_is_that_of_the_entry_at_fault(server, way, is_json):
    for index, command in FAULTS:
        assert index_of(last_error(server, way, is_json, *SETUP, command)) == index, command


def test_an_entry_that_cannot_be_decoded_has_its_index(server):
    put = wire.request({"put_bodies": {"bodies": [GOOD, {**GOOD, "label": "cafe"}]}})
    reply = over_socket(server, put.SerializeToString().replace(b"cafe", b"caf\xe9"))
    assert index_of(wire.schema().Response.FromString(reply).results[0].error) == 1


@pytest.mark.parametrize("is_json", [False, True])
def test_a_reason_reaches_the_web(server, is_json):
    with server.session() as game:
        game.run({"open": {"world": "w", "take_over": True}})
        error = last_error(server, over_websocket, is_json, {"open": {"world": "w", "lease": 1}})
    assert error.reason == wire.schema().REASON_REPLACED


@pytest.mark.parametrize("is_json", [False, True])
def test_an_error_with_no_room_for_its_texts_keeps_its_reason(is_json):
    async def lose_world(server):
        async with websockets.connect(f"ws://{server.http}/v1/socket") as socket:
            await socket.send(wire.request({"open": {"world": "w"}}).SerializeToString())
            await socket.recv()
            with server.session() as other:
                other.run({"open": {"world": "w", "take_over": True}})
            request, response = wire.request(*[load.DESCRIBE] * 1000), wire.schema().Response()
            if is_json:
                await socket.send(json_format.MessageToJson(request))
                return json_format.Parse(await socket.recv(), response)
            await socket.send(request.SerializeToString())
            return response.FromString(await socket.recv())

    with wire.Server("--max-response-bytes", 1000, http=True) as small:
        error = asyncio.run(lose_world(small)).results[-1].error
    assert (error.message, error.reason) == ("", wire.schema().REASON_REPLACED)
