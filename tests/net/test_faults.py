"""Clients that misbehave or vanish, a server that is full, and one that is told to stop."""

import base64
import contextlib
import functools
import operator
import random
import resource
import select
import signal
import socket
import struct
import threading
import time
from pathlib import Path

import pytest
from support import load, wire
from support.load import CODE, DESCRIBE, framed

MEMORY = "collide_memory_bytes"
ALL_BODIES = framed({"get_bodies": {}})


@pytest.fixture(scope="module")
def server():
    flags = ["--listen", "127.0.0.1:0", "--workers", 1, "--max-request-seconds", 600]
    with wire.Server(*flags, "--max-stall-seconds", 600, http=True) as running:
        yield running


@pytest.fixture
def token_file(tmp_path):
    (tmp_path / "token").write_text("sesame\n")
    return tmp_path / "token"


def assert_dismissed(session, code, words):
    error = session.receive().error
    assert (error.code, words in error.message) == (code, True), error
    assert load.is_closed(session)


def reset(session):
    session.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    session.close()


def request_of_size(size):
    """An Open that is refused for its name, and so costs nothing but its bytes."""
    for length in range(size - 20, size):
        data = wire.request({"open": {"world": "x" * length}}).SerializeToString()
        if len(data) == size:
            return wire.frame(data)
    raise AssertionError(size)


def test_a_request_is_refused_from_its_length_alone():
    with wire.Server("--listen", "127.0.0.1:0", "--max-request-bytes", 1000) as server:
        with server.session() as session:
            session.socket.sendall(request_of_size(1000) + wire.varint(1001))
            assert len(session.receive().results) == 1
            assert_dismissed(session, CODE.CODE_LIMIT, "--max-request-bytes")
        # One that sends it all before it reads must still hear why.
        with wire.Session(load.logged_address(server, "stream")) as session:
            session.socket.sendall(wire.frame(bytes(20_000_000)))
            assert_dismissed(session, CODE.CODE_LIMIT, "--max-request-bytes")


def test_a_length_that_is_no_varint_ends_the_connection(session):
    session.socket.sendall(framed(id=1) + b"\x80" * 11)
    assert session.receive().id == 1
    assert_dismissed(session, CODE.CODE_INVALID, "varint")


def test_frames_in_the_body_of_an_http_request_are_not_run(session):
    head = b"POST / HTTP/1.1\r\nX: ".ljust(ord("P") + 1 - 4, b"x") + b"\r\n\r\n"
    session.socket.sendall(head + framed({"open": {"world": "smuggled"}}))
    assert_dismissed(session, CODE.CODE_INVALID, "HTTP")


def test_replies_that_are_read_as_they_come_do_not_pile_up():
    with wire.Server("--listen", "127.0.0.1:0", "--max-memory-bytes", "16MiB") as server:
        session = wire.Session(load.logged_address(server, "stream"))
        with session:
            session.socket.sendall(load.pile(1000) + ALL_BODIES * 1500)
            session.receive()
            first = session.receive_bytes()
            assert len(first) * 1500 > 32 << 20
            assert all(session.receive_bytes() == first for _ in range(1499))


def test_a_promised_length_reserves_no_memory(server):
    before = load.metric(server, MEMORY)
    with contextlib.ExitStack() as stack:
        for _ in range(20):
            stack.enter_context(server.session()).socket.sendall(
                wire.varint(16 << 20) + bytes(9000)
            )
        assert load.metric(server, MEMORY) - before < 4 << 20


def test_a_client_that_does_not_read_is_not_read(server, session):
    session.socket.sendall(load.pile(2000))
    session.receive()
    before = load.metric(server, MEMORY)
    session.socket.settimeout(0.5)
    with pytest.raises(TimeoutError):
        for _ in range(1000):
            session.socket.sendall(ALL_BODIES * 10_000)
    load.wait_until(lambda: not load.is_busy(server))
    assert load.metric(server, MEMORY) - before < 8 << 20
    session.socket.settimeout(60)
    for _ in range(100):
        assert len(session.receive().results[0].bodies.bodies) == 2000


