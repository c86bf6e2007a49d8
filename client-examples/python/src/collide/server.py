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
_HINT = (
    "The server is not part of this package: build it with `./run build` in collide's checkout, and"
    ' put build/bin on PATH or give `program`. World("local:") needs no server.'
)


def _is_listening(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(path) == 0


@contextlib.contextmanager
def private_server(*flags: str, program: str | os.PathLike[str] = "collided") -> Iterator[str]:
    """Runs collided on a private Unix socket for a `with` block, and gives its address.

    Only `flags` configure it: the environment's COLLIDE_ variables are meant for another server."""
    inherited = {key: text for key, text in os.environ.items() if not key.startswith("COLLIDE_")}
    with tempfile.TemporaryDirectory(prefix="collide-") as folder:
        path = os.path.join(folder, "socket")
        quiet = ["--http", "off", "--log-level", "error"]
        try:
            command = [program, "--listen", f"unix:{path}", *quiet, *flags]
            process = subprocess.Popen(command, env=inherited)
        except OSError as error:
            cause = f"cannot start {os.fspath(program)}: {error.strerror}"
            raise Unavailable(f"{cause}. {_HINT}") from error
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
