"""What takes long, or needs Prometheus."""

import subprocess
import sys

from support import load, wire
from support.load import CODE, DESCRIBE


def test_promtool_accepts_the_metrics():
    with wire.Server(http=True) as server, server.session() as session:
        session.call({"open": {"world": "secret"}}, {"check_shot": {"end": {"x": 1}}}, DESCRIBE, {})
        load.get(server, "/secret")
        page = load.get(server, "/metrics")[1]
    assert "secret" not in page
    subprocess.run(["promtool", "check", "metrics"], input=page.encode(), check=True)


def test_neither_endless_work_nor_a_deaf_client_outlasts_the_signal():
    with (
        wire.Server("--max-request-seconds", 600, "--max-stall-seconds", 600, http=True) as server,
        server.session() as busy,
        server.session() as deaf,
    ):
        deaf.socket.sendall(load.pile(2000) + load.framed({"get_bodies": {}}) * 1000)
        load.start_endless_work(busy)
        load.wait_until(lambda: load.is_busy(server))
        server.process.terminate()
        assert server.process.wait(10) == 0
        assert busy.receive().results[0].error.code == CODE.CODE_UNAVAILABLE


def test_memory_is_flat_under_churn():
    soak = [sys.executable, "-B", "-m", "net.soak", "--seconds", "20"]
    subprocess.run(soak, cwd=wire.ROOT / "tests", check=True)