def test_stalled_clients_are_closed_and_others_are_not():
    with (
        wire.Server("--max-stall-seconds", 1, "--max-request-seconds", 1, http=True) as server,
        server.session() as idle,
        server.session() as waiting,
        server.session() as half_sent,
        server.session() as deaf,
        load.connect_http(server) as half_http,
    ):
        idle.run({"open": {"world": "w"}})
        waiting.run({"open": {"world": "w", "read_only": True}})
        waiting.send({"await_frame": {"timeout_seconds": 60}}, DESCRIBE)
        half_sent.socket.sendall(framed(DESCRIBE)[:-1])
        half_http.sendall(b"GET /healthz HTTP/1.1\r\nHost: loc")
        deaf.socket.sendall(load.pile(2000) + ALL_BODIES * 1000)

        assert_dismissed(half_sent, CODE.CODE_LIMIT, "--max-stall-seconds")
        assert b"--max-stall-seconds" in half_http.makefile("rb").read()
        load.wait_until(lambda: "reason=unread" in server.log())
        with pytest.raises(ConnectionError):
            for _ in range(1001):
                deaf.receive_bytes()
        idle.run({"step": {"time": 1}})
        assert [r.info.world.newest_time for r in waiting.receive().results] == [1, 1]


def test_a_client_may_vanish_at_any_byte(server):
    script = load.pile(3) + framed({"open": {"world": "left"}}, {"step": {"time": 1}}) + ALL_BODIES
    tcp = load.logged_address(server, "stream")
    load.wait_until(lambda: load.metric(server, "collide_connections") == 1)
    before = load.descriptors(server)
    for size in range(len(script) + 1):
        for address, leave in (server.path, reset), (tcp, reset), (tcp, wire.Session.close):
            session = wire.Session(address)
            session.socket.sendall(script[:size])
            leave(session)
    with server.session() as session:
        load.wait_until(lambda: load.metric(server, "collide_connections") == 2)
        session.run({"open": {"world": "left"}}, {"drop": {}})
    load.wait_until(lambda: load.descriptors(server) <= before)


@pytest.mark.parametrize("way", ["unix", "tcp", "pipelined", "half-closed"])
def test_the_work_of_a_client_that_vanishes_is_dropped(server, way):
    load.wait_until(lambda: not load.is_busy(server))
    session = wire.Session(load.logged_address(server, "stream") if way == "tcp" else server.path)
    load.start_endless_work(session)
    load.wait_until(lambda: load.is_busy(server))
    if way == "pipelined":  # until the server stops reading, and so cannot read the end
        session.socket.settimeout(0.2)
        with pytest.raises(TimeoutError):
            session.socket.sendall(ALL_BODIES * 1_000_000)
    elif way == "half-closed":
        session.socket.shutdown(socket.SHUT_WR)
        time.sleep(0.1)
    reset(session)
    load.wait_until(lambda: load.metric(server, "collide_connections") == 1, seconds=5)
    load.wait_until(lambda: not load.is_busy(server), seconds=5)


def test_ticks_go_on_beside_endless_work_on_one_worker(server, session):
    with contextlib.ExitStack() as stack:
        heavy = [stack.enter_context(server.session()) for _ in range(4)]
        for other in heavy:
            load.start_endless_work(other)
        load.wait_until(lambda: load.metric(server, "collide_queue_length") >= 4)
        for tick in range(1, 50):
            session.run({"step": {"time": tick}})
        assert load.metric(server, "collide_queue_length") >= 4


