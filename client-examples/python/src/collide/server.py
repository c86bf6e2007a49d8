"""A server of one's own, for a single-player game, a tool or a test."""

import contextlib
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator

from collide.errors import Unavailable

_START_SECONDS = 30


def _is_listening(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(path) == 0


@contextlib.contextmanager
def private_server(*flags: str, program: str | os.PathLike[str] = "collided") -> Iterator[str]:
    """Runs collided on a private Unix socket for a `with` block, and gives its address."""
    with tempfile.TemporaryDirectory(prefix="collide-") as folder:
        path = os.path.join(folder, "socket")
        quiet = ["--http", "off", "--log-level", "error"]
        try:
            process = subprocess.Popen([program, "--listen", f"unix:{path}", *quiet, *flags])
        except OSError as error:
            raise Unavailable(f"cannot start {os.fspath(program)}: {error.strerror}") from error
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _is_listening(path):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise Unavailable(f"{os.fspath(program)} did not start")
                time.sleep(0.005)
            yield f"unix:{path}"
        finally:
            process.terminate()
            process.wait()
