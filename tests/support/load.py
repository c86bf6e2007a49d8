"""Requests that strain a server, and ways to watch it from outside."""

import base64
import http.client
import math
import re
import socket
import time
from pathlib import Path

from support import wire

CODE = wire.schema().Code
BALL = {"put_shapes": {"shapes": [{"id": 1, "parts": [{"circle": {"radius": 10}}]}]}}
DESCRIBE = {"describe": {}}


def framed(*commands, id=0):
    request = wire.request(*commands)
    request.id = id
    return wire.frame(request.SerializeToString())


def pile(count):
    """A framed request that puts `count` balls on one spot."""
    request = wire.request(BALL)
    bodies = request.commands.add().put_bodies.bodies
    for id in range(1, count + 1):
        bodies.add(id=id, shape=1)
    return wire.frame(request.SerializeToString())


def near_misses(count):
    """A framed request of rays that cross the box of each ball in a pile, and hit none."""
    request = wire.request()
    rays = request.commands.add().raycasts
    for field, value in (rays.start_x, 5), (rays.start_y, 12), (rays.end_x, 12), (rays.end_y, 5):
        field.extend([value] * count)
    return wire.frame(request.SerializeToString())


def start_endless_work(session):
    """Sends a request of billions of exact tests, whose reply is left unread."""
    session.socket.sendall(pile(20_000))
    assert session.receive().results[1].HasField("done")
    session.socket.sendall(near_misses(100_000))


def star(side=32):
    """The parts of a concave sprite, whose pushes take a long search."""

    def is_solid(x, y):
        return math.hypot(x, y) < side * (0.38 + 0.09 * math.sin(5 * math.atan2(y, x)))

    cells = [cell - (side - 1) / 2 for cell in range(side)]
    rows = ["".join(".#"[is_solid(x, y)] for x in cells) for y in cells]
    return [{"mask": {"x": -side / 2, "y": -side / 2, "text": {"rows": rows}}}]


def ballast(id, kibibytes=32):
    """A command that puts a body of about that much memory, far from all others."""
    cells = base64.b64encode(b"\x55" * 1024 * kibibytes).decode()
    bits = {"width": 64, "height": 128 * kibibytes, "data": cells}
    body = {"id": id, "fixed": True, "parts": [{"mask": {"bits": bits}}], "pose": {"x": -1e6}}
    return {"put_bodies": {"bodies": [body]}}


def fill(session, kibibytes=32):
    """Adds ballast to the session's world until some is refused, and returns that error."""
    request = wire.request(ballast(1, kibibytes))
    for id in range(1_000_000, 1_100_000):
        request.commands[0].put_bodies.bodies[0].id = id
        session.socket.sendall(wire.frame(request.SerializeToString()))
        if (result := session.receive().results[0]).HasField("error"):
            assert result.error.code == CODE.CODE_LIMIT, result.error
            return result.error
    raise AssertionError("there is no end to its memory")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def is_closed(session):
    """Waits for the next byte, and says whether the end came instead."""
    try:
        return session.stream.read(1) == b""
    except ConnectionResetError:
        return True


def host_and_port(address):
    host, port = address.rsplit(":", 1)
    return host, int(port)


def logged_address(server, protocol):
    """The TCP address of a server that was given port 0."""
    pattern = rf"listening protocol={protocol} address=(127\S+)"
    wait_until(lambda: re.search(pattern, server.log()))
    return host_and_port(re.search(pattern, server.log())[1])


def connect_http(server):
    return socket.create_connection(host_and_port(server.http), timeout=60)


def get(server, path):
    """(status, body)"""
    connection = http.client.HTTPConnection(server.http, timeout=60)
    try:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read().decode(errors="replace")
    finally:
        connection.close()


def metric(server, name):
    status, page = get(server, "/metrics")
    assert status == 200, page
    return float(re.search(rf"^{re.escape(name)} (\S+)$", page, re.M)[1])


def is_busy(server):
    """Whether anything but the request for the metrics runs or waits."""
    return metric(server, "collide_workers_busy") + metric(server, "collide_queue_length") > 1


def descriptors(server):
    return len(list(Path(f"/proc/{server.process.pid}/fd").iterdir()))


def threads(server):
    return len(list(Path(f"/proc/{server.process.pid}/task").iterdir()))


def resident_bytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return 1024 * int(re.search(r"VmRSS:\s*(\d+)", status)[1])
