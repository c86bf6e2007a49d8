"""A server at --max-connections is alive, and has room for the writers of its matches."""

import contextlib
import subprocess

import pytest
from support import load, wire
from support.load import CODE, DESCRIBE

STEP = {"step": {}}


class Full:
    """A match, whose writer has been cut off, and three others who have all the places."""

    def __init__(self, server, stack):
        self.server = server
        self.connect = lambda: stack.enter_context(server.session())
        with server.session() as writer:
            self.lease = writer.run({"open": {"world": "w"}}, STEP)[0].info.lease
        load.wait_until(lambda: server.log().count("disconnected") == 2)
        self.others = [self.connect() for _ in range(3)]
        for other in self.others:
            other.run(DESCRIBE)


@pytest.fixture
def full():
    with wire.Server("--max-connections", 3, http=True) as server, contextlib.ExitStack() as stack:
        yield Full(server, stack)


def assert_turned_away(session):
    error = session.receive().error
    assert (error.code, "--max-connections" in error.message) == (CODE.CODE_UNAVAILABLE, True)
    assert load.is_closed(session)


def assert_alive(server):
    assert [load.get(server, path)[0] for path in ("/healthz", "/readyz")] == [200, 200]
    health = [wire.COLLIDE, "health", "--server", server.address, "--timeout", "60"]
    assert subprocess.check_output(health).startswith(b"ok: collided")


def test_probes_are_answered_and_other_routes_are_not(full):
    assert_alive(full.server)
    assert load.metric(full.server, "collide_connections") == 3
    for path in "/", "/v1/worlds", "/v1/worlds/w/picture.png":
        status, body = load.get(full.server, path)
        assert (status, "--max-connections" in body) == (503, True)


@pytest.mark.parametrize("world, status", [("w", b"200"), ("new", b"503")])
def test_a_post_reaches_a_match_alone_and_ends_its_connection(full, world, status):
    with load.connect_http(full.server) as client:
        head = f"POST /v1/worlds/{world} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n"
        client.sendall(head.encode() + b"{}")
        assert client.makefile("rb").read().split()[1] == status


@pytest.mark.parametrize("opening", [{}, {"world": "new"}, {"copy_of": "w", "read_only": True}])
def test_nothing_new_begins(full, opening):
    session = full.connect()
    session.send({"open": opening})
    assert_turned_away(session)
    assert len(full.others[0].run({"list_worlds": {}})[0].worlds.worlds) == 1


def test_writers_return_and_stay_while_those_who_only_look_do_not(full):
    resumed, restarted, reader, silent = (full.connect() for _ in range(4))
    assert resumed.run({"open": {"world": "w", "lease": full.lease}})[0].info.resumed
    assert restarted.run({"open": {"world": "gone", "lease": 7}})[0].info.created
    reader.run({"open": {"world": "w", "read_only": True}})
    assert_turned_away(reader)
    assert_turned_away(silent)
    assert resumed.run(STEP)[0].stepped.time == 1
    restarted.run(STEP)
    assert load.metric(full.server, "collide_connections") == 5


def test_a_writer_with_no_lease_returns_to_a_match_that_is_running(full):
    assert full.connect().run({"open": {"world": "w"}}, STEP)[1].stepped.time == 1


def test_a_silent_crowd_shuts_out_neither_probes_nor_writers(full):
    crowd = [full.connect() for _ in range(300)]
    assert_alive(full.server)
    assert full.connect().run({"open": {"world": "w", "lease": full.lease}})[0].info.resumed
    assert_turned_away(crowd[20])
    assert load.descriptors(full.server) < 200


def test_writers_that_return_have_a_limit_too(full):
    for batch in range(3):
        sessions = [full.connect() for _ in range(50)]
        for number, session in enumerate(sessions):
            session.send({"open": {"world": f"w{batch}-{number}", "lease": 7}})
        for session in sessions:
            session.receive()
    load.wait_until(lambda: full.server.log().count("reason=full") == 150 - 3 - 128)
    assert load.metric(full.server, "collide_connections") == 2 * 3 + 128
