"""Leases and revisions, against real servers and against an engine that stands alone."""

import itertools
import json
import urllib.request

import pytest
from support import engine, load, wire
from support.load import BALL, CODE, DESCRIBE

REASON = wire.schema().Reason
STEP = {"step": {}}
BODY = {"put_bodies": {"bodies": [{"id": 1, "shape": 1}]}}
UNKNOWN = 123456789


@pytest.fixture
def server():
    with wire.Server(http=True) as running:
        yield running


def opening(**how):
    return {"open": {"world": "w", **how}}


def enter(session, **how):
    return session.run(opening(**how))[0].info


def visit(server, *commands, **how):
    """The Info of a writer that comes, runs the commands and leaves."""
    with server.session() as session:
        return session.run(opening(**how), *commands)[0].info


def failure(session, command):
    error = session.call(command).results[0].error
    return CODE.Name(error.code)[5:], REASON.Name(error.reason)[7:]


def assert_replaced(server, lease, **how):
    with server.session() as session:
        assert failure(session, opening(lease=lease, **how)) == ("CONFLICT", "REPLACED")


def assert_made_anew(info, old_lease):
    assert (info.created, info.resumed, info.world.revision) == (True, False, 0)
    assert info.lease not in (0, old_lease)


def names(session):
    return [world.name for world in session.run({"list_worlds": {}})[0].worlds.worlds]


def test_each_writer_of_a_named_world_gets_a_lease_that_never_recurs(server):
    leases = []
    for _ in range(3):
        with server.session() as session:
            for _ in range(5):
                first, again, described, _ = session.run(
                    opening(), opening(), DESCRIBE, {"drop": {}}
                )
                assert described.info.lease == again.info.lease
                leases += first.info.lease, again.info.lease
            assert session.run({"open": {}})[0].info.lease == 0
        server.kill()
        server.start()
    assert len(set(leases)) == len(leases)
    assert all(0 < lease < 2**53 for lease in leases)


def test_a_writer_that_has_left_resumes_with_its_history(server):
    lease = visit(server, BALL, BODY, STEP, STEP).lease
    with server.session() as reader:
        assert enter(reader, read_only=True).lease == 0
        for _ in range(2):
            info = visit(server, lease=lease, copy_of="ignored")
            assert (info.resumed, info.created, info.lease) == (True, False, lease)
            assert (info.world.frames, info.world.revision) == (2, 4)


def test_resuming_cuts_off_the_old_connection_even_while_it_waits(server):
    with server.session() as old, server.session() as new:
        lease = enter(old).lease
        old.send({"await_frame": {"timeout_seconds": 600}}, STEP)
        assert enter(new, lease=lease).resumed
        assert [each.error.reason for each in old.receive().results] == [REASON.REASON_REPLACED] * 2
        info = new.run(STEP, DESCRIBE)[1].info
        assert (info.lease, info.resumed, info.world.revision) == (lease, False, 1)
        assert enter(new, lease=lease).resumed


@pytest.mark.parametrize("take_over", [False, True])
@pytest.mark.parametrize("replacement", ["has left", "has no frame", "is at the same time"])
def test_a_replaced_writer_never_comes_back(server, replacement, take_over):
    lease = visit(server, {"step": {"time": 5}}).lease
    with server.session() as other:
        own = enter(other, take_over=True).lease
        if replacement == "has left":
            other.run({"open": {}})
        else:
            other.run({"clear": {}})
        if replacement == "is at the same time":
            other.run({"step": {"time": 5}})
        assert_replaced(server, lease, take_over=take_over)
        other.run(STEP)
    assert visit(server, lease=own).resumed


def test_a_post_is_a_writer_unless_it_is_read_only(server):
    def post(query):
        body = json.dumps({"commands": [DESCRIBE]}).encode()
        url = f"http://{server.http}/v1/worlds/w{query}"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(url, body) as answer:
            return int(json.load(answer)["results"][0]["info"]["lease"])

    lease = visit(server).lease
    assert post("?read_only=true") == 0
    assert visit(server, lease=lease).resumed
    assert post("") not in (0, lease)
    assert_replaced(server, lease)


def test_after_a_restart_the_world_is_made_anew(server):
    lease = visit(server, STEP).lease
    server.kill()
    server.start()
    info = visit(server, STEP, lease=lease)
    assert_made_anew(info, lease)
    assert_replaced(server, lease)
    assert visit(server, lease=info.lease).resumed