def test_ticks_go_on_beside_more_endless_readers_than_there_are_threads(server, session):
    session.socket.sendall(framed({"open": {"world": "crowded"}}) + load.pile(2000))
    session.receive(), session.receive()
    session.run({"step": {}})
    rays = wire.schema().Request.FromString(load.near_misses(100)[2:]).commands[0]
    endless = wire.frame(wire.schema().Request(commands=[rays] * 30).SerializeToString())
    with contextlib.ExitStack() as stack:
        readers = [stack.enter_context(server.session()) for _ in range(280)]
        for reader in readers:
            reader.run({"open": {"world": "crowded", "read_only": True}})
        time.sleep(0.2)  # with equal credit, each gives way to the next at once
        for reader in readers:
            reader.socket.sendall(endless)
        load.wait_until(lambda: load.threads(server) > 256)
        for _ in range(3):
            session.run({"step": {}})
        assert not select.select([reader.socket for reader in readers], [], [], 0)[0]
    session.run({"drop": {}})


def test_a_reply_does_not_wait_for_the_long_request_behind_it(session):
    rays = wire.schema().Request.FromString(load.near_misses(100)[2:]).commands[0]
    many = wire.schema().Request(commands=[rays] * 30).SerializeToString()
    session.socket.sendall(load.pile(20_000))
    session.receive()
    session.socket.sendall(framed(id=1) + wire.frame(many))
    assert session.receive().id == 1
    session.socket.setblocking(False)
    assert not session.stream.peek(1)


def test_work_stops_at_its_deadline_and_the_session_goes_on():
    with wire.Server("--max-request-seconds", 1, "--workers", 2) as server, server.session() as s:
        load.start_endless_work(s)
        error = s.receive().results[0].error
        assert error.code == CODE.CODE_TIMEOUT and "--max-request-seconds" in error.message
        assert s.run(DESCRIBE)[0].info.world.bodies == 20_000


def test_a_flight_through_a_turning_world_stops_at_its_deadline():
    wall = {"id": 1, "parts": [{"rect": {"x": 10.001, "y": -1e6, "width": 1, "height": 2e6}}]}
    blade = {"probe": {"parts": [{"segment": {"x2": 10}}]}, "turn": 1e9}
    with wire.Server("--max-request-seconds", 1) as server, server.session() as session:
        session.run({"put_bodies": {"bodies": [wall]}}, {"step": {}})
        session.run({"set_poses": {"ids": [1], "angle": [1]}}, {"step": {}})
        flight = {"sweep": {**blade, "at": {"time": 0}, "until": {"time": 1}}}
        assert session.call(flight).results[0].error.code == CODE.CODE_TIMEOUT


