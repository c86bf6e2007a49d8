import os
import re
import sys

import pytest
from support import wire

os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
sys.path.insert(0, str(wire.BUILD / "python"))

import collide  # noqa: E402


@pytest.fixture
def local():
    if re.search("^COLLIDE_SANITIZE:STRING=.", (wire.BUILD / "CMakeCache.txt").read_text(), re.M):
        pytest.skip("Python cannot load an engine that was built with a sanitizer")
    return "local:"


@pytest.fixture(params=["server", "local"])
def address(request):
    home = request.getfixturevalue(request.param)
    return home if request.param == "local" else home.address


@pytest.fixture
def world(address):
    with collide.World(address) as connected:
        yield connected


@pytest.fixture
def requests(monkeypatch):
    """Every Request that the library sends on a stream, or to its engine, from now on."""
    sent = []
    for kind in (collide.transport.Stream, collide.local.Local):

        def record(transport, data, timeout, exchange=kind.exchange):
            sent.append(collide.v1.collide_pb2.Request.FromString(data))
            return exchange(transport, data, timeout)

        monkeypatch.setattr(kind, "exchange", record)
    return sent
