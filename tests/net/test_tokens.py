"""Tokens for one world, on every way into the server, and changing the server's own as it runs."""

import http.client
import json
import os
import re
import signal
import subprocess
import threading
import time
from contextlib import ExitStack, closing

import pytest
import websocket
from google.protobuf import json_format
from support import load, tokens, wire
from support.load import CODE, DESCRIBE
from support.tokens import for_world

WRITE, READ = "the-write-token", "the-read-token"
COMMANDS = [field.name for field in wire.schema().Command.DESCRIPTOR.fields]
LIST, STEP = {"list_worlds": {}}, {"step": {}}
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}
ROUTES = re.findall(
    r'\{"([A-Z]+)", "(/[^"]*)", ', (wire.ROOT / "server/daemon/net/routes.c").read_text()
)
# The routes that name no world and are open to a world's token. Every other must refuse it.
NEEDS_NO_TOKEN = {"/", "/healthz", "/readyz", "/v1/socket"}
KEEPS_TO_ITS_WORLD = {"/v1/run", "/v1/worlds"}


def ball(label):
    return {
        "put_bodies": {"bodies": [{"id": 1, "label": label, "parts": [{"circle": {"radius": 1}}]}]}
    }


def opening(token, world="", **more):
    return {"open": {"token": token, "world": world, **more}}


def outcome(response):
    """The name of the first error's code, or OK."""
    errors = [response.error, *(result.error for result in response.results)]
    return next((CODE.Name(error.code)[5:] for error in errors if error.code), "OK")


def ask(server, *commands):
    with server.session() as session:
        return session.call(*commands)


def fetch(server, method, path, token, *commands):
    """(status, body)"""
    headers = {"Authorization": f"Bearer {token}"} | (HANDSHAKE if "socket" in path else {})
    body = json.dumps({"commands": commands}) if method == "POST" else None
    with closing(http.client.HTTPConnection(server.http, timeout=60)) as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()


