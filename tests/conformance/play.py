"""Plays one case. Each kind of step in README.md is a method `do_KIND`."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from google.protobuf import json_format
from proxy import Cut, Proxy, kinds_of
from support import expect, tokens, wire
from twin import UNANSWERED, Twin, plain

pb = wire.schema()

# All that a library must have brought back.
AUDIT = [
    {"get_bodies": {}},
    {"get_shapes": {}},
    {"find_contacts": {"options": {"within": 2, "pairs_only": True, "packed": True}}},
    {"describe": {}},
]
# One for each cut that a case may chain, and one for a library that reports a reset as a failure.
RECOVERY_CALLS = 4
# Of a token that is to expire just after it has been shown. A slow machine needs the later ones.
BRIEF_SECONDS = (1, 3, 10, 60)


@dataclass
class Client:
    name: str
    proxy: Proxy
    twin: Twin | None = None
    resets: int = 0
    updates: tuple = (None, None)  # the last one that it applied, and its twin's


def failure_of(response):
    errors = [each.error for each in (response, *response.results) if each.HasField("error")]
    return errors[0] if errors else None


def code_of(error):
    return pb.Code.Name(error.code).removeprefix("CODE_")


def check_gives(step, results):
    if "gives" in step:
        expect.check_message({"results": step["gives"]}, pb.Response(results=results), "")


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds((whole or {}).get(name), each) for name, each in part.items())
    return whole == part


def check_passed_on(commands, sent):
    """An option that is lost on the way need not alter the answer, so the wire is read too."""
    sent = [plain(json_format.MessageToDict(command)) for command in sent]
    for command, kind in zip(commands, kinds_of(commands), strict=True):
        given = plain(json_format.MessageToDict(command))
        found = kind in UNANSWERED or any(holds(each, given) for each in sent)
        assert found, f"it was given {given}, but sent {sent}"


def check_outcome(step, response):
    """True if the call failed, as it had to or was allowed to."""
    error = failure_of(response)
    if "fails" not in step and not (error and "may_fail" in step):
        assert not response.HasField("error"), f"it failed: {response.error}"
        return False
    code = step.get("fails") or step["may_fail"]
    assert error, f"it had to fail with {code}, but gave {response}"
    assert code_of(error) == code, f"it had to fail with {code}, not {error}"
    assert error.index == step.get("id", error.index), f"the error names another id: {error}"
    assert re.search(step.get("says", ""), error.message), f"it says something else: {error}"
    return True


class Play:
    def __init__(self, adapter, server, reference, local):
        self.adapter = adapter
        self.server = server
        self.reference = reference
        self.local = local
        self.clients = {}
        self.rival = None
        self.levels = []
        self.first_tokens = None

    def play(self, steps):
        for number, step in enumerate(steps):
            try:
                self.take(step)
            except AssertionError as error:
                raise AssertionError(f"step {number}, {json.dumps(step)[:200]}\n{error}") from error
        for client in list(self.clients.values()):
            assert not client.proxy.cuts, f"no request met {client.proxy.cuts[0]}"
            self.do_close(client, {})

    def end(self):
        for client in self.clients.values():
            self.forget(client)
        if self.rival:
            self.rival.close()
        if self.first_tokens:
            self.do_tokens(None, {"tokens": self.first_tokens})

    def forget(self, client):
        client.proxy.close()
        if client.twin:
            client.twin.close()

    def take(self, step):
        name = step.get("as", "game")
        if name not in self.clients:
            self.clients[name] = Client(name, Proxy(self.server.path))
        client = self.clients[name]
        proxy = client.proxy
        proxy.connections = proxy.requests = proxy.bytes = 0
        proxy.sent = []
        getattr(self, f"do_{next(iter(step))}")(client, step)
        assert client.resets == step.get("resets", client.resets), f"{client.resets} resets"
        sent = kinds_of(proxy.sent)
        for measure, most in step.get("at_most", {}).items():
            used = getattr(proxy, measure)
            assert used <= most, f"it took {used} {measure}, in {sent[:20]}"
        assert not {*step.get("never_sends", [])} & {*sent}, f"it sent {sent[:20]}"
        if step.get("passed_on") and not self.local:
            check_passed_on(wire.request(*step["run"]).commands, proxy.sent)

    def ask(self, client, verb, *words):
        resets, response = self.adapter.ask(verb, client.name, *words)
        if resets > client.resets and client.twin:
            client.twin.lose_history()
        client.resets = resets
        return response

    # What the game does.

    def do_open(self, client, step):
        options = step["open"]
        if "signed" in step:
            response = self.open_signed(client, options, **step["signed"])
        else:
            response = self.open(client, options)
        if not check_outcome(step, response):
            opening = {
                key: options[key] for key in ("world", "copy_of", "read_only") & options.keys()
            }
            client.twin = Twin(self.reference, opening)

    def open(self, client, options):
        words = [f"{key}={1 if value is True else value}" for key, value in options.items()]
        address = "local:" if self.local else client.proxy.address
        return self.ask(client, "open", f"address={address}", *words)

    def open_signed(self, client, options, world=None, access="write", expired=False):
        secret = self.token_file().read_text().split()[0]
        for seconds in BRIEF_SECONDS if expired else [3600]:
            token = tokens.for_world(secret, world or options["world"], access, seconds)
            response = self.open(client, options | {"token": token})
            if not failure_of(response):
                break
        if expired and not failure_of(response):
            tokens.wait_for_expiry(token)
        return response

    def do_token(self, client, step):
        token = secret = step["token"]
        for seconds in BRIEF_SECONDS if "expired" in step else [3600]:
            if "for" in step:
                token = tokens.for_world(secret, step["for"], step.get("access", "write"), seconds)
            check_outcome(step, self.ask(client, "token", token))
            if "expired" in step and not failure_of(self.describe(client)):
                return tokens.wait_for_expiry(token)

    def describe(self, client):
        return self.ask(client, "run", self.adapter.write(wire.request({"describe": {}})))

    def do_close(self, client, _):
        if client.twin:
            self.adapter.ask("close", client.name)
        self.forget(self.clients.pop(client.name))

    def do_run(self, client, step):
        request = wire.request(*step["run"])
        response = self.ask(client, "run", self.adapter.write(request))
        if not check_outcome(step, response):
            check_gives(step, response.results)
            if step.get("compare", True):
                client.twin.check(request.commands, response.results)
        elif "kept" in step:
            client.twin.run(wire.request(*step["kept"]).commands)
        elif code_of(failure_of(response)) == "UNAVAILABLE":
            client.twin.change(request.commands)
            client.twin.same_frames = False

    def do_queue(self, client, step):
        request = wire.request(*step["queue"])
        check_outcome(step, self.ask(client, "queue", self.adapter.write(request)))
        client.twin.change(request.commands)

    def do_pose(self, client, step):
        response = self.ask(client, "pose", str(step["pose"]))
        check_outcome(step, response)
        bodies = [] if step["is"] is None else [{"id": step["pose"], "pose": step["is"]}]
        check_gives({"gives": [{"bodies": {"bodies": bodies}}]}, response.results)

    def do_load(self, client, step):
        scene = wire.request(*step["load"])
        text = json.dumps(json_format.MessageToDict(scene), ensure_ascii=False)
        encoding = step["encoding"]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "scene")
            path.write_bytes(
                scene.SerializeToString() if encoding == "binary" else text.encode(encoding)
            )
            if not check_outcome(step, self.ask(client, "load", str(path))):
                client.twin.run(scene.commands)

    def do_follow(self, client, step):
        source = self.clients[step["follow"]]
        shares = [
            pb.Command(share={"after": None if step.get("whole") else last and last.savepoint})
            for last in client.updates
        ]
        [shared] = self.ask(
            source, "run", self.adapter.write(pb.Request(commands=shares[:1]))
        ).results
        [twins] = source.twin.check(shares[1:], [shared])
        client.updates = (shared.update, twins.update)
        if step.get("lost"):
            return
        if not check_outcome(step, self.ask(client, "apply", shared.update.scene.hex())):
            client.twin.run(pb.Request.FromString(twins.update.scene).commands)

    def do_recover(self, client, step):
        for _ in range(RECOVERY_CALLS):
            response = self.describe(client)
            if not (error := failure_of(response)) or code_of(error) != "UNAVAILABLE":
                assert check_outcome(step, response) or not error, f"it failed: {error}"
                return
        raise AssertionError(f"it did not come back: {error}")

    def do_audit(self, client, _):
        self.do_run(client, {"run": AUDIT})

    # What happens to it.

    def do_cut(self, client, step):
        client.proxy.cuts.append(
            Cut(step["cut"], step["at"], step.get("skip", 0), "half_open" in step)
        )

    def do_refuse(self, client, step):
        client.proxy.refused = step["refuse"]

    def do_link(self, client, step):
        client.proxy.down = step["link"] == "down"
        if step["link"] != "up":
            client.proxy.sever()

    def do_restart(self, *_):
        self.server.kill()
        for client in self.clients.values():
            client.proxy.sever()
        self.server.start()
        for level in self.levels:
            self.make_level(self.server, level)

    def token_file(self):
        return Path(self.server.command[self.server.command.index("--token-file") + 1])

    def do_tokens(self, _, step):
        self.first_tokens = self.first_tokens or self.token_file().read_text().split()
        self.token_file().write_text("\n".join(step["tokens"]))
        assert "tokens reloaded" in tokens.reload(self.server)

    def do_level(self, _, step):
        opening = {"world": step["level"]}
        if "--token-file" in self.server.command:
            opening["token"] = self.token_file().read_text().split()[0]
        level = wire.request({"open": opening}, *step["holds"], {"step": {}})
        self.levels.append(level)
        for server in (self.server, self.reference):
            self.make_level(server, level)

    def make_level(self, server, level):
        with server.session() as session:
            session.socket.sendall(wire.frame(level.SerializeToString()))
            assert not failure_of(session.receive()), "the case's level is wrong"

    def do_rival(self, _, step):
        self.rival = self.rival or self.server.session()
        check_gives(step, self.rival.run(*step["rival"]))
