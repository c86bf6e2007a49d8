"""Matches that play through everything at once, each checked against its game at every tick.

The server is out of connections and of memory. One match has 200 bots, one has outgrown
--max-world-bytes, and one spawns 500 turned sprites on a spot. Their connections are cut, with
others waiting to take the places, and their token is changed. Nothing is judged by its duration.
"""

import contextlib
import math
import random
import selectors
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import collide
from collide import Circle, Mask
from conformance.proxy import Cut, Proxy
from support import load, tokens, wire

MIB = 1 << 20
MEMORY, WORLD = 512 * MIB, 24 * MIB  # the 5% that is kept for ticks must hold the pile's
BOTS, TENANTS, CONNECTIONS = 200, 21, 236
OLD, NEW = "the-token-that-is-retired", "the-token-that-takes-its-place"
ROUNDS, TICKS_A_ROUND, LAG = 6, 16, 4
STEP = {"step": {}}


class Game:
    """Two rows of balls that slide and turn. The game knows where each is, and which touch."""

    def __init__(self, server, name, movers, history_frames=64):
        self.name, self.proxy = name, Proxy(server.path)
        self.world = collide.World(
            self.proxy.address,
            name,
            token=tokens.for_world(OLD, name),
            keep_contacts=True,
            timeout=120,
            patience=60,
        )
        self.world.configure(history_frames=history_frames)
        self.ball = self.world.add_shape(Circle(1))
        self.balls = [self.world.add(self.ball) for _ in range(movers)]
        self.tick = self.missed = self.resets = self.history_from = 0
        self.bullet = None

    def play(self, ticks):
        for _ in range(ticks):
            try:
                self.play_tick()
            except collide.HistoryLost as loss:
                self.missed += 1
                if not isinstance(loss, collide.Interrupted):
                    self.resets += 1
                    self.history_from = self.tick + 1
            self.tick += 1

    def play_tick(self):
        """Ball n is at (10 n + tick, 0), and a new bullet touches another one each time."""
        tick, count, world = self.tick, len(self.balls), self.world
        x = [10 * n + tick for n in range(count)]
        world.set_poses(self.balls, x=x, y=[0] * count, angle=[tick] * count)
        struck = tick % count
        if self.bullet:
            world.remove(self.bullet)
        self.bullet = world.add(Circle(1), (x[struck], 1.5))
        then = max(tick - LAG, self.history_from)
        with world.batch(ordered=True) as batch:
            stepped = batch.step_packed(tick)
            shot = batch.raycast((then, -9), (then, -0.5), at=then)
        contacts = stepped.result().contacts
        assert (list(contacts.a), list(contacts.b)) == ([self.balls[struck].id], [self.bullet.id])
        assert list(contacts.push_y) == [-0.5]
        assert shot.result().first.body == self.balls[0].id

    def spawn_pile(self):
        chance = random.Random(1)
        rows = load.star()[0]["mask"]["text"]["rows"]
        star = self.world.add_shape(Mask(rows))
        pile = [self.world.add(star, (0, 1000), angle=chance.uniform(0, 0.5)) for _ in range(500)]
        contacts = self.world.step_packed(self.tick - 0.5).contacts
        assert len(contacts.a) == math.comb(500, 2) + 1
        self.world.remove(*pile)

    def check_world(self):
        expected = {ball.id: (10 * n + self.tick - 1, 0) for n, ball in enumerate(self.balls)}
        expected[self.bullet.id] = self.bullet.position
        assert {body.id: body.position for body in self.world.get_bodies()} == expected


class Bots:
    """Readers that judge shots in a match's past for as long as they are let."""

    def __init__(self, server, world, stack):
        self.selector, self.answers = selectors.DefaultSelector(), 0
        at = [{"time": n + 0.5, "clamp": True} for n in range(0, 96, 12)]
        shots = [{"check_shot": {"start": {"y": -9}, "end": {"x": 9}, "at": then}} for then in at]
        self.request = load.framed({"await_frame": {}}, *shots)
        for _ in range(BOTS):
            bot = stack.enter_context(server.session())
            bot.run({"open": {"world": world, "read_only": True, "token": "for-bots"}})
            bot.socket.sendall(self.request)
            self.selector.register(bot.socket, selectors.EVENT_READ, bot)

    def serve(self):
        for key, _ in self.selector.select(0.01):
            # Only a writer has memory kept for it, and the pile's Step may use up the rest.
            codes = {shot.error.code for shot in key.data.receive().results[1:]}
            assert codes <= {0, load.CODE.CODE_LIMIT}
            self.answers += codes == {0}
            key.data.socket.sendall(self.request)