class Socket:
    """A WebSocket that is called as a wire.Session is."""

    def __init__(self, server, path="/v1/socket", token=None):
        header = [f"Authorization: Bearer {token}"] if token else []
        self.link = websocket.create_connection(
            f"ws://{server.http}{path}", 60, header=header, http_no_proxy=["*"]
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.link.shutdown()

    def receive(self):
        return wire.schema().Response.FromString(self.link.recv())

    def call(self, *commands):
        self.link.send_binary(wire.request(*commands).SerializeToString())
        return self.receive()


def start(folder):
    (folder / "write").write_text(f"{WRITE}\n")
    (folder / "read").write_text(f"{READ}\n")
    (folder / "level.json").write_text(json.dumps({"commands": [ball("scenery")]}))
    flags = ["--token-file", folder / "write", "--read-token-file", folder / "read"]
    return wire.Server(*flags, "--preload", f"level={folder}/level.json", http=True)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """It has the worlds "mine", "theirs" and "level", and none called "absent"."""
    with start(tmp_path_factory.mktemp("tokens")) as running:
        for world in "mine", "theirs":
            assert outcome(ask(running, opening(WRITE, world), ball(f"in {world}"), STEP)) == "OK"
        yield running
        assert not re.search("the-(write|read)-token|collide1", running.log())


@pytest.fixture
def own(tmp_path):
    """A server whose token files, `write` and `read` in tmp_path, the test may change."""
    with start(tmp_path) as running:
        yield running


@pytest.fixture(params=[wire.Server.session, Socket], ids=["stream", "websocket"])
def connect(request):
    return request.param


def test_it_writes_reads_and_lists_its_own_world(server, connect):
    with connect(server) as game, connect(server) as bot:
        assert (
            outcome(game.call(opening(for_world(WRITE, "a.b-c"), "a.b-c"), ball("x"), STEP)) == "OK"
        )
        watching = opening(for_world(WRITE, "a.b-c", "read"), "a.b-c", read_only=True)
        _, found, listed = bot.call(watching, {"get_bodies": {}}, LIST).results
        assert found.bodies.bodies[0].label == "x"
        assert [world.name for world in listed.worlds.worlds] == ["a.b-c"]
        assert outcome(game.call({"drop": {}})) == "OK"
        assert list(game.call(LIST).results[0].worlds.worlds) == []


def test_only_open_names_a_world():
    def texts(message, seen):
        for field in message.fields:
            if field.message_type and field.message_type not in seen:
                yield from texts(field.message_type, {*seen, field.message_type})
            elif field.type == field.TYPE_STRING and re.search("world|copy|source", field.name):
                yield f"{message.name}.{field.name}"

    assert set(texts(wire.schema().Command.DESCRIPTOR, set())) == {"Open.world", "Open.copy_of"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_works_in_its_world_and_in_no_other(server, name):
    def theirs():
        watching = opening(WRITE, "theirs", read_only=True)
        opened, saved = ask(server, watching, {"save": {"history": True}}).results
        return opened.info.world.revision, saved

    before, command, token = theirs(), {name: {}}, for_world(WRITE, name)
    with server.session() as session:
        assert outcome(session.call(opening(token, "theirs"))) == "DENIED"
        assert outcome(session.call(command)) == "DENIED"
        session.run(opening(token, name), ball("own"), STEP)
        assert outcome(session.call(opening(token, "theirs", take_over=True))) == "DENIED"
        answer = session.call(command)
        assert outcome(answer) != "DENIED", "it needs its row in service/rights.c"
        assert b"theirs" not in answer.SerializeToString()
    for path in "/v1/worlds/theirs", "/v1/worlds/theirs?read_only=true":
        assert fetch(server, "POST", path, token, command)[0] == 403
    assert theirs() == before


WAYS_TO_OPEN = [{}, {"read_only": True}, {"take_over": True}, {"lease": 7}, {"copy_of": "level"}]
WAYS_TO_COPY = [{}, {"world": "new"}, {"world": "new", "lease": 7}, {"with_history": True}]
WAYS_TO_COPY += [{"with_history": True, "read_only": True}]


def test_no_open_tells_whether_another_world_exists(server, connect):
    token = for_world(WRITE, "new")
    with connect(server) as session:
        for field, ways, names in (
            ("world", WAYS_TO_OPEN, ["theirs", "absent", "level", "ne", "newer", "New"]),
            ("copy_of", WAYS_TO_COPY, ["theirs", "absent"]),
        ):
            for way in ways:
                answers = [session.call(opening(token, **way, **{field: name})) for name in names]
                assert outcome(answers[0]) == "DENIED", way
                assert answers[0].results[0].error.field == f"open.{field}"
                assert all(answer == answers[0] for answer in answers), way
    existing = opening(for_world(WRITE, "mine"), "mine", copy_of="theirs")
    assert outcome(ask(server, existing)) == "DENIED"


def test_it_copies_its_own_world_or_a_preloaded_one(server):
    for token_for, world, source, label in (
        ("mine", "", "mine", "in mine"),
        ("mine", "", "level", "scenery"),
        ("copied", "copied", "level", "scenery"),
    ):
        copying = opening(for_world(WRITE, token_for), world, copy_of=source)
        assert ask(server, copying, {"get_bodies": {}}).results[1].bodies.bodies[0].label == label


def test_a_reader_keeps_a_private_copy_with_history_as_the_inspector_does(server):
    token = for_world(READ, "mine", "read")
    pausing = opening(token, copy_of="mine", with_history=True, read_only=True)
    with Socket(server, "/v1/worlds/mine/socket") as session:
        opened, found = session.call(pausing, {"get_bodies": {}}).results
    assert opened.info.world.frames > 0 and found.bodies.bodies[0].label == "in mine"


def test_the_list_of_routes_is_whole():
    manual = set(
        re.findall(r"^\| `([A-Z]+) (/[^`?]*)", (wire.ROOT / "docs/http.md").read_text(), re.M)
    )
    assert {(method, path.replace("NAME", "*")) for method, path in manual} <= set(ROUTES)
    assert len(manual) >= 10


@pytest.mark.parametrize(("method", "path"), [route for route in ROUTES if route[0] != "OPTIONS"])
def test_every_route_keeps_it_to_its_world(server, method, path):
    def visit(world, token=for_world(WRITE, "mine")):  # noqa: B008
        return fetch(server, method, path.replace("*", world), token, LIST)

    status, body = visit("mine")
    if "*" in path or path in NEEDS_NO_TOKEN | KEEPS_TO_ITS_WORLD:
        assert status in (101, 200) and b"theirs" not in body
    else:
        assert status == 403
    if "*" in path:
        assert visit("theirs")[0] == 403
        assert visit("theirs") == visit("%74heirs") == visit("absent") == visit("level")
    if path not in NEEDS_NO_TOKEN and "socket" not in path:
        for token in for_world("guessed", "mine"), for_world(WRITE, "mine", seconds=-1):
            assert visit("mine", token)[0] == 401


def test_a_request_or_socket_that_was_let_in_cannot_open_its_way_out(server):
    token = for_world(WRITE, "mine")
    escapes = [{"open": {"world": "theirs", "read_only": True}}, {"open": {"copy_of": "theirs"}}]
    for escape in escapes:
        for path in "/v1/run", "/v1/worlds/mine":
            _, body = fetch(server, "POST", path, token, escape, {"get_bodies": {}})
            assert outcome(json_format.Parse(body, wire.schema().Response())) != "OK"
            assert b"in theirs" not in body
        with Socket(server, token=token) as session:
            assert outcome(session.call(escape)) == "DENIED"
            assert outcome(session.call({"open": {"world": "mine", "read_only": True}})) == "OK"
    with Socket(server, "/v1/worlds/theirs/socket") as session:
        assert outcome(session.call(opening(token, "theirs", read_only=True))) == "DENIED"


@pytest.mark.parametrize(("signer", "access"), [(WRITE, "read"), (READ, "read"), (READ, "write")])
def test_it_grants_no_more_than_its_claims_or_its_signer(server, signer, access):
    token = for_world(signer, "mine", access)
    changes = [f.name for f in wire.schema().Command.DESCRIPTOR.fields if f.number < 20]
    with server.session() as session:
        for way in {}, {"take_over": True}, {"lease": 7}:
            assert outcome(session.call(opening(token, "mine", **way))) == "DENIED"
        session.run(opening(token, "mine", read_only=True))
        for name in changes:
            assert outcome(session.call({name: {}})) == "DENIED", name
    assert fetch(server, "POST", "/v1/worlds/mine", token, STEP)[0] == 403
    assert fetch(server, "POST", "/v1/worlds/mine?read_only=true", token, DESCRIBE)[0] == 200


def test_forged_cut_and_expired_ones_are_refused(server):
    good = for_world(WRITE, "mine", "read")
    claims, expiry = good.rpartition(".")[0], tokens.expiry(good)
    bad = [good[:size] for size in range(len(good))] + [good[size:] for size in range(1, len(good))]
    bad += [f"{good[:at]}{'12'[good[at] == '1']}{good[at + 1 :]}" for at in range(len(good))]
    bad += [good + "0", good + " ", good.upper(), good.replace("read", "write")]
    bad += [tokens.sign(secret, claims) for secret in ("", "guessed", WRITE[:-1], good)]
    bad += [for_world(WRITE, "mine", seconds=seconds) for seconds in (0, -1, -(10**9))]
    bad += [
        tokens.sign(WRITE, claims)
        for claims in (
            f"collide1.read.{expiry}.",
            f"collide1.read.{expiry}.mine/",
            f"collide1.read.{expiry}.{'m' * 129}",
            f"collide1.all.{expiry}.mine",
            f"collide2.read.{expiry}.mine",
            f"collide1.read.{expiry}.5.mine/",
            f"collide1.read.+{expiry}.mine",
            f"collide1.read.{'9' * 19}.mine",
            "collide1.read..mine",
        )
    ]
    for token in bad:
        with server.session() as session:
            assert outcome(session.call(opening(token, read_only=True))) == "DENIED", token
            assert outcome(session.call(DESCRIBE)) == "DENIED", token
    assert outcome(ask(server, opening(good, read_only=True))) == "OK"
    longest = tokens.sign(WRITE, f"collide1.write.{'9' * 18}.{'m' * 128}")
    assert outcome(ask(server, opening(longest, "m" * 128))) == "OK"


def test_once_expired_it_keeps_its_sessions_and_resumes_only_its_own_lease(server):
    with ExitStack() as stack:
        game, bot, late, heir = (stack.enter_context(server.session()) for _ in range(4))
        # A machine that stalls past the expiry gets longer.
        for seconds in 2, 5, 30:
            token = for_world(WRITE, "long", seconds=seconds)
            opened = game.call(opening(token, "long", take_over=True), ball("x"), STEP)
            watching = bot.call(opening(token, "long", read_only=True))
            if outcome(opened) == outcome(watching) == "OK":
                break
        lease = opened.results[0].info.lease
        tokens.wait_for_expiry(token)

        game.run(STEP)
        bot.run({"get_bodies": {}})
        for way in {}, {"read_only": True}, {"take_over": True}, {"lease": lease + 1}:
            for session, shown in (late, token), (game, token), (bot, ""):
                assert outcome(session.call(opening(shown, "long", **way))) == "DENIED", way
        assert outcome(late.call(DESCRIBE)) == "DENIED"
        sibling = for_world(WRITE, "long", seconds=-100)
        assert outcome(late.call(opening(sibling, "long", lease=lease))) == "DENIED"
        game.run(STEP)

        resume = {"world": "long", "lease": lease}
        with Socket(server, token=token) as socket:
            assert outcome(socket.call(DESCRIBE)) == "DENIED"
            assert socket.call({"open": resume}).results[0].info.resumed
            assert outcome(socket.call(STEP)) == "OK"
        info = late.run(opening(token, **resume), STEP)[0].info
        assert info.resumed and info.lease == lease and info.world.bodies == 1

        guessed = heir.run(opening(WRITE, "long", take_over=True))[0].info.lease
        for shown in lease, guessed:
            assert outcome(ask(server, opening(token, "long", lease=shown))) == "DENIED"
        heir.run({"drop": {}})
        assert outcome(ask(server, opening(token, **resume))) == "DENIED"


def test_a_writer_resumes_though_the_level_that_it_copied_is_gone(own):
    copying = {"token": for_world(WRITE, "match"), "world": "match", "copy_of": "level"}
    lease = ask(own, {"open": copying}).results[0].info.lease
    remade = ask(own, opening(WRITE, "level"), {"drop": {}}, opening(WRITE, "level"), STEP)
    assert outcome(remade) == "OK"
    assert ask(own, {"open": {**copying, "lease": lease}}).results[0].info.resumed
    assert outcome(ask(own, opening(copying["token"], copy_of="level"))) == "DENIED"


def mint(*flags, status=0):
    command = [wire.COLLIDE, "token", *map(str, flags)]
    done = subprocess.run(command, capture_output=True, text=True, env={})
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout.removesuffix("\n")


def test_the_tool_signs_with_the_first_token_and_can_use_what_it_prints(server, tmp_path):
    (tmp_path / "signers").write_text(f"{WRITE}\r\nanother\r\n", encoding="utf-16")
    flags = ["--token-file", tmp_path / "signers", "--world", "mine"]
    for more, access, seconds in (
        ([], "write", 86400),
        (["--read-only", "--seconds", 10**8], "read", 10**8),
    ):
        began = time.time()
        token = mint(*flags, *more)
        expiry = tokens.expiry(token)
        assert token == tokens.sign(WRITE, f"collide1.{access}.{expiry}.mine")
        assert began - 0.1 <= expiry - seconds <= time.time() + 1
    (tmp_path / "mine").write_text(token)
    using = [wire.COLLIDE, "worlds", "--json", "--server", server.address, "--token-file"]
    listed = json.loads(subprocess.check_output([*using, tmp_path / "mine"]))
    assert [world["name"] for world in listed["worlds"]] == ["mine"]

    assert "cannot sign" in mint("--token-file", tmp_path / "mine", "--world", "w", status=2)
    assert "--token-file" in mint("--world", "w", status=2)
    assert "--world" in mint(*flags[:2], status=2)
    assert "name is 1 to 128" in mint(*flags, "--world", "a b", status=2)
    assert "whole number" in mint(*flags, "--seconds", 0, status=2)


def test_the_manuals_examples_make_tokens_that_work(server, tmp_path):
    page = (wire.ROOT / "docs/security.md").read_text()
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names)
    assert outcome(ask(server, opening(names["world_token"](WRITE, "minted"), "minted"))) == "OK"
    secret, token = re.search(r"With the secret `(.*?)`.*?(collide1\S+)", page, re.S).groups()
    assert token == tokens.sign(secret, token.rpartition(".")[0])

    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.S))
    path = f"{wire.COLLIDE.parent}:{os.environ['PATH']}"
    printed = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env={"PATH": path})
    with wire.Server("--token-file", tmp_path / "token") as fresh:
        assert outcome(ask(fresh, opening(printed.decode().strip(), "match-7"))) == "OK"


