import pytest
from support import wire

pytest.register_assert_rewrite("support.expect")


@pytest.fixture(scope="module")
def server():
    with wire.Server() as running:
        yield running


@pytest.fixture
def session(server):
    with server.session() as connected:
        yield connected