def test_a_writer_that_never_heard_its_new_lease_may_ask_again(server):
    unheard = visit(server, lease=UNKNOWN).lease
    assert_replaced(server, UNKNOWN + 1)
    info = visit(server, lease=UNKNOWN)
    assert not info.resumed and info.lease not in (0, UNKNOWN, unheard)
    assert visit(server, lease=info.lease).resumed
    assert_replaced(server, UNKNOWN)


def test_a_world_that_someone_else_made_anew_is_theirs(server):
    lease = visit(server, {"drop": {}}).lease
    assert visit(server).created
    assert_replaced(server, lease)


def test_a_lease_lasts_while_its_world_lingers(server):
    lease = visit(server, {"configure": {"linger_seconds": 600}}).lease
    assert visit(server, {"configure": {"linger_seconds": 0.01}}, lease=lease).resumed
    with server.session() as session:
        load.wait_until(lambda: not names(session))
    assert_made_anew(visit(server, lease=lease), lease)


def test_a_world_that_was_dropped_for_memory_is_made_anew():
    with wire.Server("--max-memory-bytes", "16MiB") as server, server.session() as session:
        lease = session.run(opening(), STEP)[0].info.lease
        for number in range(1000):
            session.run({"open": {"world": f"filler-{number}"}})
            session.socket.sendall(load.pile(2000))
            session.receive()
            if "w" not in names(session):
                break
        assert_made_anew(enter(session, lease=lease), lease)


def test_a_preloaded_world_takes_any_lease_until_it_has_had_a_writer(tmp_path):
    scene = tmp_path / "scene.json"
    scene.write_text(json.dumps({"commands": [BALL, BODY]}))
    with wire.Server("--preload", f"w={scene}") as server:
        info = visit(server, lease=UNKNOWN)
        assert (info.created, info.resumed, info.world.bodies) == (False, False, 1)
        assert info.lease not in (0, UNKNOWN)
        assert_replaced(server, UNKNOWN + 1)
        assert visit(server, lease=info.lease).resumed


def test_a_lease_is_no_token(tmp_path):
    (tmp_path / "write").write_text("a-token-for-writing")
    (tmp_path / "read").write_text("a-token-for-reading")
    flags = "--token-file", tmp_path / "write", "--read-token-file", tmp_path / "read"
    with wire.Server(*flags) as server, server.session() as game, server.session() as bot:
        lease = enter(game, token="a-token-for-writing").lease
        assert failure(bot, opening(lease=lease))[0] == "DENIED"
        assert failure(bot, opening(lease=lease, token="a-token-for-reading"))[0] == "DENIED"
        assert enter(bot, token="a-token-for-reading", read_only=True).lease == 0
        game.run(STEP)


@pytest.mark.parametrize("how", [{"read_only": True}, {"world": ""}])
def test_only_a_writer_of_a_named_world_may_show_a_lease(server, how):
    with server.session() as session:
        [served] = session.call(opening(lease=UNKNOWN, **how)).results
    assert (served.error.code, served.error.field) == (CODE.CODE_INVALID, "open.lease")
    assert list(engine.results(opening(lease=UNKNOWN, **how))) == [served]


def test_the_sessions_of_a_dropped_world_are_told_why(server):
    with server.session() as game, server.session() as bot:
        enter(game)
        enter(bot, read_only=True)
        assert failure(bot, {"overlap": {"probe": {"body": 1}}}) == ("NOT_FOUND", "UNSPECIFIED")
        game.run({"drop": {}})
        assert failure(bot, DESCRIBE) == ("NOT_FOUND", "DROPPED")
        assert failure(bot, opening(read_only=True)) == ("NOT_FOUND", "UNSPECIFIED")