def test_a_token_is_changed_with_no_outage_and_takes_its_sessions_with_it(own, tmp_path, connect):
    def enter(token, world, **how):
        session = stack.enter_context(connect(own))
        assert outcome(session.call(opening(token, world, **how), DESCRIBE)) == "OK"
        return session

    with ExitStack() as stack:
        old = [enter(WRITE, "a"), enter(for_world(WRITE, "b"), "b")]
        kept = [enter(READ, "a", read_only=True), enter(for_world(READ, "b"), "b", read_only=True)]
        assert outcome(ask(own, opening("new"))) == "DENIED"

        (tmp_path / "write").write_text(f"new\n{WRITE}\n")
        assert "write=2 read=1 removed=0" in tokens.reload(own)
        kept += [enter("new", "c"), enter(for_world("new", "d"), "d")]
        assert [outcome(session.call(STEP)) for session in old] == ["OK", "OK"]

        # It is still in its world by the old token, whatever it has shown since.
        assert outcome(old[0].call(opening("new", "c"))) == "CONFLICT"
        (tmp_path / "write").write_text("new\n")
        assert "write=1 read=1 removed=1" in tokens.reload(own)
        for session in old:
            last = session.receive().error
            assert last.code == wire.schema().CODE_DENIED and "was removed" in last.message
        assert [outcome(session.call(DESCRIBE)) for session in kept] == ["OK"] * 4
        for token in WRITE, for_world(WRITE, "b"):
            assert outcome(ask(own, opening(token, "b"))) == "DENIED"
            assert fetch(own, "GET", "/v1/worlds", token)[0] == 401
        assert b'reason="token_removed"} 2\n' in fetch(own, "GET", "/metrics", READ)[1]
        assert enter("new", "a").call(DESCRIBE).results[0].info.world.frames == 1


