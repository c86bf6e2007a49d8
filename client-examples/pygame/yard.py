"""The view from above: drive around a yard full of shapes."""

import math
import random
from collections.abc import Sequence

import collide
import pygame
from art import (
    CORAL,
    FRAME,
    GLASS,
    GOLD,
    HEIGHT,
    MOSS,
    SECONDS_A_TICK,
    STONE,
    WHITE,
    WIDTH,
    Look,
    Painter,
    asteroid_sprite,
    ship_sprite,
    star_points,
)
from collide import Capsule, Circle, Mask, Polygon, Polyline, Rect, Vec2

PLAYER_SPEED = 260
BALL_SPEED = 210
BALLS = 9
MAX_PUSH = 40  # enough to free a new form from a wall, and a ball from under the player
COINS = [(480, 75), (150, 300), (790, 165), (795, 445), (480, 520), (330, 395), (620, 250)]


def centered_mask(sprite: pygame.surface.Surface) -> Mask:
    return Mask(sprite, corner=Vec2(*sprite.get_size()) / -2)


class Yard:
    """Each body's `data` is its Look."""

    def __init__(self, world: collide.World) -> None:
        self.world = world
        self.score = 0
        self.contacts: Sequence[collide.Contact] = []
        self.hits: list[collide.Hit] = []
        self.sight: collide.Hit | None = None
        self.aim = Vec2(WIDTH / 2, 0)
        self._random = random.Random(4)

        # Pairs that are not listed pass through each other: the glass stops only the balls.
        world.set_layers(
            only=[
                ("player", "walls"),
                ("player", "coins"),
                ("player", "balls"),
                ("balls", "walls"),
                ("balls", "glass"),
            ]
        )
        self._build_yard()

        ship = ship_sprite()
        self.forms = [
            (world.add_shape(Circle(17)), Look(WHITE)),
            (world.add_shape(Rect.centered(32, 32)), Look(WHITE)),
            (world.add_shape(Polygon(star_points(5, 24, 11))), Look(WHITE)),
            (world.add_shape(centered_mask(ship)), Look(WHITE, ship)),
        ]
        shape, look = self.forms[-1]
        self.player = world.add(shape, (480, 430), layer="player", data=look)

        ball = world.add_shape(Circle(8))
        self.velocities: dict[collide.Body, Vec2] = {}
        for index in range(BALLS):
            body = world.add(ball, (280 + 40 * index, 125), layer="balls", data=Look(CORAL))
            heading = self._random.uniform(0, math.tau)
            self.velocities[body] = Vec2(math.cos(heading), math.sin(heading)) * BALL_SPEED
        self._scatter_coins()

    def _build_yard(self) -> None:
        def wall(shape: object, position: collide.Point, look: Look, angle: float = 0) -> None:
            self.world.add(shape, position, angle, layer="walls", fixed=True, data=look)

        rim = [
            pygame.Rect(0, 0, WIDTH, 20),
            pygame.Rect(0, HEIGHT - 44, WIDTH, 44),
            pygame.Rect(0, 0, 20, HEIGHT),
            pygame.Rect(WIDTH - 20, 0, 20, HEIGHT),
        ]
        wall(rim, (0, 0), Look(FRAME))
        wall(Rect.centered(130, 44), (160, 130), Look(STONE), angle=-0.35)
        wall(Circle(52), (690, 130), Look(STONE))
        wall(Capsule((-60, 30), (60, -30), 16), (650, 370), Look(STONE))
        wall(Polygon(star_points(6, 72, 38)), (160, 455), Look(MOSS))
        cup = [(0, 0), (26, 0), (26, 84), (104, 84), (104, 0), (130, 0), (130, 110), (0, 110)]
        wall(cup, (730, 390), Look(MOSS))
        wall(Polyline([(0, 0), (45, 45), (0, 90), (45, 135)]), (835, 195), Look(WHITE))
        rock = asteroid_sprite()
        wall(centered_mask(rock), (450, 270), Look(STONE, rock))
        glass = Look(GLASS, alpha=70)
        self.world.add(Rect(0, 0, 16, 170), (255, 215), layer="glass", fixed=True, data=glass)

    def _scatter_coins(self) -> None:
        for place in COINS:
            self.world.add(Circle(9), place, layer="coins", sensor=True, data=Look(GOLD))

    def change_form(self) -> None:
        shapes = [shape for shape, _ in self.forms]
        following = (shapes.index(self.player.shape) + 1) % len(shapes)
        self.player.shape, self.player.data = self.forms[following]

    def tick(self, steering: Vec2) -> None:
        """One round trip moves everything, looks along the aim and finds the contacts."""
        stride = steering * (PLAYER_SPEED * SECONDS_A_TICK / (steering.length() or 1))
        with self.world.batch() as batch:
            walked = batch.move(self.player, stride, filter="walls", max_push=MAX_PUSH)
            bounces = {
                ball: batch.move(
                    ball, velocity * SECONDS_A_TICK, "bounce", velocity=velocity, max_push=MAX_PUSH
                )
                for ball, velocity in self.velocities.items()
            }
            toward = self.aim - self.player.position
            seen = batch.raycast((0, 0), toward, from_body=self.player, filter="walls")
            stepped = batch.step(within=0.5)

        self.hits = walked.result().hits
        for ball, reply in bounces.items():
            moved = reply.result()
            self.velocities[ball] = moved.velocity
            self.hits += moved.hits
        self.sight = seen.result().first
        self.contacts = stepped.result().contacts
        for contact in self.contacts:
            if contact.sensor:
                self._collect(contact.a if contact.b == self.player.id else contact.b)

    def _collect(self, coin: int) -> None:
        self.world.remove(coin)
        self.score += 1
        if self.score % len(COINS) == 0:
            self._scatter_coins()

    def press(self, key: int) -> None:
        if key == pygame.K_SPACE:
            self.change_form()

    def paint(self, painter: Painter, debug: bool) -> None:
        painter.background()
        for body in self.world:
            painter.body(body, debug)
        if debug:
            painter.touches(self.contacts, self.hits)
        painter.sight(self.player.position, self.aim, self.sight)
        keys = "arrows or WASD: move     space: change shape     mouse: aim     tab: debug overlay"
        painter.caption(f"{keys}     V: side view", f"coins {self.score}")
