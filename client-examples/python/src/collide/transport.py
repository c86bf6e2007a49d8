"""Carries a message each way to a server or the local engine. A lost connection is an OSError."""

import contextlib
import os
import socket
from collections.abc import Iterator
from typing import Any, Protocol
from urllib.parse import quote, urlsplit

from collide.local import Local
from collide.packing import varint

DEFAULT_ADDRESS = "127.0.0.1:7420"
_MAX_PREFIX_BYTES = 5
_READ_BYTES = 1 << 16


class Transport(Protocol):
    def exchange(self, request: bytes, timeout: float) -> bytes: ...

    def close(self) -> None: ...


class Stream:
    """Each message has its length in front, as a varint."""

    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected

    def exchange(self, request: bytes, timeout: float) -> bytes:
        if timeout != self._socket.gettimeout():
            self._socket.settimeout(timeout)
        self._socket.sendall(varint(len(request)) + request)
        data = bytearray()  # no other reply is due, so all that comes is of this one
        size = 0
        for index in range(_MAX_PREFIX_BYTES):
            self._fill(data, index + 1)
            size |= (data[index] & 0x7F) << 7 * index
            if data[index] < 0x80:
                self._fill(data, index + 1 + size)
                return bytes(data[index + 1 : index + 1 + size])
        raise ConnectionError("it does not speak collide's protocol")

    def _fill(self, data: bytearray, size: int) -> None:
        while len(data) < size:
            if not (more := self._socket.recv(_READ_BYTES)):
                raise ConnectionError("the server closed the connection")
            data += more

    def close(self) -> None:
        self._socket.close()


class WebSocket:
    def __init__(self, url: str, timeout: float, ca_file: str | os.PathLike[str] | None) -> None:
        try:
            import websocket
        except ImportError as error:
            raise ImportError(f"{url} needs the package websocket-client") from error
        self._failure = websocket.WebSocketException
        tls = {"ca_certs": os.fspath(ca_file)} if ca_file else None
        with self._failing_as_os_error():
            # An Origin header would make the server take this for a web page.
            self._socket: Any = websocket.create_connection(
                url, timeout=timeout, sslopt=tls, suppress_origin=True
            )

    @contextlib.contextmanager
    def _failing_as_os_error(self) -> Iterator[None]:
        try:
            yield
        except self._failure as error:
            raise ConnectionError(str(error)) from error

    def exchange(self, request: bytes, timeout: float) -> bytes:
        with self._failing_as_os_error():
            self._socket.settimeout(timeout)
            self._socket.send_binary(request)
            reply = self._socket.recv()
        if not isinstance(reply, bytes):
            raise ConnectionError("the server closed the connection")
        return reply

    def close(self) -> None:
        self._socket.shutdown()


def _connect_unix(path: str, timeout: float) -> socket.socket:
    connected = socket.socket(socket.AF_UNIX)
    try:
        connected.settimeout(timeout)
        connected.connect(path)
    except BaseException:
        connected.close()
        raise
    return connected


def _connect_tcp(address: str, timeout: float) -> socket.socket:
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 0xFFFF:
        forms = "HOST:PORT, unix:PATH, ws://..., wss://... or local:"
        raise ValueError(f"an address is {forms}, not {address!r}")
    connected = socket.create_connection((host.strip("[]"), int(port)), timeout)
    connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connected


def connect(
    address: str, world: str, timeout: float, ca_file: str | os.PathLike[str] | None
) -> Transport:
    if address == "local:":
        return Local()
    if address.startswith("unix:"):
        return Stream(_connect_unix(address.removeprefix("unix:"), timeout))
    if not address.startswith(("ws://", "wss://")):
        return Stream(_connect_tcp(address, timeout))
    # A balancer finds the world's server by the name in the path.
    url = urlsplit(address)
    route = f"/v1/worlds/{quote(world, safe='')}/socket" if world else "/v1/socket"
    return WebSocket(url._replace(path=url.path.rstrip("/") + route).geturl(), timeout, ca_file)
