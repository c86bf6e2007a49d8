"""Real servers behind a real HAProxy with the configuration that we ship, all on loopback."""

import os
import socket
import socketserver
import struct
import subprocess
import threading
import time
import urllib.request
from contextlib import ExitStack

from support import wire

CONFIG = wire.ROOT / "docker/kubernetes/pool/haproxy.cfg"
HOSTS = ["127.0.0.2", "127.0.0.3", "127.0.0.4"]
TOKEN = "a-token-for-the-pool"


class NameServer(socketserver.BaseRequestHandler):
    """Answers every question for an IPv4 address with HOSTS, as a headless Service would."""

    def handle(self):
        query, channel = self.request
        question = query[12 : query.index(0, 12) + 5]
        hosts = HOSTS if question.endswith(struct.pack("!HH", 1, 1)) else []
        reply = query[:2] + struct.pack("!5H", 0x8180, 1, len(hosts), 0, 0) + question
        for host in hosts:
            reply += struct.pack("!HHHIH", 0xC00C, 1, 1, 30, 4) + socket.inet_aton(host)
        channel.sendto(reply, self.client_address)


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


class Pool(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.certificate = folder / "tls.crt"
        self.token_file = folder / "token"
        self.port = wire.free_port()
        self.address = f"wss://localhost:{self.port}"
        self._folder = folder
        self._status = f"127.0.0.1:{wire.free_port()}"

    def start(self, *flags):
        port = wire.free_port()
        self.token_file.write_text(TOKEN)
        flags = "--token-file", self.token_file, *flags
        self.members = [
            self.enter_context(wire.Server(*flags, http=f"{host}:{port}")) for host in HOSTS
        ]
        self._make_certificate()
        settings = {
            "COLLIDE_POOL_MEMBERS": f"members.test:{port}",
            "COLLIDE_POOL_CERTIFICATE": str(self.certificate),
            "COLLIDE_POOL_LISTEN": f"127.0.0.1:{self.port}",
            "COLLIDE_POOL_STATUS": self._status,
            "COLLIDE_POOL_DNS": f"127.0.0.1:{self._start_name_server()}",
        }
        balancer = subprocess.Popen(["haproxy", "-db", "-f", CONFIG], env=os.environ | settings)
        self.enter_context(balancer)
        self.callback(balancer.terminate)
        self.wait_for_members(len(HOSTS))

    def wait_for_members(self, count):
        """Returns once the balancer holds exactly that many members to be healthy."""
        lines = [
            f'haproxy_backend_active_servers{{proxy="{backend}"}} {count}\n'
            for backend in ("named_worlds", "private_worlds")
        ]
        wait_until(lambda: all(line in self._metrics() for line in lines))

    def _metrics(self):
        try:
            with urllib.request.urlopen(f"http://{self._status}/metrics?scope=backend") as reply:
                return reply.read().decode()
        except OSError:
            return ""

    def _make_certificate(self):
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        command += " -subj /CN=localhost -addext subjectAltName=DNS:localhost"
        command += " -keyout tls.key -out tls.crt"
        subprocess.run(command.split(), cwd=self._folder, check=True, capture_output=True)

    def _start_name_server(self):
        server = self.enter_context(socketserver.UDPServer(("127.0.0.1", 0), NameServer))
        threading.Thread(target=server.serve_forever).start()
        self.callback(server.shutdown)
        return server.server_address[1]
