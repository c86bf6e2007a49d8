"""The engine of the npm package gives the bytes that the native one does."""

import base64
import hashlib
import random
import struct
import zlib

import pytest
from determinism.test_workload import RECORDED_HASH, workload
from engine.test_engine import cases
from support import engine, wire

AFRESH = b""
CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
DEPTHS = {0: (1, 2, 4, 8, 16), 2: (8, 16), 3: (1, 2, 4, 8), 4: (8, 16), 6: (8, 16)}
INTERLACED_8X8 = [(1, 1), (1, 1), (2, 1), (2, 2), (4, 2), (4, 4), (8, 4)]


def replies(requests, host="node"):
    return engine.replies(requests, pipe=["node", wire.ROOT / "tests/wasm/pipe.mjs", host])


def results_of(reply):
    return wire.schema().Response.FromString(reply).results


@pytest.mark.parametrize("host", ["node", "chromium"])
def test_the_workload_gives_the_recorded_bytes(host):
    assert hashlib.sha256(b"".join(replies(workload(), host))).hexdigest() == RECORDED_HASH


def test_every_case_gets_the_same_bytes():
    requests = [wire.request(*commands).SerializeToString() for commands in cases()]
    found = replies([each for request in requests for each in (AFRESH, request)])[1::2]
    assert len(found) > 200
    assert [i for i, each in enumerate(requests) if [found[i]] != engine.replies([each])] == []


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def chunks_of_png(dice, colour, depth, interlaced):
    rows = [
        bytes([dice.randrange(5)]) + dice.randbytes((width * depth * CHANNELS[colour] + 7) // 8)
        for width, height in (INTERLACED_8X8 if interlaced else [(8, 8)])
        for _ in range(height)
    ]
    clear = {0: bytes(2), 2: bytes(6), 3: dice.randbytes(2**depth if colour == 3 else 0)}
    return [
        (b"IHDR", struct.pack(">IIBBBBB", 8, 8, depth, colour, 0, 0, interlaced)),
        (b"gAMA", struct.pack(">I", 25000)),
        *([(b"PLTE", dice.randbytes(3 * 2**depth))] if colour == 3 else []),
        *([(b"tRNS", clear[colour])] if colour in clear else []),
        (b"tEXt", b"Title\0sprite"),
        (b"IDAT", zlib.compress(b"".join(rows))),
        (b"IEND", b""),
    ]


def damaged(dice, chunks):
    """With a chunk lost, moved, cut or changed, under a checksum that is right."""
    chunks = list(chunks)
    index = dice.randrange(len(chunks))
    kind, data = chunks.pop(index)
    at = dice.randrange(len(data) + 1)
    data = dice.choice([data, data[:at], data[:at] + dice.randbytes(1) + data[at + 1 :]])
    place = dice.choice([index, index, dice.randrange(len(chunks) + 1), len(chunks) + 1])
    return [*chunks[:place], (kind, data), *chunks[place:]][: len(chunks) + (place <= len(chunks))]


def reading(chunks):
    data = b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*each) for each in chunks)
    body = {"id": 1, "parts": [{"mask": {"png": {"data": base64.b64encode(data).decode()}}}]}
    return wire.request({"put_bodies": {"bodies": [body]}}, {"get_bodies": {}}).SerializeToString()


def test_its_smaller_libpng_reads_and_refuses_the_same_files():
    dice = random.Random(1)
    sound = [
        chunks_of_png(dice, colour, depth, interlaced)
        for colour, depths in DEPTHS.items()
        for depth in depths
        for interlaced in (0, 1)
    ]
    files = sound + [damaged(dice, each) for each in sound for _ in range(40)]
    requests = [reading(each) for each in files]
    found = [results_of(reply) for reply in replies(requests)]
    refused = [results[0].HasField("error") for results in found]
    assert not any(refused[: len(sound)])
    assert sum(refused) > 200
    for results, native in zip(found, map(results_of, engine.replies(requests)), strict=True):
        # A 32-bit libpng refuses a vast width before the engine can, and in other words.
        is_vast = native[0].error.code == wire.schema().CODE_LIMIT
        assert results[0].HasField("error") if is_vast else results == native


@pytest.mark.parametrize("svg", [False, True])
def test_it_draws_the_same_picture(svg):
    body = {"id": 1, "label": "ball", "parts": [{"circle": {"radius": 5}}]}
    commands = [
        {"put_bodies": {"bodies": [body]}},
        {"raycast": {"start": {"x": -9.25}, "end": {"x": 9}}},
        {"draw": {"width": 300, "svg": svg}},
    ]
    [reply] = replies([wire.request(*commands).SerializeToString()])
    assert len(results_of(reply)[-1].picture.data) > 500
    assert results_of(reply) == engine.results(*commands)