def test_an_eye_over_a_noisy_mask_stops_at_its_deadline_in_little_memory():
    chance = random.Random(1)
    side = 4096
    specks = functools.reduce(operator.and_, (chance.getrandbits(side**2) for _ in range(6)))
    data = base64.b64encode(specks.to_bytes(side**2 // 8, "big")).decode()
    noise = {"mask": {"smooth": True, "bits": {"width": side, "height": side, "data": data}}}
    far = {"id": 2, "parts": [{"circle": {"radius": 1}}], "pose": {"x": 1e6}}
    middle = side / 2
    look = {"x": [middle], "y": [middle], "range": 1e9, "margin": 1e6, "targets": {"ignore": [1]}}
    area = {"eye": {"x": middle, "y": middle}, "range": 1e9}
    flags = "--max-request-seconds", 1, "--max-scratch-bytes", "48MiB"
    with wire.Server(*flags) as server, server.session() as session:
        session.run({"put_bodies": {"bodies": [{"id": 1, "parts": [noise]}, far]}})
        for query in {"look": {**look, "facing": [3], "half_angle": 1}}, {"visible_area": area}:
            assert session.call(*[query] * 50).results[-1].error.code == CODE.CODE_TIMEOUT


def test_a_request_that_memory_has_no_room_for_is_refused():
    with wire.Server("--max-memory-bytes", "4MiB") as server, server.session() as other:
        with server.session() as session:
            session.socket.sendall(wire.frame(bytes(8 << 20)))
            assert_dismissed(session, CODE.CODE_LIMIT, "--max-memory-bytes")
        other.run(DESCRIBE)


def test_buffers_that_clients_hold_leave_room_for_the_work_of_others():
    flags = "--max-memory-bytes", "32MiB", "--max-stall-seconds", 600
    with wire.Server(*flags, http=True) as server, contextlib.ExitStack() as stack:
        match = stack.enter_context(server.session())
        match.socket.sendall(load.pile(5000) + framed({"step": {}}))
        match.receive(), match.receive()
        for size in [1 << 20] * 40 + [1 << 17] * 40:
            with contextlib.suppress(ConnectionError):
                stack.enter_context(server.session()).socket.sendall(wire.frame(bytes(size))[:-1])
        assert load.metric(server, MEMORY) > 0.9 * (32 << 20)
        assert match.run({"step": {}}, {"raycast": {}})[1].hits.hits[0].body == 1


def test_idle_readers_keep_little_of_what_they_built_to_search_the_past():
    rays = [{"raycast": {"at": {"time": share / 5}}} for share in range(4)]
    with (
        wire.Server("--max-memory-bytes", "32MiB", http=True) as server,
        contextlib.ExitStack() as stack,
    ):
        writer = stack.enter_context(server.session())
        writer.socket.sendall(framed({"open": {"world": "w"}}) + load.pile(5000))
        writer.receive(), writer.receive()
        writer.run({"step": {}}, {"step": {}})
        for _ in range(60):
            reader = stack.enter_context(server.session())
            reader.run({"open": {"world": "w", "read_only": True}}, *rays)
        assert load.metric(server, MEMORY) < 16 << 20
        writer.run(load.BALL)


def test_a_world_that_has_filled_the_server_can_be_read_taken_over_and_dropped():
    with wire.Server("--max-memory-bytes", "16MiB") as server, server.session() as writer:
        writer.run({"open": {"world": "w"}}, {"step": {}})
        load.fill(writer)
        for entry, command in (
            ({"read_only": True}, {"list_worlds": {}}),
            ({"world": "w", "read_only": True}, {"raycast": {}}),
            ({"world": "w", "take_over": True}, {"drop": {}}),
        ):
            with server.session() as session:
                session.run({"open": entry}, command)


def is_served(server):
    with contextlib.suppress(ConnectionError), server.session() as session:
        return not session.call(DESCRIBE).HasField("error")
    return False


def test_one_connection_too_many_is_told_so():
    with wire.Server("--max-connections", 3, http=True) as server, contextlib.ExitStack() as stack:
        load.wait_until(lambda: "disconnected" in server.log())
        held = [stack.enter_context(server.session()) for _ in range(3)]
        for session in held:
            session.run(DESCRIBE)
        assert load.get(server, "/v1/worlds")[0] == 503
        with server.session() as extra:
            extra.send(DESCRIBE)
            assert_dismissed(extra, CODE.CODE_UNAVAILABLE, "--max-connections")
        for extra in [stack.enter_context(server.session()) for _ in range(50)]:
            extra.send({"open": {"world": "new"}})
            assert_dismissed(extra, CODE.CODE_UNAVAILABLE, "--max-connections")
        held.pop().close()
        load.wait_until(lambda: is_served(server))
        held[0].run(DESCRIBE)


def test_a_connection_that_has_just_closed_leaves_its_place_to_the_next():
    with wire.Server("--max-connections", 1) as server:
        server.process.send_signal(signal.SIGSTOP)  # so that it hears of both at once
        server.session().close()
        with server.session() as session:
            server.process.send_signal(signal.SIGCONT)
            session.run(DESCRIBE)


def test_the_connection_limit_fits_the_descriptors():
    def restrict():
        resource.setrlimit(resource.RLIMIT_NOFILE, (50, 100))

    with wire.Server(preexec_fn=restrict) as server, server.session() as session:
        limits = {limit.name: limit.value for limit in session.run(DESCRIBE)[0].info.limits}
        assert 50 < limits["max-connections"] < 100


def test_a_server_out_of_descriptors_says_so_and_recovers():
    with wire.Server() as server, server.session() as first, contextlib.ExitStack() as stack:
        first.run(DESCRIBE)
        most = load.descriptors(server) + 5
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (most, most))
        sessions = [stack.enter_context(server.session()) for _ in range(30)]
        for session in sessions[10:]:
            assert_dismissed(session, CODE.CODE_UNAVAILABLE, "descriptors")
        first.run(DESCRIBE)
        stack.close()
        load.wait_until(lambda: is_served(server))


def test_an_unauthenticated_client_may_send_little_and_stay_briefly(token_file):
    show_token = framed({"open": {"token": "sesame"}})
    with (
        wire.Server("--token-file", token_file) as server,
        server.session() as silent,
        server.session() as large,
        server.session() as chatty,
        server.session() as friend,
    ):
        large.socket.sendall(wire.varint(65_537))
        assert_dismissed(large, CODE.CODE_DENIED, "65536 bytes")

        chatty.socket.sendall(request_of_size(1022) * 70 + show_token)
        for _ in range(64):
            assert CODE.Name(CODE.CODE_DENIED) in str(chatty.receive())
        assert_dismissed(chatty, CODE.CODE_DENIED, "65536 bytes")

        friend.socket.sendall(show_token + load.pile(20_000))
        assert friend.receive().results[0].HasField("info")
        assert friend.receive().results[1].HasField("done")

        assert_dismissed(silent, CODE.CODE_DENIED, "5 seconds")
        friend.run(DESCRIBE)
        assert "sesame" not in server.log()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_lets_the_requests_in_hand_be_answered(number):
    with (
        wire.Server(http=True) as server,
        server.session() as idle,
        server.session() as waiting,
        server.session() as busy,
        server.session() as half_sent,
    ):
        idle.run({"open": {"world": "w"}})
        waiting.run({"open": {"world": "w", "read_only": True}})
        waiting.socket.sendall(framed({"await_frame": {"timeout_seconds": 60}}, id=9))
        busy.socket.sendall(load.pile(2000) + ALL_BODIES * 100)
        half_sent.socket.sendall(b"\x05half")
        assert load.get(server, "/readyz")[0] == 200
        server.process.send_signal(number)

        assert load.is_closed(idle)
        assert not Path(server.path).exists()
        paths = "/readyz", "/v1/worlds", "/healthz"
        assert [load.get(server, path)[0] for path in paths] == [503, 503, 200]
        response = waiting.receive()
        assert (response.id, response.results[0].error.code) == (9, CODE.CODE_UNAVAILABLE)
        assert_dismissed(half_sent, CODE.CODE_UNAVAILABLE, "shutting down")
        half_sent.close()
        busy.receive()
        for _ in range(100):
            assert len(busy.receive().results[0].bodies.bodies) == 2000
        assert load.is_closed(busy)
        assert server.process.wait(10) == 0


def test_a_client_that_never_stops_sending_does_not_hold_up_the_exit():
    def flood():
        request = request_of_size(5000)
        with contextlib.suppress(OSError):
            session.socket.sendall(request[:1])
            while True:  # always with a request half sent
                session.socket.sendall(request[1:] + request[:1])

    with wire.Server() as server, server.session() as session:
        sender = threading.Thread(target=flood)
        sender.start()
        session.receive()
        server.process.terminate()
        while not (response := session.receive()).HasField("error"):
            assert len(response.results) == 1
        assert response.error.code == CODE.CODE_UNAVAILABLE
        session.socket.shutdown(socket.SHUT_RDWR)
        sender.join()
        assert server.process.wait(10) == 0


def test_a_second_signal_cuts_the_wait_short():
    with wire.Server("--max-request-seconds", 600, http=True) as server, server.session() as busy:
        load.start_endless_work(busy)
        load.wait_until(lambda: load.is_busy(server))
        server.process.terminate()
        load.wait_until(lambda: "stopping" in server.log())
        server.process.terminate()
        assert load.is_closed(busy)
        assert server.process.wait(10) == 0
