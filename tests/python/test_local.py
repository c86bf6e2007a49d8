"""What only the address `local:` does. The other tests run in both homes."""

import os
import signal
import threading
import time

import collide
import pytest
from collide import Circle

RAYS = 400_000


def crowded(address, **options):
    world = collide.World(address, **options)
    ball = world.add_shape(Circle(10))
    for _ in range(20_000):
        world.add(ball)
    world.raycast((100, 0), (200, 0))
    return world


def work_for_a_minute(world):
    """Each ray lies in the box of every ball, and touches none."""
    nines = [9] * RAYS
    columns = dict.fromkeys(("start_x", "start_y", "end_x", "end_y"), nines)
    world.send(collide.v1.collide_pb2.Command(raycasts=columns))


@pytest.fixture
def soon():
    """Has a signal call a handler, once the engine has been at work for a while."""

    def arrange(handler):
        call = collide.local.Local.exchange

        def exchange(transport, data, timeout):
            if len(data) > 8 * RAYS:
                threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
            return call(transport, data, timeout)

        patch.setattr(collide.local.Local, "exchange", exchange)
        signal.signal(signal.SIGINT, handler)

    before = signal.getsignal(signal.SIGINT)
    with pytest.MonkeyPatch.context() as patch:
        yield arrange
    signal.signal(signal.SIGINT, before)


def test_two_worlds_of_one_name_are_apart_and_have_no_readers(local):
    with collide.World(local, "arena") as first, collide.World(local, "arena") as second:
        first.add(Circle(1))
        assert first.overlap(Circle(1)) and not second.overlap(Circle(1))
        with pytest.raises(collide.Unsupported):
            collide.Reader(local, "arena")


def test_a_long_request_times_out_and_the_world_keeps_its_frames(local):
    with crowded(local, timeout=1) as world:
        world.send(collide.v1.collide_pb2.Command(step={}))
        with pytest.raises(collide.Timeout):
            work_for_a_minute(world)
        assert world.describe().world.frames == 1


def test_ctrl_c_from_another_thread_stops_the_engine_and_the_world_comes_back(local, soon):
    with crowded(local, timeout=30) as world:
        soon(signal.default_int_handler)
        start = time.monotonic()
        with pytest.raises(KeyboardInterrupt):
            work_for_a_minute(world)
        assert time.monotonic() - start < 30, "the timeout ended it, not the signal"
        with pytest.raises(collide.HistoryLost):
            world.describe()
        assert world.describe().world.bodies == 20_000


def test_a_handler_cannot_enter_or_free_an_engine_that_is_at_work(local, soon):
    with crowded(local, timeout=30) as world:
        soon(lambda *_: world.describe())
        with pytest.raises(RuntimeError, match="one thread at a time"):
            work_for_a_minute(world)
