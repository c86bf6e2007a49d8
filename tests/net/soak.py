"""Churns a private server with every kind of client, and fails unless its memory stays flat.

cd tests && python3 -m net.soak --seconds 600
"""

import argparse
import collections
import concurrent.futures
import contextlib
import json
import random
import statistics
import sys
import time

from support import load, wire
from support.load import DESCRIBE, framed

WORLDS = [f"match-{number}" for number in range(8)]
PILES = {count: load.pile(count) for count in (1, 100, 3000)}
ALL_BODIES = framed({"get_bodies": {}})
RAYS = load.near_misses(20_000)
HANDSHAKE = (
    b"GET /v1/socket HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
)
MIB = 1 << 20


def play_match(server, chance):
    with server.session() as session:
        opening = {"world": chance.choice(WORLDS), "take_over": True}
        session.call({"open": opening}, {"clear": {}}, {"configure": {"linger_seconds": 1}})
        session.socket.sendall(PILES[100])
        session.receive()
        for tick in range(1, chance.randrange(2, 40)):
            poses = {"ids": list(range(1, 101)), "x": [chance.uniform(0, 999) for _ in range(100)]}
            session.call({"set_poses": poses}, {"step": {"time": tick, "contacts": {}}})
        if chance.random() < 0.3:
            session.call({"drop": {}})


def watch_match(server, chance):
    with server.session() as session:
        session.call({"open": {"world": chance.choice(WORLDS), "read_only": True}})
        for _ in range(chance.randrange(5)):
            session.call({"await_frame": {"timeout_seconds": 0.02}}, {"get_bodies": {}})
        session.send({"await_frame": {"timeout_seconds": 600}})


def vanish(server, chance):
    script = PILES[chance.choice(list(PILES))] + chance.choice([RAYS, ALL_BODIES * 200]) + RAYS
    with server.session() as session, contextlib.suppress(TimeoutError):
        session.socket.settimeout(0.05)
        session.socket.sendall(script[: chance.randrange(len(script))])
        time.sleep(chance.uniform(0, 0.02))


def talk_nonsense(server, chance):
    with server.session() as session:
        session.socket.sendall(chance.randbytes(2000))


def use_http(server, chance):
    world = chance.choice(WORLDS)
    body = json.dumps({"commands": [DESCRIBE]})
    head = f"POST /v1/worlds/{world} HTTP/1.1\r\nContent-Length: {len(body)}\r\n\r\n"
    with load.connect_http(server) as connection:
        connection.sendall((head + body).encode()[: chance.randrange(150)])
    load.get(server, chance.choice(["/", "/metrics", f"/v1/worlds/{world}/picture.png?width=99"]))


def use_websocket(server, chance):
    message = wire.request(load.BALL, DESCRIBE).SerializeToString()
    frames = (bytes([0x82, 0x80 | len(message), 0, 0, 0, 0]) + message + b"\x89\x80\0\0\0\0") * 20
    with load.connect_http(server) as connection:
        connection.sendall(HANDSHAKE + frames[: chance.randrange(len(frames))])
        assert connection.recv(12) == b"HTTP/1.1 101"


CLIENTS = [play_match, watch_match, vanish, talk_nonsense, use_http, use_websocket]


def churn(server, seed, end):
    chance = random.Random(seed)
    runs = collections.Counter()
    while time.monotonic() < end:
        client = chance.choice(CLIENTS)
        client(server, chance)
        runs[client.__name__] += 1
    return runs


def soak(server, seconds):
    """The resident memory at 40 moments, and how often each kind of client came."""
    end = time.monotonic() + seconds
    samples = []
    with concurrent.futures.ThreadPoolExecutor(6) as threads:
        clients = [threads.submit(churn, server, seed, end) for seed in range(6)]
        for _ in range(40):
            time.sleep(seconds / 40)
            samples.append(load.resident_bytes(server))
    return samples, sum((client.result() for client in clients), collections.Counter())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    seconds = parser.parse_args().seconds
    with wire.Server("--workers", 2, http=True) as server:
        samples, runs = soak(server, seconds)
        load.wait_until(lambda: load.metric(server, "collide_connections") == 1)
        with server.session() as session:
            for world in WORLDS:
                session.run({"open": {"world": world, "take_over": True}}, {"drop": {}})
        load.wait_until(lambda: load.metric(server, "collide_memory_bytes") < MIB)
        at_rest = load.resident_bytes(server) / MIB
    quarters = [statistics.median(samples[at : at + 10]) / MIB for at in range(0, 40, 10)]
    print(f"{runs.total()} clients: {dict(runs)}")
    print("resident MiB in each quarter:", *(f"{size:.1f}" for size in quarters))
    print(f"resident MiB afterwards: {at_rest:.1f}")
    if quarters[3] > 1.25 * quarters[1] + 8:
        sys.exit("memory grew")


if __name__ == "__main__":
    main()
