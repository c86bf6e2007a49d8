"""Matches played through the balancer, while its members fail and come back."""

import signal
import ssl
import subprocess
import sys
import time
import urllib.error
import urllib.request

import pytest
from balancer import TOKEN, Pool
from support import tokens, wire

sys.path.insert(0, str(wire.BUILD / "python"))

import collide  # noqa: E402

# Enough for each member to get some.
MATCHES = 32


@pytest.fixture
def pool(tmp_path):
    with Pool(tmp_path) as running:
        running.start()
        yield running


class Match:
    """A ball that its writer moves 1 to the right in each tick."""

    def __init__(self, pool, name, signer=TOKEN):
        self.name = name
        self.arguments = (pool.address, name)
        token = tokens.for_world(signer, name)
        self.options = {"token": token, "ca_file": str(pool.certificate), "patience": 30}
        self.world = pool.enter_context(collide.World(*self.arguments, **self.options))
        self.ball = self.world.add(collide.Circle(1))
        self.tick()
        self.reader = pool.enter_context(self.new_reader())

    def new_reader(self):
        return collide.Reader(*self.arguments, **self.options)

    def tick(self):
        self.ball.position += (1, 0)
        self.world.step()

    def resume(self):
        with pytest.raises(collide.HistoryLost):
            self.tick()
        self.tick()
        with pytest.raises(collide.HistoryLost):
            self.reader.get_bodies()

    def check(self):
        """Plays a tick, which both an old reader and a new one must see."""
        self.tick()
        with self.new_reader() as newcomer:
            for reader in (self.reader, newcomer):
                assert [body.position for body in reader.get_bodies()] == [self.ball.position]


def worlds_on(member):
    with member.session() as session:
        _, result = session.run({"open": {"token": TOKEN}}, {"list_worlds": {}})
    return {world.name for world in result.worlds.worlds}


def start_matches(pool, prefix):
    matches = [Match(pool, f"{prefix}-{number}") for number in range(MATCHES)]
    names = {match.name for match in matches}
    shares = [worlds_on(member) & names for member in pool.members]
    assert all(shares) and sum(map(len, shares)) == MATCHES
    return matches


def check_all(matches):
    for match in matches:
        match.check()


def resume(matches, names):
    for match in matches:
        if match.name in names:
            match.resume()


def test_a_killed_member_s_matches_resume_and_stay_whole_when_it_returns(pool):
    matches = start_matches(pool, "match")
    check_all(matches)

    victim = pool.members[0]
    lost = worlds_on(victim)
    victim.kill()
    resume(matches, lost)  # at once: the balancer has not noticed yet
    check_all(matches)  # which raises for any other match that lost its connection

    victim.start()
    pool.wait_for_members(3)
    check_all(matches)
    assert worlds_on(victim) == set()
    start_matches(pool, "later")


def test_nobody_reads_the_stale_worlds_of_a_member_that_hung(pool):
    matches = start_matches(pool, "match")
    victim = pool.members[0]
    lost = worlds_on(victim)
    victim.process.send_signal(signal.SIGSTOP)
    try:
        pool.wait_for_members(2)
        resume(matches, lost)
    finally:
        victim.process.send_signal(signal.SIGCONT)
    pool.wait_for_members(3)
    assert worlds_on(victim) == lost
    check_all(matches)


def test_http_and_the_node_library_reach_the_same_world(pool):
    match = Match(pool, "shared")
    script = """
        import { readFileSync } from "node:fs";
        import { connect } from "collide-client";
        const [address, file, token] = process.argv.slice(1);
        const ca = readFileSync(file);
        const world = await connect(address, { name: "shared", readOnly: true, ca, token });
        console.log((await world.raycast([-10, 0], [10, 0]))[0].fraction);
        await world.close();
    """
    node = ["node", "--input-type=module", "-e", script, pool.address, pool.certificate, TOKEN]
    assert float(subprocess.check_output(node, cwd=wire.ROOT / "client-examples/node")) == 0.5

    def get(path):
        url = f"https://localhost:{pool.port}{path}"
        request = urllib.request.Request(url, headers={"Authorization": f"Bearer {TOKEN}"})
        trust = ssl.create_default_context(cafile=pool.certificate)
        with urllib.request.urlopen(request, context=trust) as reply:
            return reply.read()

    for _ in pool.members:
        assert get(f"/v1/worlds/{match.name}/picture.png").startswith(b"\x89PNG")
    with pytest.raises(urllib.error.HTTPError, match="404"):
        get("/metrics")


def test_tokens_keep_matches_apart_and_are_changed_under_them(pool):
    def set_tokens(*lines):
        pool.token_file.write_text("\n".join(lines))
        assert all("tokens reloaded" in tokens.reload(member) for member in pool.members)

    old = Match(pool, "old")
    set_tokens(TOKEN, "the-next-token")
    new = [Match(pool, f"new-{number}", "the-next-token") for number in range(8)]
    check_all([old, *new])
    for match in new:
        with pytest.raises(collide.Denied), collide.Reader(*match.arguments, **old.options) as spy:
            spy.get_bodies()

    set_tokens("the-next-token")
    with pytest.raises(collide.Denied):
        old.tick()
    check_all(new)


def test_a_private_world_needs_no_name(pool):
    with collide.World(pool.address, token=TOKEN, ca_file=str(pool.certificate)) as world:
        body = world.add(collide.Circle(1))
        assert world.overlap((0, 0))[0].b == body.id


def test_a_match_goes_on_in_a_member_that_is_full(tmp_path):
    with Pool(tmp_path) as pool:
        pool.start("--max-connections", 6)
        match = Match(pool, "match")
        for member in pool.members:
            while True:
                session = pool.enter_context(member.session())
                if session.call({"open": {"token": TOKEN}}).HasField("error"):
                    break
        # Long enough for three failed checks to have marked a member down.
        for _ in range(30):
            match.tick()
            time.sleep(0.1)
        assert [body.position for body in match.reader.get_bodies()] == [match.ball.position]
