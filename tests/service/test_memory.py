"""The table of docs/limits.md: who is refused memory, and that a running match is not."""

import contextlib
import itertools
import re

import pytest
from support import load, wire
from support.load import CODE, DESCRIBE, ballast, framed

MIB = 1 << 20
MEMORY = 16 * MIB
STEP = {"step": {}}
TRIMMED = "collide_frames_trimmed_total"


class Match:
    """A writer whose movers all move and turn in every tick."""

    def __init__(self, session, name, movers=200, frames=64, **opening):
        self.session, self.name, self.ids = session, name, list(range(1, movers + 1))
        self.lease = session.run({"open": {"world": name, **opening}})[0].info.lease
        bodies = [{"id": id, "shape": 1} for id in self.ids]
        settings = {"configure": {"history_frames": frames}}
        session.run(settings, load.BALL, {"put_bodies": {"bodies": bodies}})
        self.ticks = itertools.cycle(
            framed({"set_poses": {"ids": self.ids, "x": at, "angle": at}}, STEP)
            for at in (self.ids, self.ids[::-1])
        )

    def play(self, ticks):
        for _ in range(ticks):
            self.session.socket.sendall(next(self.ticks))
            errors = [r.error for r in self.session.receive().results if r.HasField("error")]
            assert not errors
        return self.session.run(DESCRIBE)[0].info.world


@pytest.fixture
def server():
    flags = "--max-memory-bytes", MEMORY, "--max-stall-seconds", 600, "--workers", 2
    with wire.Server(*flags, http=True) as running:
        yield running


@pytest.fixture
def connect(server):
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(server.session())


def worlds_share(server):
    return load.metric(server, "collide_memory_worlds_bytes") / MEMORY


def names(session):
    return [world.name for world in session.run({"list_worlds": {}})[0].worlds.worlds]


def assert_no_room(session, *commands):
    error = session.call(*commands).results[-1].error
    assert (error.code, "--max-memory-bytes" in error.message) == (CODE.CODE_LIMIT, True), error


def fill_as_a_match(session):
    session.run({"open": {"world": "greedy"}}, STEP)
    load.fill(session)


def test_a_history_at_the_worlds_limit_loses_its_oldest_frames_and_says_so():
    with wire.Server("--max-world-bytes", MIB, http=True) as server, server.session() as session:
        match = Match(session, "w", frames=4096)
        assert (match.play(20).frames, load.metric(server, TRIMMED)) == (20, 0)
        world = match.play(280)
        assert 0.85 * MIB < world.bytes <= MIB
        assert (world.oldest_time, world.newest_time) == (300 - world.frames, 299)
        assert load.metric(server, TRIMMED) == 300 - world.frames > 0
        assert len(re.findall(r'history trimmed for memory"? world=w ', server.log())) == 1
        rays = [{"raycast": {"at": {"time": world.oldest_time - ago}}} for ago in (0, 1)]
        codes = [result.error.code for result in session.call(*rays).results]
        assert codes == [0, CODE.CODE_OUT_OF_HISTORY]
        # The present may go on growing at the history's expense, and may be emptied.
        for id in range(1000, 1020):
            session.run(ballast(id, 16), STEP)
        assert match.play(1).frames < 0.8 * world.frames
        session.run({"remove_bodies": {"ids": match.ids}}, STEP)


def test_frames_that_others_keep_cost_a_match_none_of_its_own():
    with wire.Server("--max-world-bytes", MIB) as server, contextlib.ExitStack() as stack:
        match = Match(stack.enter_context(server.session()), "w", frames=4096)
        alone = match.play(200).frames
        copies = [stack.enter_context(server.session()) for _ in range(8)]
        for copy in copies:
            copy.run({"open": {"copy_of": "w", "with_history": True}})
            assert match.play(alone).frames > 0.9 * alone
        for copy in copies:
            assert copy.run(DESCRIBE)[0].info.world.frames > 0.9 * alone
            copy.run({"clear": {}})
        world = match.play(alone)
        assert 0.9 * alone < world.frames < 1.1 * alone and world.bytes <= MIB


def test_a_refused_upload_names_the_line_that_it_met(connect):
    session = connect()
    load.fill(session)
    message = session.call(ballast(999999, 64)).results[0].error.message
    line, kept = map(int, re.search(r"allows \((\d+), since (\d+) more are kept", message).groups())
    held = session.run(DESCRIBE)[0].info.world.bytes
    assert line == pytest.approx(0.8 * MEMORY - held / 32, rel=0.002)
    assert line + kept == MEMORY // 100 * 90


def test_an_upload_that_is_refused_costs_no_frame():
    with wire.Server("--max-world-bytes", MIB) as server, server.session() as session:
        match = Match(session, "w", frames=4096)
        before = match.play(100)
        assert "--max-world-bytes" in session.call(ballast(1000, 1024)).results[0].error.message
        assert session.run(DESCRIBE)[0].info.world.frames == before.frames


def test_uploads_that_take_a_ticks_room_cost_one_tick_and_not_the_match():
    with wire.Server("--max-world-bytes", MIB, http=True) as server, server.session() as session:
        match = Match(session, "w", frames=4096)
        before = match.play(300)
        load.fill(session, 1)
        session.socket.sendall(next(match.ticks))
        codes = [result.error.code for result in session.receive().results]
        assert codes == [CODE.CODE_LIMIT, CODE.CODE_SKIPPED]
        world = match.play(20)
        assert 0.8 * before.frames < world.frames < before.frames
        assert load.metric(server, TRIMMED) == 320 - world.frames


