"""Times requests in awkward worlds and in their plain forms. See rows/content.c."""

import base64
import functools
import itertools
import math
import random
import sys
import time
from pathlib import Path

import numpy

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from support import wire  # noqa: E402

SOCKET, SHARE = sys.argv[1], float(sys.argv[2])
TILE, BALL = 1, 2
STEP = {"step": {"contacts": {"packed": True}}}


def xy(x, y):
    return {"x": x, "y": y}


def put(bodies):
    return {"put_bodies": {"bodies": list(bodies)}}


def poses(x, y):
    return {"set_poses": {"ids": list(range(1, len(x) + 1)), "x": list(x), "y": list(y)}}


def level(cells, side):
    data = base64.b64encode(numpy.packbits(cells, axis=1)).decode()
    bits = {"width": cells.shape[1], "height": cells.shape[0], "data": data}
    mask = {"cell_width": side, "cell_height": side, "bits": bits}
    return put([{"id": 1, "fixed": True, "parts": [{"mask": mask}]}])


def spread(count, first_id, **fields):
    """Bodies on a square grid, 32 apart."""
    side = math.isqrt(count) + 1
    places = (xy(i % side * 32, i // side * 32) for i in range(count))
    return [{"id": first_id + i, "pose": at, **fields} for i, at in enumerate(places)]


def world(*commands):
    session = wire.Session(SOCKET)
    tile, ball = {"rect": {"width": 16, "height": 16}}, {"circle": {"radius": 6}}
    shapes = [{"id": TILE, "parts": [tile]}, {"id": BALL, "parts": [ball]}]
    session.run({"put_shapes": {"shapes": shapes}}, *commands)
    return session


def timer(session, *requests):
    """Gives a function that times the next of the requests, round and round."""
    for commands in requests:
        session.run(*commands)
    frames = itertools.cycle([wire.frame(wire.request(*r).SerializeToString()) for r in requests])

    def lap():
        frame = next(frames)
        start = time.perf_counter()
        session.socket.sendall(frame)
        session.receive_bytes()
        return time.perf_counter() - start

    return lap


def nearest_of_few(others):
    few = spread(64, 1, shape=BALL, layer="few")
    for body in few:
        body["pose"] = xy(body["pose"]["x"] * 16, body["pose"]["y"] * 16)
    asks = [{"nearest": {"probe": {"body": b["id"]}, "filter": {"layers": ["few"]}}} for b in few]
    return timer(world(put(few + others), STEP), asks)


def nearest(awkward):
    return nearest_of_few(spread(int(20000 * SHARE) * awkward, 100, shape=TILE, fixed=True))


def pickups(awkward):
    return nearest_of_few(spread(int(20000 * SHARE) * awkward, 100, shape=BALL))


def crowd_with_a_past(count):
    x, y = numpy.random.default_rng(1).uniform(0, 40 * count**0.5, (2, count))
    session = world(put({"id": i + 1, "shape": BALL} for i in range(count)))
    for tick in range(12):
        session.run(poses(x + tick, y), STEP)
    return session, list(zip(x[:100], y[:100], strict=False))


def shots(awkward):
    session, places = crowd_with_a_past(int(20000 * SHARE))
    rng = random.Random(1)
    claims = [{"start": xy(x + 30, y), "end": xy(x + 230, y + 90)} for x, y in places]
    for claim in claims if awkward else []:
        claim["at"] = {"time": rng.uniform(0, 11)}
    return timer(session, [{"check_shot": claim} for claim in claims])


def rockets(awkward):
    session, places = crowd_with_a_past(int((20000 if awkward else 2000) * SHARE))
    flight = {"delta": xy(90, 40), "at": {"time": 1.5}, "until": {"time": 10.5}}
    flights = [{**flight, "probe": {"shape": BALL, "pose": xy(x + 30, y)}} for x, y in places[:40]]
    return timer(session, [{"sweep": each} for each in flights])


def tiles(awkward):
    side = int(160 * SHARE**0.5)
    j, i = numpy.mgrid[:side, :side]
    cells = ((i % 16 == 0) & (j % 16 < 11)) | ((j % 16 == 0) & (i % 16 > 4))
    each = (
        {"id": n + 1, "shape": TILE, "fixed": True, "pose": xy(16.0 * x, 16.0 * y)}
        for n, (y, x) in enumerate(numpy.argwhere(cells))
    )
    x, y, turns = numpy.random.default_rng(1).uniform(0, 16 * side, (3, int(4000 * SHARE)))
    ends = {"end_x": list(x + 600 * numpy.cos(turns)), "end_y": list(y + 600 * numpy.sin(turns))}
    rays = {"raycasts": {"start_x": list(x), "start_y": list(y), **ends}}
    return timer(world(level(cells, 16) if awkward else put(each), STEP), [rays])


def tunnel(awkward):
    j, i = numpy.ogrid[:512, :512]
    wheel = {"parts": [{"circle": {"x": 0.5, "radius": 24}}], "pose": xy(200, 200)}
    sweep = {"probe": wheel, "delta": xy(100, 100), "turn": 0.1 * awkward}
    return timer(world(level(abs(i - j) > 38, 1)), [{"sweep": sweep}] * 4)


def doors(awkward):
    walls = spread(int(100000 * SHARE), 100, shape=TILE, fixed=True)
    session = world(put(walls), STEP)
    some = walls[:: len(walls) // 100]
    toggle = timer(
        session, *([put({**d, "sensor": on} for d in some), STEP] for on in (False, True))
    )
    ticks = max(int(300 * SHARE), 10)
    return lambda: numpy.percentile([toggle() for _ in range(ticks)], 99 if awkward else 50)


def bullets(awkward):
    count = int((10000 if awkward else 1000) * SHARE)
    x, y = numpy.random.default_rng(1).uniform(0, 8 * count**0.5, (2, count))
    bullet = {"parts": [{"circle": {"radius": 1}}], "continuous": True}
    session = world(put({"id": i + 1, **bullet} for i in range(count)))
    lap = timer(session, *([poses(x + way, y + way), STEP] for way in (0, 200)))
    return lambda: lap() / count


def sparks(awkward):
    count = int(10000 * SHARE)
    x, y = numpy.random.default_rng(1).uniform(0, (2 if awkward else 40) * count**0.5, (2, count))
    apart = {"set_layers": {"never": [{"a": "sparks", "b": "sparks"}]}}
    session = world(
        put({"id": i + 1, "shape": BALL, "layer": "sparks"} for i in range(count)), apart
    )
    return timer(session, *([poses(x + way, y), STEP] for way in (0, 1)))


WORLDS = {
    f.__name__: f for f in (nearest, pickups, shots, rockets, tiles, tunnel, doors, bullets, sparks)
}


@functools.lru_cache(maxsize=2)
def lap_of(name, form):
    return WORLDS[name](form == "awkward")


for line in sys.stdin:
    print(lap_of(*line.split())(), 0, flush=True)
