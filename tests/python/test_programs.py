"""The package as users install it, the manual's examples, and the pygame playground."""

import os
import re
import subprocess
import sys

import collide
import pygame
import pytest
from collide import Vec2
from support import package, wire

EXAMPLES = wire.ROOT / "client-examples"
sys.path.insert(0, str(EXAMPLES / "pygame"))

import art  # noqa: E402
import playground  # noqa: E402
import yard  # noqa: E402


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with the library, from a wheel that was built where there is no C compiler."""
    return package.install_wheel(tmp_path_factory.mktemp("package"), CC="no-such-compiler")


def run_examples(page, installed, server):
    # Without the optional packages, which these examples must not need.
    program = "import sys; sys.modules.update(numpy=None, pygame=None, websocket=None)\n"
    program += "".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
    environment = {**os.environ, "PYTHONPATH": str(installed), "COLLIDE_SERVER": server.address}
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, env=environment, cwd=installed.parent, text=True)


def test_the_readmes_need_no_server(local, server):
    for page in (EXAMPLES / "python/README.md", wire.ROOT / "README.md"):
        assert run_examples(page, wire.BUILD / "python", server) == "Vec2(x=-4.0, y=0.0)\n"


def test_without_the_engine_local_fails_with_a_hint(installed):
    command = [sys.executable, "-c", "import collide; collide.World('local:')"]
    done = subprocess.run(command, cwd=installed, capture_output=True, text=True)
    assert re.search("Unsupported: local: needs the engine.*libpng-dev", done.stderr)


def test_the_installed_package_has_its_types(installed):
    assert (installed / "collide/py.typed").exists()
    assert (installed / "collide/v1/collide_pb2.pyi").exists()


def test_the_installed_package_runs_its_manual(installed, server):
    assert run_examples(wire.ROOT / "docs/python.md", installed, server) == ""
    with collide.Reader(server.address, "match-7") as reader:
        assert reader.describe().world.frames == 4


def test_the_installed_package_runs_the_guide_to_prediction(installed, server):
    assert run_examples(wire.ROOT / "docs/prediction.md", installed, server) == ""


def test_the_installed_package_runs_the_guide_to_terrain(installed, server):
    assert run_examples(wire.ROOT / "docs/terrain.md", installed, server) == ""


@pytest.fixture
def game(world):
    return yard.Yard(world)


def drive(game, start, steering, ticks):
    game.player.teleport(start)
    for _ in range(ticks):
        game.tick(Vec2(*steering))
    return game.player.position


def test_the_player_slides_along_a_wall(game):
    game.change_form()  # to the circle of radius 17
    x, y = drive(game, (300, 45), (1, -1), 30)
    assert y == pytest.approx(20 + 17) and x == pytest.approx(300 + 130 / 2**0.5)


def test_the_ship_flies_into_the_cave_of_the_rock(game):
    x, y = drive(game, (460, 400), (0, -1), 60)
    rock = next(body for body in game.world if body.data.sprite and body.fixed)
    assert (Vec2(x, y) - rock.position).length() < 30
    assert game.world.overlap(game.player, within=0, filter="walls")[0].b == rock.id


def test_glass_stops_balls_but_not_the_player(game):
    ball = next(iter(game.velocities))
    ball.teleport((300, 250))
    game.velocities[ball] = Vec2(-200, 0)
    assert drive(game, (305, 300), (-1, 0), 30).x == pytest.approx(175)
    assert game.velocities[ball] == pytest.approx((200, 0)) and ball.position.x > 271
    assert game.score == 1


def test_the_playground_plays_with_no_screen(monkeypatch, local):
    presses = iter([pygame.K_SPACE, pygame.K_TAB, pygame.K_SPACE, pygame.K_SPACE, pygame.K_ESCAPE])
    monkeypatch.setattr(
        pygame.event, "get", lambda: [pygame.event.Event(pygame.KEYDOWN, key=next(presses))]
    )
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(sys, "argv", ["playground.py"])
    playground.main()
    screen = pygame.display.get_surface()
    outlines = pygame.mask.from_threshold(screen, art.DEBUG, (30, 30, 30))
    # The overlay is on, and outlines the star that the player has become.
    assert outlines.overlap(pygame.Mask((5, 5), fill=True), (478, 430 - 24))


@pytest.mark.parametrize(
    "arguments, keys, is_side",
    [
        (["--side"], [], True),
        ([], [pygame.K_v, pygame.K_r], True),
        (["--side"], [pygame.K_v], False),
    ],
)
def test_the_playground_has_two_views(monkeypatch, server, arguments, keys, is_side):
    presses = [pygame.event.Event(pygame.KEYDOWN, key=key) for key in (*keys, pygame.K_SPACE)]
    events = iter([*presses, pygame.event.Event(pygame.QUIT)])
    monkeypatch.setattr(pygame.event, "get", lambda: [next(events)])
    monkeypatch.setattr(sys, "argv", ["playground.py", server.address, *arguments])
    playground.main()
    grass = pygame.mask.from_threshold(pygame.display.get_surface(), art.GRASS, (1, 1, 1))
    assert (grass.count() > 1000) == is_side


def test_no_ball_is_ever_stuck_or_lost(game):
    for tick in range(240):
        before = [ball.position for ball in game.velocities]
        game.tick(Vec2(0, -1) if tick < 120 else Vec2(1, -1))
        for ball, position in zip(game.velocities, before, strict=True):
            assert ball.position != position and 20 < ball.position.x < art.WIDTH - 20
