"""Matches that outlive their connection, and their server."""

import signal

import collide
import pytest
from collide import Circle, Mask, Rect
from conformance.proxy import Proxy
from support import wire


@pytest.fixture(params=["unix", "tcp", "ws"])
def mortal(request):
    """A server that a test may kill, with its address."""
    tcp = f"127.0.0.1:{wire.free_port()}"
    with wire.Server("--listen", tcp, http=True) as server:
        addresses = {"unix": server.address, "tcp": tcp, "ws": f"ws://{server.http}"}
        yield server, addresses[request.param]


def start_match(world):
    world.configure(tolerance=0.01, history_frames=8)
    world.set_layers(never=[("players", "ghosts")])
    world.add(Mask(["#", "#"], cell=(10, 50)), (100, -50), layer="walls", fixed=True)
    world.add(Rect(-20, -20, 200, 40), layer="ghosts")
    bullet = world.add(Circle(1), layer="bullets")
    world.flush()
    world.remove(bullet)
    return world.add(world.add_shape(Circle(5)), layer="players")


def play(world, player):
    with world.batch() as batch:
        batch.move(player, (10, 0))
        tick = batch.step()
    return tick.result()


def test_a_match_goes_on_after_its_server_is_killed(mortal):
    server, address = mortal
    with collide.World(address, "match") as world:
        player = start_match(world)
        for _ in range(3):
            play(world, player)
        before = world.save()

        server.kill()
        server.start()
        with pytest.raises(collide.HistoryLost):
            play(world, player)

        assert world.save() == before
        assert play(world, player).time == 3 and player.position == (40, 0)
        with pytest.raises(collide.OutOfHistory):
            world.check_shot((0, 0), (50, 0), target=player, at=1)
        assert world.overlap(player, filter="bullets") == []
        for _ in range(10):
            tick = play(world, player)
        assert player.position == (95, 0) and tick.time == 13
        assert player.id not in [id for contact in tick.contacts for id in (contact.a, contact.b)]


def lose_next_reply(monkeypatch, failure):
    """The server runs the next request, and its answer never reaches the library."""
    exchange = collide.session.Session._exchange

    def exchange_and_fail(*arguments):
        monkeypatch.setattr(collide.session.Session, "_exchange", exchange)
        exchange(*arguments)
        raise failure

    monkeypatch.setattr(collide.session.Session, "_exchange", exchange_and_fail)


@pytest.mark.parametrize("keep", [False, True])
def test_contacts_begin_anew_after_any_history_lost_unless_they_are_kept(server, keep):
    proxy = Proxy(server.path)
    with collide.World(proxy.address, f"contacts-{keep}", keep_contacts=keep) as world:
        _, _, leaver = (world.add(Circle(5), (x, 0)) for x in (0, 8, 16))
        assert [contact.began for contact in world.step().contacts] == [True, True]
        leaver.position = (99, 0)
        proxy.sever()
        with pytest.raises(collide.Interrupted):
            world.step()
        tick = world.step()
        assert [contact.began for contact in tick.contacts] == [not keep]
        assert len(tick.ended) == keep
        assert world.raycast((16, -9), (16, 9), at=0)[0].body == leaver.id
        assert [contact.began for contact in world.step().contacts] == [False]
    proxy.close()


def test_an_interrupted_call_leaves_no_stale_state(world, monkeypatch):
    player = start_match(world)
    lose_next_reply(monkeypatch, KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        play(world, player)
    with pytest.raises(collide.HistoryLost):
        world.flush()
    assert world.get_bodies(player)[0].position == player.position == (0, 0)


def test_a_silent_server_times_out(mortal):
    server, address = mortal
    with collide.World(address, timeout=0.3, patience=0) as world:
        server.process.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(collide.Unavailable, match="timed out"):
                world.overlap((0, 0))
        finally:
            server.process.send_signal(signal.SIGCONT)


def test_a_reader_asks_again_if_only_its_connection_broke(server, monkeypatch):
    with collide.World(server.address, "watched") as world:
        body = world.add(Circle(1))
        world.step()
        with collide.Reader(server.address, "watched") as reader:
            lose_next_reply(monkeypatch, ConnectionResetError)
            assert reader.overlap((0, 0), at=0)[0].b == body.id
            with pytest.raises(collide.Timeout):
                reader.await_frame(after=0, timeout=0)


def test_a_reader_sees_no_empty_world_after_a_restart(mortal):
    server, address = mortal
    with collide.World(address, "match") as world:
        body = world.add(Circle(1))
        world.step()
        with collide.Reader(address, "match", patience=0) as reader:
            server.kill()
            server.start()
            with pytest.raises(collide.Unavailable):
                reader.overlap((0, 0))
            with pytest.raises(collide.HistoryLost):
                world.step()
            with pytest.raises(collide.Unavailable, match="writer"):
                reader.overlap((0, 0))
            world.step()
            with pytest.raises(collide.HistoryLost):
                reader.overlap((0, 0))
            assert reader.overlap((0, 0))[0].b == body.id


def test_a_wrong_address_says_so(tmp_path):
    with pytest.raises(collide.Unavailable, match="cannot reach"):
        collide.World(f"unix:{tmp_path}/nothing")
    with pytest.raises(ValueError, match="HOST:PORT"):
        collide.World("localhost")
