"""Stands between one client and its server, and breaks the connection where a case says."""

import contextlib
import socket
import threading
from dataclasses import dataclass

from support import wire

pb = wire.schema()


@dataclass
class Cut:
    """Strikes the next request that has a command of the kind `at`, after `skip` such requests."""

    when: str
    at: str
    skip: int = 0
    half_open: bool = False  # the server is not told


def read_message(stream):
    size = shift = 0
    while byte := stream.read(1):
        size |= (byte[0] & 127) << shift
        shift += 7
        if byte[0] < 128:
            data = stream.read(size)
            if len(data) == size:
                return data
    raise ConnectionError


def kinds_of(commands):
    return [command.WhichOneof("command") for command in commands]


class Proxy:
    def __init__(self, server_path):
        self.cuts = []
        self.refused = None  # a kind of command that meets a LIMIT
        self.down = False
        self.connections = self.requests = self.bytes = 0
        self.sent = []  # the commands that came from the client
        self._server_path = server_path
        self._links = []  # each connection's thread and its two sockets
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def sever(self):
        """Ends every connection."""
        while self._links:
            thread, *ends = self._links.pop()
            for each in ends:
                with contextlib.suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)
            thread.join()
            for each in ends:
                each.close()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        self._listener.close()
        self.sever()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                server = socket.socket(socket.AF_UNIX)
                self.connections += 1
                thread = threading.Thread(target=self._serve, args=(client, server), daemon=True)
                thread.start()
                self._links.append((thread, client, server))

    def _serve(self, client, server):
        cut = None
        with (
            contextlib.suppress(OSError),
            client.makefile("rb") as requests,
            server.makefile("rb") as replies,
        ):
            if not self.down:
                server.connect(self._server_path)
            while not self.down and not cut:
                cut = self._relay(read_message(requests), client, server, replies)
            if cut and cut.when == "silence":
                requests.read()
        for each in [client] if cut and cut.half_open else [server, client]:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def _relay(self, data, client, server, replies):
        """Passes on one request and its reply. Returns the cut that struck them, if one did."""
        request = pb.Request.FromString(data)
        kinds = kinds_of(request.commands)
        self.requests += 1
        self.bytes += len(data)
        self.sent += pb.Request.FromString(data).commands
        cut = self._cut_for(kinds)
        when = cut and cut.when
        if when == "before":
            return cut
        if when == "within":
            server.sendall(wire.frame(data)[: len(data) // 2 + 1])
            return cut
        passed = len(kinds)
        if when == "midway":
            passed = kinds.index(cut.at) + 1
        elif self.refused in kinds:
            passed = kinds.index(self.refused)
        if passed < len(kinds):
            del request.commands[passed:]
            data = request.SerializeToString()
        server.sendall(wire.frame(data))
        reply = read_message(replies)
        self.bytes += len(reply)
        if when == "reply":
            client.sendall(wire.frame(reply)[: len(reply) // 2 + 1])
        elif not cut:
            client.sendall(wire.frame(reply + self._refusal(len(kinds) - passed)))
        return cut

    def _cut_for(self, kinds):
        if not self.cuts or self.cuts[0].at not in kinds:
            return None
        self.cuts[0].skip -= 1
        return self.cuts.pop(0) if self.cuts[0].skip < 0 else None

    def _refusal(self, count):
        """More results, for the commands that were held back."""
        limit = {"code": "CODE_LIMIT", "message": "past --max-world-bytes", "field": self.refused}
        skipped = {"code": "CODE_SKIPPED", "message": "an earlier change failed"}
        errors = [limit, *[skipped] * count][:count]
        return pb.Response(results=[{"error": error} for error in errors]).SerializeToString()