def test_a_removed_token_ends_what_waits_and_what_is_half_sent(own, tmp_path):
    with own.session() as bot, load.connect_http(own) as slow, slow.makefile("rb") as reply:
        bot.run(opening(for_world(READ, "level"), "level", read_only=True))
        bot.send({"await_frame": {"after": 5, "timeout_seconds": 3600}}, {"get_bodies": {}})
        head = f"GET /v1/worlds HTTP/1.1\r\nAuthorization: Bearer {READ}\r\nContent-Length: 1\r\n"
        slow.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
        assert b" 100 " in reply.readline() + reply.readline()

        (tmp_path / "read").write_text("new")
        tokens.reload(own)
        slow.sendall(b" ")
        assert b" 401 " in reply.readline()
        assert [result.error.code for result in bot.receive().results] == [
            CODE.Value("CODE_DENIED")
        ] * 2
        assert outcome(bot.receive()) == "DENIED" and load.is_closed(bot)


def test_a_token_that_moves_to_the_read_file_no_longer_writes(own, tmp_path):
    signed = for_world(WRITE, "w")
    with own.session() as game:
        game.run(opening(signed, "w"))
        (tmp_path / "write").write_text("new")
        (tmp_path / "read").write_text(WRITE)
        assert "removed=2" in tokens.reload(own)
        assert outcome(game.receive()) == "DENIED"
    assert outcome(ask(own, opening(signed, "w"))) == "DENIED"
    assert outcome(ask(own, opening(signed, "w", read_only=True))) == "OK"


