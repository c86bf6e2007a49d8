import os
import sys

import pytest
from support import wire

os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
sys.path.insert(0, str(wire.BUILD / "python"))

import collide  # noqa: E402


@pytest.fixture
def world(server):
    with collide.World(server.address) as connected:
        yield connected


@pytest.fixture
def requests(monkeypatch):
    """Every Request that the library sends on a stream from now on."""
    sent = []
    exchange = collide.transport.Stream.exchange

    def record(stream, data, timeout):
        sent.append(collide.v1.collide_pb2.Request.FromString(data))
        return exchange(stream, data, timeout)

    monkeypatch.setattr(collide.transport.Stream, "exchange", record)
    return sent