MOVE = {"probe": {"body": 1}, "delta": {"x": 1}}
MASK = {"id": 2, "parts": [{"mask": {"text": {"rows": ["##"]}}}]}
COUNTS = [
    (0, opening()),
    (1, BALL),
    (1, BODY),
    (1, {"put_bodies": {"bodies": [MASK]}}),
    (1, {"edit_mask": {"body": 2, "brush": {"parts": [{"circle": {"radius": 9}}]}}}),
    (1, {"set_poses": {}}),
    (1, {"set_layers": {}}),
    (1, {"configure": {}}),
    (1, STEP),
    (1, {"savepoint": {}}),
    (0, {"move": MOVE}),
    (1, {"move": {**MOVE, "apply": True}}),
    (0, {"move": {"probe": {"body": 9}, "apply": True}}),
    (0, {"moves": {"ids": [1]}}),
    (1, {"moves": {"ids": [1, 1, 9], "rules": {"apply": True}}}),
    (1, {"rollback": {}}),
    (0, {"save": {}}),
    (0, {"share": {}}),
    (1, {"remove_bodies": {"ids": [1]}}),
    (1, {"remove_shapes": {"ids": [1]}}),
    (1, {"clear": {}}),
    (0, opening()),
]


def test_a_revision_is_one_change_or_applied_move_that_succeeded(server):
    commands = [each for _, command in COUNTS for each in (command, DESCRIBE)]
    with server.session() as session:
        served = session.call(*commands).results
        for results in served, engine.results(*commands):
            seen = [0, *(each.info.world.revision for each in results[1::2])]
            assert [b - a for a, b in itertools.pairwise(seen)] == [count for count, _ in COUNTS]
        assert session.call(BODY, STEP).results[1].error.code == CODE.CODE_SKIPPED
        assert session.run({"list_worlds": {}})[0].worlds.worlds[0].revision == seen[-1]
        copied = session.run(STEP, {"open": {"world": "copy", "copy_of": "w"}})[1]
        assert copied.info.world.revision == 0


def test_an_engine_follows_the_same_rules():
    _, _, made, again, _, refused = engine.results(
        {"open": {}}, STEP, opening(lease=UNKNOWN), opening(lease=UNKNOWN), STEP, opening(lease=1)
    )
    assert_made_anew(made.info, UNKNOWN)
    assert not again.info.resumed and again.info.lease not in (0, UNKNOWN, made.info.lease)
    assert refused.error.reason == REASON.REASON_REPLACED


TICKS = 400
BODIES = 3000


def ticks():
    """Tick n takes the last body to x = n, and records time n."""
    request = wire.request()
    for tick in range(1, TICKS + 1):
        poses = request.commands.add().set_poses
        poses.ids.append(BODIES)
        poses.x.append(tick)
        request.commands.add().step.time = tick
        request.commands.add().raycasts.CopyFrom(SLOW_RAYS)
    return wire.frame(request.SerializeToString())


SLOW_RAYS = wire.schema().Raycasts(
    start_x=[5] * 20, start_y=[12] * 20, end_x=[12] * 20, end_y=[5] * 20
)


@pytest.mark.parametrize("cut", ["before", "within", "within, unnoticed", "after"])
def test_the_revision_says_how_far_a_request_that_was_cut_off_got(cut):
    with (
        wire.Server("--max-request-seconds", 600) as server,
        server.session() as old,
        server.session() as new,
        server.session() as watcher,
    ):
        lease = enter(old).lease
        old.socket.sendall(load.pile(BODIES))
        old.receive()
        old.run({"configure": {"history_frames": 2 * TICKS}}, STEP)
        base = old.run(DESCRIBE)[0].info.world.revision
        request = ticks()
        enter(watcher, read_only=True)
        old.socket.sendall(request[:-1] if cut == "before" else request)
        if cut != "before":
            after = TICKS - 1 if cut == "after" else 2
            watcher.run({"await_frame": {"after": after, "timeout_seconds": 60}})
        if cut != "within, unnoticed":
            old.close()

        info = enter(new, lease=lease)
        done = info.world.revision - base
        assert info.resumed
        assert done in {"before": [0], "after": [2 * TICKS]}.get(cut, range(6, 2 * TICKS))
        if cut == "within, unnoticed":
            assert (
                sum(r.HasField("done") or r.HasField("stepped") for r in old.receive().results)
                == done
            )
        last = {"ids": [BODIES]}
        now, then, later = new.run(
            {"get_bodies": last}, {"get_bodies": {**last, "at": {"time": 0}}}, DESCRIBE
        )
        assert now.bodies.bodies[0].pose.x == (done + 1) // 2
        assert then.bodies.bodies[0].pose.x == 0
        assert later.info.world.revision == info.world.revision
        assert (info.world.frames, info.world.newest_time) == (1 + done // 2, done // 2)