def test_full_files_are_replaced_while_sessions_come_and_go(own, tmp_path):
    outcomes, done = set(), threading.Event()

    def visit():
        while not done.is_set():
            outcomes.add(outcome(ask(own, opening(for_world(WRITE, "w")), DESCRIBE)))

    visitor = threading.Thread(target=visit)
    visitor.start()
    try:
        for turn in range(3):
            (tmp_path / "write").write_text("".join(f"w{turn}-{n}\n" for n in range(31)) + WRITE)
            (tmp_path / "read").write_text("".join(f"r{turn}-{n}\n" for n in range(32)))
            assert f"write=32 read=32 removed={63 if turn else 1}" in tokens.reload(own)
            assert outcome(ask(own, opening(f"r{turn}-31", read_only=True))) == "OK"
        load.wait_until(lambda: outcomes)
    finally:
        done.set()
        visitor.join()
    assert outcomes == {"OK"}


def test_a_bad_file_keeps_all_the_old_tokens_and_the_log_says_why(own, tmp_path):
    read = tmp_path / "read"
    (tmp_path / "write").write_text("new")
    faults = {
        "holds no token": b" \r\n",
        "line 1 has a space or begins with '#'": b"#readers\nunseen\n",
        "line 3 has a space": b"unseen\n\nunseen (old)\n",
        "line 2 has a control character": b"unseen\nun\x1bseen",
        "line 1 is too long": b"unseen" * 1000,
        "not text in UTF-8": b"unseen\xe9",
        "more than 32 tokens": b"unseen\n" * 33,
        "hold the same token": b"unseen\nnew\n",
        "a token for one world": for_world(WRITE, "w").encode(),
    }
    with own.session() as game:
        game.run(opening(WRITE, "w"))
        lines = {}
        for cause, content in faults.items():
            read.write_bytes(content)
            lines[cause] = tokens.reload(own)
        read.unlink()
        lines[f"{read}: No such file"] = tokens.reload(own)
        os.mkfifo(read)
        lines["not a regular file"] = tokens.reload(own)
        for cause, line in lines.items():
            assert "old tokens kept" in line and cause in line and "unseen" not in line
        game.run(STEP)
    for token, expected in (READ, "OK"), (WRITE, "OK"), ("new", "DENIED"), ("", "DENIED"):
        assert outcome(ask(own, opening(token, read_only=True))) == expected


def test_a_server_with_no_token_outlives_sighup_and_admits_any():
    with wire.Server() as free:
        assert "no token files" in tokens.reload(free)
        assert outcome(ask(free, opening(for_world("any", "a"), "b"))) == "OK"


def test_a_sighup_during_the_start_is_neither_fatal_nor_lost(tmp_path):
    def change_token_while_it_preloads():
        with (tmp_path / "scene").open("w") as scene:
            (tmp_path / "token").write_text("new")
            load.wait_until(lambda: hasattr(starting, "process"))
            starting.process.send_signal(signal.SIGHUP)
            scene.write("{}")

    (tmp_path / "token").write_text("old")
    os.mkfifo(tmp_path / "scene")
    starting = wire.Server.__new__(wire.Server)
    operator = threading.Thread(target=change_token_while_it_preloads, daemon=True)
    operator.start()
    starting.__init__("--token-file", tmp_path / "token", "--preload", f"w={tmp_path}/scene")
    with starting:
        load.wait_until(lambda: "tokens reloaded" in starting.log())
        assert outcome(ask(starting, opening("new"))) == "OK"
