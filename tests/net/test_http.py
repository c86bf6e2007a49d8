"""HTTP, driven by curl where curl can, and by bare sockets where it would not misbehave."""

import concurrent.futures
import email.utils
import gzip
import json
import re
import subprocess
import time
from dataclasses import dataclass

import pytest
from support import load, wire
from support.load import BALL, DESCRIBE

FRIEND = "https://tools.example:8443"
BODIES = {"put_bodies": {"bodies": [{"id": 1, "shape": 1}, {"id": 2, "shape": 1}]}}


@dataclass
class Answer:
    status: int
    headers: dict
    body: bytes

    @property
    def json(self):
        assert self.headers["content-type"] == "application/json"
        return json.loads(self.body)

    @property
    def refusal(self):
        return self.status, self.json["error"]["code"].removeprefix("CODE_")


def read_answer(stream, has_body=True):
    status = int(stream.readline().split()[1])
    lines = iter(stream.readline, b"\r\n")
    pairs = (line.decode().split(":", 1) for line in lines)
    headers = {name.lower(): value.strip() for name, value in pairs}
    return Answer(status, headers, stream.read(int(headers.get("content-length", 0)) * has_body))


def curl(server, path, *flags, data=None):
    command = ["curl", "-sS", "-i", "--noproxy", "*", *flags, f"http://{server.http}{path}"]
    if data is not None:
        command += ["--data-binary", "@-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(data or b"")
        process.stdin.close()
        while (answer := read_answer(process.stdout)).status == 100:
            pass
    assert process.returncode == 0
    return answer


def text_of(*commands):
    return json.dumps({"commands": commands}).encode()


def post(server, path, *commands, flags=()):
    return curl(server, path, *flags, data=text_of(*commands))


def head_of(line, *headers):
    return "\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


@pytest.fixture(scope="module")
def server():
    flags = ["--max-request-bytes", "2MiB", "--allow-origin", FRIEND]
    with wire.Server(*flags, http=True) as running:
        yield running


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokens")
    (folder / "write").write_text("sesame\n")
    (folder / "read").write_text("peek\n")
    flags = ["--token-file", folder / "write", "--read-token-file", folder / "read"]
    with wire.Server(*flags, http=True) as running:
        yield running


@pytest.fixture
def link(server):
    """A stream to read from, which can also `send`."""
    with load.connect_http(server) as connection, connection.makefile("rb") as stream:
        stream.send = connection.sendall
        yield stream


def test_the_manuals_curl_line_returns_the_push_that_it_shows(server):
    page = (wire.ROOT / "docs/http.md").read_text()
    line = re.search(r"```sh\n(curl .*?)```", page, re.S)[1].replace("localhost:7421", server.http)
    printed = subprocess.check_output(line, shell=True, env={"PATH": "/usr/bin:/bin"})
    push = json.loads(printed)["results"][0]["pair"]["contact"]["push"]
    assert push == {"x": -5, "y": 0}
    assert '"push":{"x":-5,"y":0}' in page


def test_a_private_world_ends_with_its_request(server):
    described = post(server, "/v1/run", BALL, BODIES, DESCRIBE).json["results"][2]
    assert described["info"]["world"]["bodies"] == 2
    assert post(server, "/v1/run", DESCRIBE).json["results"][0]["info"]["world"]["bodies"] == 0


def test_a_failed_command_is_still_status_200(server):
    answer = post(server, "/v1/run", BODIES)
    assert (answer.status, answer.json["results"][0]["error"]["code"]) == (200, "CODE_NOT_FOUND")


def test_the_reply_has_the_requests_form(server):
    binary = ["-H", "Content-Type: Application/X-Protobuf; proto=collide.v1.Request"]
    for data, status in (wire.request(DESCRIBE).SerializeToString(), 200), (b"\xff", 400):
        answer = curl(server, "/v1/run", *binary, data=data)
        assert (answer.status, answer.headers["content-type"]) == (status, "application/x-protobuf")
        assert len(wire.schema().Response.FromString(answer.body).results) == (status == 200)
    assert curl(server, "/v1/run", data=b"{").refusal == (400, "INVALID")


def test_a_named_world_is_written_read_listed_and_drawn(server):
    path = "/v1/worlds/level.1"
    assert post(server, f"{path}?read_only=true", DESCRIBE).refusal == (404, "NOT_FOUND")
    assert post(server, path, BALL, BODIES, {"step": {"time": 1000}}).status == 200
    read = post(server, "/v1/worlds/level%2E1?read_only=true", DESCRIBE, {"clear": {}}).json
    assert read["results"][0]["info"]["world"]["bodies"] == 2
    assert read["results"][1]["error"]["code"] == "CODE_DENIED"
    assert "level.1" in [world["name"] for world in curl(server, "/v1/worlds").json["worlds"]]

    png = curl(server, f"{path}/picture.png?width=64&time=1e%2B3")
    assert (png.headers["content-type"], png.body[1:4]) == ("image/png", b"PNG")
    assert int.from_bytes(png.body[16:20], "big") == 64
    svg = curl(server, f"{path}/picture.svg")
    assert svg.headers["content-type"] == "image/svg+xml" and b"<svg" in svg.body
    assert curl(server, f"{path}/picture.png?time=5").refusal == (404, "OUT_OF_HISTORY")
    assert curl(server, "/v1/worlds/none/picture.svg").refusal == (404, "NOT_FOUND")


def test_posts_take_turns_but_not_with_a_session(server):
    def add(id):
        body = {"id": id, "parts": [{"circle": {"radius": 1}}]}
        commands = [{"put_bodies": {"bodies": [body]}}, *[DESCRIBE] * 200]
        results = post(server, "/v1/worlds/shared", *commands).json["results"]
        (count,) = {result["info"]["world"]["bodies"] for result in results[1:]}
        return count

    with concurrent.futures.ThreadPoolExecutor(8) as threads:
        assert sorted(threads.map(add, range(1, 17))) == list(range(1, 17))
    with server.session() as session:
        session.run({"open": {"world": "shared"}})
        assert post(server, "/v1/worlds/shared", DESCRIBE).refusal == (409, "CONFLICT")


@pytest.mark.parametrize(
    "method, path, status",
    [
        ("GET", "/v2/run", 404),
        ("GET", "/inspector/../../etc/passwd", 404),
        ("POST", "/v1/worlds/", 404),
        ("GET", "/v1/run", 405),
        ("POST", "/healthz", 405),
        ("OPTIONS", "/v1/run", 405),
        ("GET", "/v1/socket", 400),
        ("POST", "/v1/run?read_only=true", 400),
        ("POST", "/v1/worlds/a%20b", 400),
        ("POST", "/v1/worlds/a%00", 400),
        ("POST", "/v1/worlds/" + "a" * 300, 400),
        ("POST", "/v1/worlds/a?readonly=true", 400),
        ("POST", "/v1/worlds/a?read_only=yes", 400),
        ("POST", "/v1/worlds/a?read_only=true&read_only=false", 400),
        ("GET", "/v1/worlds/a/picture.png?width=-1", 400),
        ("GET", "/v1/worlds/a/picture.png?time=nan", 400),
    ],
)
def test_a_wrong_request_is_told_why_and_keeps_its_connection(link, method, path, status):
    body = b"{}" * (method == "POST")
    link.send(head_of(f"{method} {path}", f"Content-Length: {len(body)}") + body)
    answer = read_answer(link)
    assert answer.status == status and answer.json["error"]["message"]
    assert ("allow" in answer.headers) == (status == 405)
    link.send(head_of("GET /healthz"))
    assert read_answer(link).body == b"ok\n"


@pytest.mark.parametrize(
    "sent, status",
    [
        (b"\x16\x03\x01\x02\x00", 400),
        (head_of("GET /healthz", "X: " + "x" * 20_000), 413),
        (head_of("POST /v1/run", "Content-Length: 2097153"), 413),
        (head_of("POST /v1/run", "Content-Length: 18446744073709551615"), 400),
        (head_of("POST /v1/run", "Content-Length: 2", "Transfer-Encoding: chunked"), 400),
        (head_of("POST /v1/run", "Transfer-Encoding: chunked") + b"zz\r\n", 400),
        (head_of("POST /nowhere", "Content-Length: 9", "Expect: 100-continue"), 404),
        (b"GET /healthz HTTP/1.0\r\n\r\n", 200),
    ],
    ids=range(8),
)
def test_these_are_answered_and_then_closed(link, sent, status):
    link.send(sent + head_of("GET /healthz"))
    answer = read_answer(link)
    assert (answer.status, answer.headers["connection"]) == (status, "close")
    assert link.read() == b""


@pytest.mark.parametrize("flags", [[], ["-H", "Transfer-Encoding: chunked"], ["--http2"]])
def test_a_body_may_be_as_large_as_the_limit(server, flags):
    data = text_of(DESCRIBE).ljust(2 << 20)
    assert len(curl(server, "/v1/run", *flags, data=data).json["results"]) == 1
    assert curl(server, "/v1/run", *flags, data=data + b" ").refusal == (413, "LIMIT")


def test_a_client_that_expects_it_is_told_to_continue(link):
    link.send(head_of("POST /v1/run", "Content-Length: 2", "Expect: 100-continue"))
    assert read_answer(link).status == 100
    link.send(b"{}")
    assert read_answer(link).status == 200


@pytest.mark.parametrize("piece", [1, 1000])
def test_pipelined_requests_may_be_cut_anywhere(link, piece):
    sent = (
        head_of("POST /v1/run", "Empty:", "Transfer-Encoding: chunked")
        + b'4\r\n{"id\r\n4;x=y\r\n":1}\r\n0\r\nOrigin: in a trailer\r\n\r\n'
        + head_of("HEAD /healthz")
        + head_of("POST http://localhost/v1/run", "Content-Length: 8")
        + b'{"id":2}'
    )
    for start in range(0, len(sent), piece):
        link.send(sent[start : start + piece])
        time.sleep(0.0005)
    assert read_answer(link).json["id"] == 1
    assert read_answer(link, has_body=False).headers["content-length"] == "3"
    assert read_answer(link).json["id"] == 2


def test_a_page_of_another_origin_is_refused(server):
    for origin in (
        "https://evil.example",
        "null",
        f"http://{server.http}.evil.example",
        FRIEND + "0",
    ):
        answer = post(server, "/v1/worlds/taken", DESCRIBE, flags=["-H", f"Origin: {origin}"])
        assert answer.refusal == (403, "DENIED")
        assert "access-control-allow-origin" not in answer.headers
    assert "taken" not in curl(server, "/v1/worlds").body.decode()
    assert curl(server, "/v1/worlds", "-H", f"Origin: http://{server.http}").status == 200


def test_an_allowed_origin_may_read_the_answers(server):
    origin = ["-H", f"Origin: {FRIEND}"]
    asked = curl(server, "/v1/run", "-X", "OPTIONS", *origin)
    assert "Authorization" in asked.headers["access-control-allow-headers"]
    for answer in asked, post(server, "/v1/run", flags=origin):
        assert (answer.status, answer.headers["access-control-allow-origin"]) == (200, FRIEND)


@pytest.mark.parametrize("kind", ["application/protobuf", "application/x-protobuf"])
def test_a_binary_body_has_two_names_and_the_reply_has_the_same(server, kind):
    data = wire.request(DESCRIBE).SerializeToString()
    answer = curl(server, "/v1/run", "-H", f"Content-Type: {kind}; proto=Request", data=data)
    assert answer.headers["content-type"] == kind
    assert wire.schema().Response.FromString(answer.body).results[0].info.boot_id


def test_a_compressed_body_is_refused_for_what_it_is(server):
    data = gzip.compress(text_of(DESCRIBE))
    for header in "Content-Encoding: gzip", "Transfer-Encoding: gzip, chunked":
        answer = curl(server, "/v1/run", "-H", header, data=data)
        assert answer.refusal == (415, "UNSUPPORTED")
        assert re.search(f"{header.split(':')[0]}.*gzip", answer.json["error"]["message"])
    assert post(server, "/v1/run", flags=["-H", "Content-Encoding: identity"]).status == 200


def test_answers_and_refusals_carry_the_date(server):
    for path in "/healthz", "/missing":
        began = time.time()
        text = curl(server, path).headers["date"]
        date = email.utils.parsedate_to_datetime(text)
        assert email.utils.format_datetime(date, usegmt=True) == text
        assert began - 2 < date.timestamp() <= time.time()


def test_http_1_0_gets_no_100_continue(link):
    body = text_of(DESCRIBE)
    head = head_of("POST /v1/run", "Expect: 100-continue", f"Content-Length: {len(body)}")
    link.send(head.replace(b"HTTP/1.1", b"HTTP/1.0") + body)
    assert read_answer(link).status == 200


def test_with_no_token_the_host_must_be_loopback(server, guarded):
    def status(target, host):
        return curl(target, "/", "-H", f"Host: {host}").status

    for host in "localhost", "LOCALHOST:1", "127.0.0.2:80", "[::1]:7421", "a.game.Localhost:80":
        assert status(server, host) == 200
    for host in (
        "evil.example",
        "notlocalhost",
        "localhost.evil.example",
        "127.0.0.1.evil.example",
        "0.0.0.0",
    ):
        assert status(server, host) == 403
    assert status(guarded, "collide.example") == 200
    with wire.Server("--no-auth", http=True) as open_server:
        assert status(open_server, "collide.example") == 200


def test_data_needs_a_token_and_probes_and_the_page_do_not(guarded):
    def bearer(token):
        return ["-H", f"Authorization: bearer {token}"]

    assert (
        post(guarded, "/v1/worlds/w", {"step": {"time": 1}}, flags=bearer("sesame")).status == 200
    )
    for path in "/healthz", "/readyz", "/":
        assert curl(guarded, path).status == 200
    for path in "/metrics", "/v1/worlds", "/v1/worlds/w/picture.svg":
        for flags in [], bearer("sesam"), ["-H", "Authorization: sesame"]:
            answer = curl(guarded, path, *flags)
            assert answer.refusal == (401, "DENIED")
            assert answer.headers["www-authenticate"] == "Bearer"
        assert curl(guarded, path, *bearer("peek")).status == 200
    assert post(guarded, "/v1/run", DESCRIBE).status == 401
    for path, status in (
        ("/v1/run", 403),
        ("/v1/worlds/w", 403),
        ("/v1/worlds/w?read_only=true", 200),
    ):
        assert post(guarded, path, DESCRIBE, flags=bearer("peek")).status == status
    large = text_of(DESCRIBE).ljust(500_000)
    assert curl(guarded, "/v1/run", *bearer("sesame"), data=large).status == 200
    assert curl(guarded, "/v1/run", data=large).status == 401
    assert "sesam" not in guarded.log()


def test_a_token_is_good_for_one_request_only(guarded):
    with load.connect_http(guarded) as connection, connection.makefile("rb") as stream:
        shown = head_of("GET /v1/worlds", "Authorization: Bearer sesame")
        connection.sendall(shown + head_of("GET /v1/worlds"))
        assert [read_answer(stream).status for _ in range(2)] == [200, 401]


def test_the_inspector_and_all_that_it_names_are_served(server):
    page = curl(server, "/?world=any")
    assert page.headers["content-type"].startswith("text/html")
    assert "default-src 'self'" in page.headers["content-security-policy"]
    paths = re.findall(r'(?:src|href)="/?(inspector/[^"]+)"', page.body.decode())
    assert paths and all(curl(server, f"/{path}").status == 200 for path in paths)


def test_the_manual_lists_every_metric(tmp_path):
    with wire.Server("--record", tmp_path, http=True) as server:
        post(server, "/v1/run", DESCRIBE)
        served = set(re.findall(r"^# TYPE (\S+)", curl(server, "/metrics").body.decode(), re.M))
    manual = (wire.ROOT / "docs/http.md").read_text()
    assert served == set(re.findall(r"`((?:collide|process)_\w+)", manual))


def test_metrics_count_what_happens(server):
    names = 'collide_http_responses_total{status="200"}', "collide_connections_accepted_total"
    for name in names:
        assert load.metric(server, "collide_queue_wait_seconds_count") > 0
        assert load.metric(server, name) + 1 == load.metric(server, name)
