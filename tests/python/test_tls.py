"""wss:// through a relay that ends TLS, as a balancer does."""

import contextlib
import select
import socket
import socketserver
import ssl
import subprocess
import threading

import collide
import pytest
from support import wire


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        tls, upstream = self.server.tls, self.server.upstream
        with (
            contextlib.suppress(OSError),
            tls.wrap_socket(self.request, server_side=True) as outside,
            socket.create_connection(upstream) as inside,
        ):
            while True:
                [source, *_], _, _ = select.select([outside, inside], [], [])
                if not (data := source.recv(1 << 16)):
                    return
                self.server.seen += data
                (inside if source is outside else outside).sendall(data)


@pytest.fixture
def relay(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([*request.split(), *names, "-out", certificate, "-keyout", key], check=True)
    with (
        wire.Server(http=True) as server,
        socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as front,
    ):
        front.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        front.tls.load_cert_chain(certificate, key)
        front.upstream, front.seen, front.ca_file = server.http.split(":"), b"", certificate
        threading.Thread(target=front.serve_forever, args=[0.01]).start()
        yield front
        front.shutdown()


def test_a_world_is_reached_by_its_name_and_only_with_a_trusted_certificate(relay):
    address = f"wss://localhost:{relay.server_address[1]}"
    with pytest.raises(collide.Unavailable, match="certificate"):
        collide.World(address, "match")
    with collide.World(address, "match", ca_file=relay.ca_file) as world:
        body = world.add(collide.Circle(1))
        assert world.overlap((0, 0))[0].b == body.id
    assert relay.seen.startswith(b"GET /v1/worlds/match/socket ")
