"""Starts real servers and talks to them through Google's protobuf runtime."""

import functools
import importlib.util
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from google.protobuf import json_format

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("COLLIDE_BUILD", ROOT / "build"))
COLLIDED = BUILD / "bin" / "collided"
COLLIDE = BUILD / "bin" / "collide"


@functools.cache
def schema():
    # Loading it a second time would replace the classes that the Python library relies on.
    if loaded := sys.modules.get("collide.v1.collide_pb2"):
        return loaded
    with tempfile.TemporaryDirectory() as out:
        proto = ["-I", ROOT / "proto", "collide/v1/collide.proto"]
        subprocess.run(["protoc", f"--python_out={out}", *proto], check=True)
        path = f"{out}/collide/v1/collide_pb2.py"
        spec = importlib.util.spec_from_file_location("collide_pb2", path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module


def varint(number):
    out = bytearray()
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    return bytes([*out, number])


def request(*commands):
    """A Request from commands in the JSON mapping."""
    return json_format.ParseDict({"commands": list(commands)}, schema().Request())


def frame(data):
    return varint(len(data)) + data


def loopback_host():
    """Its name, unless the system has no /etc/hosts to give it one."""
    try:
        socket.gethostbyname("localhost")
    except OSError:
        return "127.0.0.1"
    return "localhost"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Session:
    """A connection to a Unix socket's path, or to (host, port)."""

    def __init__(self, address, timeout=60):
        self.socket = socket.socket(socket.AF_INET if type(address) is tuple else socket.AF_UNIX)
        self.socket.settimeout(timeout)
        try:
            self.socket.connect(address)
        except OSError:
            self.socket.close()
            raise
        self.stream = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.stream.close()
        self.socket.close()

    def send(self, *commands):
        self.socket.sendall(frame(request(*commands).SerializeToString()))

    def receive_bytes(self):
        size = shift = 0
        while (byte := self._read(1)[0]) > 127:
            size |= (byte & 127) << shift
            shift += 7
        return self._read(size | byte << shift)

    def receive(self):
        return schema().Response.FromString(self.receive_bytes())

    def call(self, *commands):
        """The Response, whatever it says."""
        self.send(*commands)
        return self.receive()

    def run(self, *commands):
        """The results of commands that must all succeed."""
        response = self.call(*commands)
        assert not response.HasField("error"), response.error
        for result in response.results:
            assert not result.HasField("error"), result.error
        return response.results

    def _read(self, size):
        data = self.stream.read(size)
        if len(data) < size:
            raise ConnectionError("the server closed the connection")
        return data


class Server:
    """collided on a private Unix socket, and with `http` on that address or a free port."""

    def __init__(self, *flags, http=False, **popen):
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        self._popen = popen
        self.path = f"{self._folder.name}/socket"
        self.address = f"unix:{self.path}"
        self.http = f"127.0.0.1:{free_port()}" if http is True else http or "off"
        self.command = [COLLIDED, "--listen", self.address, "--http", self.http, *map(str, flags)]
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        running = self.process.poll() is None
        self.process.terminate()
        try:
            status = self.process.wait(20)
            # A sanitizer's report, or a crash that no test noticed, shows in the status.
            assert failure or status == 0 or (not running and status == -9), self.log()[-4000:]
        finally:
            self.kill()
            self._folder.cleanup()

    def start(self):
        with self._log.open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, **self._popen)
        deadline = time.monotonic() + 30
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                self.session().close()
                return
            except OSError:
                time.sleep(0.01)
        self.kill()
        raise RuntimeError(f"the server did not start: {self.log()}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def session(self):
        return Session(self.path)

    def log(self):
        return self._log.read_text(errors="replace")