def test_ticks_go_on_in_a_world_with_room_for_few_frames():
    with wire.Server("--max-world-bytes", MIB) as server, server.session() as session:
        assert Match(session, "w", movers=3000).play(20).frames < 4


def test_a_world_that_is_no_match_stops_at_80_percent_and_drops_idle_ones_for_it(server, connect):
    session = connect()
    for name in "older", "newer":
        session.run({"open": {"world": name}}, ballast(1, 1024))
    session.run({"open": {"world": "large"}})
    for id in range(1, 200):
        session.run(ballast(id, 64))
        if "older" not in names(session):
            break
    assert names(session) == ["large", "newer"]
    assert "--max-memory-bytes" in load.fill(session).message
    assert names(session) == ["large"]
    assert 0.76 < worlds_share(server) <= 0.8


def test_a_match_plays_and_grows_while_nothing_new_is_let_in(server, connect):
    match = Match(connect(), "w")
    match.play(64)
    fill_as_a_match(connect())
    assert 0.8 < worlds_share(server) < 0.85
    assert_no_room(connect(), {"open": {"world": "new"}})
    assert_no_room(connect(), {"open": {"copy_of": "w"}})
    assert_no_room(connect(), STEP, ballast(1, 64))
    crater = {"body": 1000, "fill": True, "brush": {"parts": [{"circle": {"radius": 30}}]}}
    crater["brush"]["pose"] = {"x": -1e6}
    assert match.session.run(ballast(1000, 64), {"edit_mask": crater})[1].edited.cells > 300
    assert match.play(100).frames == 64


def test_tenants_smaller_than_a_match_take_neither_its_frames_nor_its_bullets(server, connect):
    match = Match(connect(), "w", movers=1000)
    match.play(64)
    tenants = [connect() for _ in range(20)]
    for tenant in tenants:
        tenant.run(STEP)
    for id in range(1, 20):
        for tenant in tenants:
            tenant.call(ballast(id))
        bullets = [{"id": 10_000 + 10 * id + n, "shape": 1} for n in range(10)]
        match.session.run({"put_bodies": {"bodies": bullets}})
        assert match.play(1).frames == 64
    assert_no_room(tenants[0], ballast(99))


def test_the_longest_history_gives_way_first(server, connect):
    small, large = Match(connect(), "small", 100, 100), Match(connect(), "large", 2000, 4096)
    large.play(150)
    for _ in range(120):
        kept = small.play(1).frames, large.play(1).frames
    assert kept[0] == 100 and 64 < kept[1] < 150
    assert 0.75 < worlds_share(server) < 0.85


def test_a_match_that_is_cut_off_keeps_its_world_while_memory_is_short(server, connect):
    match = Match(connect(), "w")
    match.play(30)
    match.session.close()
    load.wait_until(lambda: load.metric(server, "collide_sessions") == 0)
    fill_as_a_match(connect())
    assert_no_room(connect(), {"open": {"world": "new"}})
    info = connect().run({"open": {"world": "w", "lease": match.lease}})[0].info
    assert (info.resumed, info.world.frames) == (True, 30)


@pytest.mark.parametrize("way", ["cleared", "dropped"])
def test_a_match_may_upload_its_world_again_while_memory_is_short(connect, way):
    match, other = Match(connect(), "w"), Match(connect(), "other", movers=1000)
    match.play(1)
    other.play(1)
    fill_as_a_match(connect())
    other.play(10)
    if way == "cleared":
        match.session.run({"clear": {}})
        again = Match(connect(), "w", movers=500, take_over=True)
    else:
        match.session.run({"drop": {}})
        again = Match(connect(), "w", movers=500, lease=match.lease)
    assert again.play(2).bodies == 500


def test_matches_that_fitted_all_return_after_a_restart(server, connect):
    matches = [Match(connect(), f"w{n}", movers=128, frames=4096) for n in range(14)]
    for _ in range(15):
        for match in matches:
            match.play(10)
    assert worlds_share(server) > 0.8
    server.kill()
    server.start()
    # The first ones back have time to take all the room for their histories.
    back = []
    for old in matches:
        back.append(Match(connect(), old.name, movers=128, frames=4096, lease=old.lease))
        for match in back:
            match.play(20)
    assert min(match.play(64).frames for match in back) >= 64


@pytest.mark.parametrize("way", ["half sent", "parked"])
def test_what_others_hold_is_taken_back_when_a_match_grows(server, connect, way):
    match = Match(connect(), "w")
    match.play(1)
    padding = [{"overlap": {"filter": {"layers": ["x" * (1 << 18)]}}}]
    waiting = framed({"await_frame": {"timeout_seconds": 600}}, *padding)
    for _ in range(70):
        with contextlib.suppress(ConnectionError):
            connect().socket.sendall(waiting if way == "parked" else waiting[:-1])
    load.wait_until(lambda: load.metric(server, "collide_memory_bytes") > 0.85 * MEMORY)
    for id in range(1000, 1016):
        load.wait_until(lambda: load.metric(server, "collide_memory_bytes") < 0.955 * MEMORY)
        match.session.run(ballast(id, 30), STEP)
    load.wait_until(lambda: load.metric(server, "collide_memory_bytes") < 0.955 * MEMORY)
    assert match.play(10).frames == 27
