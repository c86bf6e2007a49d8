"""How collided starts, and how it says that it cannot."""

import json
import os
import re
import socket
import stat
import subprocess
from pathlib import Path

import pytest
from support import load, wire
from support.load import BALL, DESCRIBE

SCENE = [BALL, {"put_bodies": {"bodies": [{"id": 1, "shape": 1, "label": "é"}]}}]


def run(*flags):
    return subprocess.run([wire.COLLIDED, *flags], capture_output=True, text=True, timeout=60)


@pytest.fixture
def refusal(tmp_path):
    """Runs a server that must not start, and gives its status and its one line."""

    def start(*flags):
        done = run("--listen", f"unix:{tmp_path}/own", "--http", "off", *flags)
        (line,) = done.stderr.splitlines()
        assert not (tmp_path / "own").exists()
        return done.returncode, line

    return start


def test_it_knows_its_version(session):
    assert run("--version").stdout == f"collided {session.run(DESCRIBE)[0].info.server_version}\n"


def test_the_help_and_the_manual_have_every_flag(session):
    flags = set(re.findall(r"^  (--[\w-]+)", run("--help").stdout, re.M))
    limits = {f"--{limit.name}" for limit in session.run(DESCRIBE)[0].info.limits}
    manual = (wire.ROOT / "docs/server.md").read_text()
    assert limits < flags
    assert flags - limits == set(re.findall(r"^\| `(--[\w-]+)", manual, re.M)) - limits


def test_the_manuals_first_command_starts_a_server(tmp_path):
    line = re.search(r"```sh\ncollided (.*)", (wire.ROOT / "docs/server.md").read_text())[1]
    with subprocess.Popen(
        [wire.COLLIDED, *line.split()], cwd=tmp_path, stderr=subprocess.PIPE
    ) as p:
        try:
            assert any(b"listening" in logged for logged in p.stderr)
            with wire.Session(str(tmp_path / "collide.sock")) as session:
                session.run(DESCRIBE)
        finally:
            p.terminate()
    assert p.returncode == 0


def test_limits_come_from_flags_and_the_environment():
    environment = {**os.environ, "COLLIDE_MAX_PARTS": "7", "COLLIDE_MAX_BODIES": "8"}
    with wire.Server("--max-bodies", 9, env=environment) as server, server.session() as session:
        limits = {limit.name: limit.value for limit in session.run(DESCRIBE)[0].info.limits}
    assert (limits["max-parts"], limits["max-bodies"]) == (7, 9)


def test_a_wrong_flag_gets_one_line(refusal):
    assert refusal("--workers", "a\nb") == (2, "collided: --workers: 'a?b' is not a whole number")


def test_it_refuses_to_listen_beyond_loopback_without_a_token(refusal):
    # Were the check missing, the scene would stop the server before it bound anything.
    status, line = refusal("--listen", "0.0.0.0:0", "--preload", "w=/nonexistent")
    assert status == 2 and "--token-file" in line


def test_a_busy_port_is_named(refusal):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        address = f"127.0.0.1:{holder.getsockname()[1]}"
        expected = f"collided: cannot listen on {address}: Address already in use"
        assert refusal("--http", address) == (1, expected)


def test_a_unix_socket_opens_only_once_every_port_has(tmp_path):
    path = tmp_path / "socket"
    with socket.socket(socket.AF_UNIX) as stale, socket.create_server(("127.0.0.1", 0)) as busy:
        stale.bind(str(path))
        http = "{}:{}".format(*busy.getsockname())
        command = [wire.COLLIDED, "--listen", f"unix:{path}", "--http", http]
        run = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert run.returncode != 0 and http in run.stderr
    assert path.exists()  # opening it would have replaced the stale file, and closing removed it


def test_only_a_dead_servers_socket_file_is_replaced(refusal, tmp_path):
    (tmp_path / "notes").write_text("keep")
    assert refusal("--listen", f"unix:{tmp_path}/notes")[0] == 1
    assert (tmp_path / "notes").read_text() == "keep"
    with wire.Server() as server:
        assert "in use" in refusal("--listen", server.address)[1]
        with server.session() as session:
            boot = session.run(DESCRIBE)[0].info.boot_id
        server.kill()
        assert stat.filemode(Path(server.path).stat().st_mode) == "srw-rw----"
        server.start()
        with server.session() as session:
            assert session.run(DESCRIBE)[0].info.boot_id != boot


def test_the_log_gives_the_real_port_and_who_connected():
    with wire.Server("--listen", "127.0.0.1:0", "--log-format", "json") as server:

        def events(name):
            lines = map(json.loads, server.log().splitlines())
            return [line for line in lines if line["event"] == name]

        load.wait_until(lambda: len(events("listening")) == 2)
        with wire.Session(load.host_and_port(events("listening")[1]["address"])) as session:
            session.run(DESCRIBE)
            peer = "{}:{}".format(*session.socket.getsockname())
        assert {line["peer"] for line in events("connected")} == {f"pid:{os.getpid()}", peer}


def test_scenes_are_preloaded_in_either_form(tmp_path):
    (tmp_path / "a b.JSON").write_text(json.dumps({"commands": SCENE}), encoding="utf-16")
    (tmp_path / "binary").write_bytes(wire.request(*SCENE).SerializeToString())
    flags = ["--preload", f"one={tmp_path}/a b.JSON", "--preload", f"two={tmp_path}/binary"]
    with wire.Server(*flags) as server, server.session() as session:
        for world in "one", "two":
            results = session.run({"open": {"world": world, "read_only": True}}, {"get_bodies": {}})
            assert [body.label for body in results[1].bodies.bodies] == ["é"]


def test_a_signal_during_a_preload_is_a_clean_exit(tmp_path):
    os.mkfifo(tmp_path / "scene")
    flags = ["--listen", "unix:socket", "--http", "off", "--preload", "w=scene"]
    with subprocess.Popen([wire.COLLIDED, *flags], cwd=tmp_path) as process:
        writing = (tmp_path / "scene").open("w")  # waits for the server to start reading
        with writing:
            process.terminate()
            assert process.wait(10) == 0


def test_a_scene_that_cannot_be_preloaded_is_named_with_the_cause(refusal, tmp_path):
    path = tmp_path / "scene.json"
    status, line = refusal("--preload", f"w={path}")
    assert status == 1 and f"{path}: No such file" in line
    path.write_text(json.dumps({"commands": SCENE[1:]}))
    status, line = refusal("--preload", f"w={path}")
    assert status == 1 and str(path) in line and "put_bodies.bodies[0].shape" in line
