"""The native protocol on real sockets, used as it should be."""

import resource
import socket
import threading
import time

import pytest
from support import load, wire
from support.load import DESCRIBE, framed


@pytest.fixture(scope="module")
def server():
    with wire.Server("--listen", "127.0.0.1:0", "--workers", 2, http=True) as running:
        yield running


@pytest.fixture(params=["unix", "tcp"])
def address(request, server):
    return server.path if request.param == "unix" else load.logged_address(server, "stream")


def test_pipelined_requests_are_answered_in_order(address):
    count = 20_000
    requests = b"".join(wire.frame(b"\x08" + wire.varint(id)) for id in range(1, count + 1))
    with wire.Session(address) as session:
        sender = threading.Thread(target=session.socket.sendall, args=[requests])
        sender.start()
        assert [session.receive().id for _ in range(count)] == list(range(1, count + 1))
        sender.join()


def test_requests_may_arrive_a_byte_at_a_time(address):
    with wire.Session(address) as session:
        if type(address) is tuple:
            session.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in load.pile(30) + framed() + framed(DESCRIBE):
            session.socket.sendall(bytes([byte]))
            time.sleep(0.0005)
        assert [len(session.receive().results) for _ in range(2)] == [2, 0]
        assert session.receive().results[0].info.world.bodies == 30


def test_a_half_closed_client_gets_every_answer(address):
    with wire.Session(address) as session:
        session.socket.sendall(load.pile(2000) + framed({"get_bodies": {}}) * 50 + b"\x05half")
        session.socket.shutdown(socket.SHUT_WR)
        time.sleep(0.3)
        session.receive()
        for _ in range(50):
            assert len(session.receive().results[0].bodies.bodies) == 2000
        assert load.is_closed(session)


def test_a_request_of_megabytes_may_follow_another_at_once(address):
    with wire.Session(address) as session:
        requests = (load.near_misses(100_000) + framed(id=7)) * 3
        sender = threading.Thread(target=session.socket.sendall, args=[requests])
        sender.start()
        for _ in range(3):
            assert len(session.receive().results[0].packed_hits.body) == 100_000
            assert session.receive().id == 7
        sender.join()


def test_a_writer_that_reconnects_at_once_is_not_in_its_own_way(address):
    for _ in range(500):
        with wire.Session(address) as session:
            session.run({"open": {"world": "again"}})


def test_a_waiting_reader_holds_no_worker_and_keeps_its_place(server):
    with server.session() as writer:
        writer.run({"open": {"world": "awaited"}}, {"step": {"time": 1}})
        readers = [server.session() for _ in range(5)]
        for reader in readers:
            reader.run({"open": {"world": "awaited", "read_only": True}})
            wait = {"await_frame": {"after": 1, "timeout_seconds": 60}}
            reader.socket.sendall(framed(id=1) + framed(wait, id=2) + framed(id=3))
            assert reader.receive().id == 1
        load.wait_until(lambda: not load.is_busy(server))
        writer.run({"step": {"time": 2}})
        for reader in readers:
            with reader:
                assert reader.receive().results[0].info.world.newest_time == 2
                assert reader.receive().id == 3


def test_a_reader_misses_no_wake_up(server):
    with server.session() as writer, server.session() as reader:
        writer.run({"open": {"world": "racing"}}, {"step": {"time": 1}})
        reader.run({"open": {"world": "racing", "read_only": True}})
        for tick in range(1, 300):
            reader.send({"await_frame": {"after": tick, "timeout_seconds": 600}})
            writer.run({"step": {"time": tick + 1}})
            assert reader.receive().results[0].info.world.newest_time == tick + 1


def test_five_thousand_sessions_at_once(server):
    count = 5000
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    address = load.logged_address(server, "stream")
    before = load.descriptors(server)
    sessions = [wire.Session(address) for _ in range(count)]
    piles = [load.pile(size) + framed(DESCRIBE) for size in range(1, 8)]
    for index, session in enumerate(sessions):
        session.socket.sendall(piles[index % 7])
    for index, session in enumerate(sessions):
        assert session.receive().results[1].HasField("done")
        assert session.receive().results[0].info.world.bodies == index % 7 + 1
    assert load.metric(server, "collide_connections") > count
    for session in sessions:
        session.close()
    load.wait_until(lambda: load.descriptors(server) <= before)