def take_free_connections(server, stack):
    """Until the server turns one away."""
    with contextlib.suppress(ConnectionError):
        while True:
            session = stack.enter_context(server.session())
            if session.call({"open": {"token": NEW}}).HasField("error"):
                return


def assert_full_and_alive(server, tenant):
    assert tenant.call({"open": {"world": "new"}}).results[0].error.code == load.CODE.CODE_LIMIT
    assert [load.get(server, path)[0] for path in ("/healthz", "/readyz")] == [200, 200]
    subprocess.run([wire.COLLIDE, "health", "--server", server.address], check=True)


def test_matches_play_through_everything_at_once(tmp_path):
    write, read = tmp_path / "write", tmp_path / "read"
    write.write_text(f"{OLD}\n{NEW}\n")
    read.write_text("for-bots\n")
    flags = ["--token-file", write, "--read-token-file", read, "--workers", 2]
    flags += ["--max-memory-bytes", MEMORY, "--max-world-bytes", WORLD]
    flags += ["--max-connections", CONNECTIONS, "--max-request-seconds", 20]
    with wire.Server(*flags, http=True) as server, contextlib.ExitStack() as stack:
        games = watched, long, piled, dropped = [
            Game(server, "watched", 1000),
            Game(server, "long", 6000, history_frames=3600),
            Game(server, "piled", 64),
            Game(server, "dropped", 500),
        ]
        for game in games:
            stack.callback(game.proxy.close)
            stack.callback(lambda game=game: game.world.close())
            game.play(TICKS_A_ROUND if game is not long else 80)
        assert "history trimmed for memory world=long" in server.log().replace('"', "")
        bots = Bots(server, "watched", stack)
        tenants = [stack.enter_context(server.session()) for _ in range(TENANTS + 1)]
        for number, tenant in enumerate(tenants):
            tenant.run({"open": {"world": f"tenant-{number}", "token": NEW}}, STEP)
        operator = tenants.pop()
        for tenant in tenants:
            load.fill(tenant, 1024)

        over = threading.Event()
        threads = stack.enter_context(ThreadPoolExecutor(len(games) + 1))
        stack.callback(over.set)

        def serve_bots():
            while not over.is_set():
                bots.serve()

        def play_round(game, round):
            if game is piled and round == 2:
                game.spawn_pile()
            game.play(TICKS_A_ROUND)
            game.check_world()

        serving = threads.submit(serve_bots)
        for round in range(ROUNDS):
            if round == 3:
                for game in games:
                    game.world.set_token(tokens.for_world(NEW, game.name))
                write.write_text(f"{NEW}\n")
                assert "tokens reloaded" in tokens.reload(server)
            if round == 1:  # the server sees these end
                for game in games:
                    game.proxy.sever()
            if round == 4:
                watched.proxy.cuts.append(Cut("reply", "step", skip=3, half_open=True))
                long.proxy.cuts.append(Cut("within", "set_poses", skip=5, half_open=True))
                piled.proxy.cuts.append(Cut("midway", "put_bodies"))
                # As if it had been away for too long.
                dropped.proxy.sever()
                operator.run({"open": {"world": "dropped", "take_over": True}}, {"drop": {}})
            take_free_connections(server, stack)
            assert_full_and_alive(server, operator)
            for played in [threads.submit(play_round, game, round) for game in games]:
                played.result()
        over.set()
        serving.result()

        assert [(game.missed, game.resets) for game in games] == [(2, 0)] * 3 + [(2, 1)]
        assert bots.answers >= BOTS
        assert watched.world.describe().world.frames == 64
