"""The view from the side: walk, jump, ride lifts, and blow craters in the hills."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import art
import collide
import pygame
from art import CORAL, FRAME, GLASS, GOLD, HEIGHT, SECONDS_A_TICK, STONE, WHITE, WIDTH, Look
from collide import Capsule, Circle, Mask, Probe, Rect, Vec2

UP = Vec2(0, -1)
FALL = Vec2(0, 1100) * SECONDS_A_TICK  # what gravity adds to a velocity in a tick
WALK_SPEED, JUMP_SPEED = 150, 400
MAX_SLOPE = math.radians(50)
SNAP, STEP_HEIGHT, STEP_WIDTH = 6, 5, 3
HOIST_MARGIN = 2  # more than the hoist rises in a tick, so it picks up what stands in its way

THROW_SPEED = 3  # for each pixel to the aim
MOST_THROW_SPEED = 620
RESTITUTION, GRIP = 0.45, 0.5
BOUNCE_SPEED = 60  # a slower one only rolls; else each tick's gravity would bounce it again
FUSE_TICKS, BLAST_TICKS = 180, 14
BLAST_RADIUS, BLAST_SPEED = 30, 330

START = Vec2(70, 380)
HORIZON = [(0, 440), (90, 440), (190, 395), (300, 445), (370, 430), (410, 430), (450, 535)]
HORIZON += [(520, 535), (720, 430), (790, 410), (860, 440), (WIDTH, 440)]
ISLANDS = [pygame.Rect(600, 215, 240, 60), pygame.Rect(130, 215, 230, 55)]


@dataclass
class Lift:
    """It swings to either side of its middle pose, and is back after `ticks`."""

    body: collide.Body
    middle: Vec2
    reach: Vec2
    tilt: float
    ticks: int

    def place(self, tick: int) -> None:
        swing = -math.cos(math.tau * tick / self.ticks)
        self.body.position = self.middle + self.reach * swing
        self.body.angle = self.tilt * swing


@dataclass
class Motion:
    """All that a move hands on to the next one."""

    velocity: Vec2 = Vec2(0, 0)
    floor: int | None = None


@dataclass
class Grenade(Motion):
    fuse: int = FUSE_TICKS


def fly(
    batch: collide.Batch, grenades: dict[collide.Body, Grenade], restitution: float
) -> collide.Reply[collide.PackedMoved]:
    velocities = [grenade.velocity + FALL for grenade in grenades.values()]
    return batch.moves(
        grenades,
        [velocity * SECONDS_A_TICK for velocity in velocities],
        "bounce",
        velocity=velocities,
        ride=[grenade.floor for grenade in grenades.values()],
        up=UP,
        restitution=restitution,
        grip=GRIP,
        one_way_margin=HOIST_MARGIN,
    )


def follow(grenades: Iterable[Grenade], moved: collide.PackedMoved) -> None:
    for i, grenade in enumerate(grenades):
        grenade.velocity = Vec2(float(moved.velocity_x[i]), float(moved.velocity_y[i]))
        grenade.floor = int(moved.floor[i]) or None
        grenade.fuse -= 1


class Hills:
    """Each body's `data` is its Look. The terrain has none: `land` is its picture."""

    def __init__(self, world: collide.World) -> None:
        self.world = world
        self.ticks = 0
        self.craters = 0
        self.aim = Vec2(WIDTH / 2, HEIGHT / 3)
        self.hits: list[collide.Hit] = []
        self.blasts: list[tuple[int, Vec2]] = []  # the tick and the place of each recent one
        self.grenades: dict[collide.Body, Grenade] = {}

        world.set_layers(never=[("actors", "actors")])
        self.land = art.landscape([Vec2(*point) for point in HORIZON], ISLANDS)
        self.terrain = world.add(Mask(self.land, smooth=True), fixed=True)
        rim = [Rect(0, HEIGHT - 44, WIDTH, 44)]
        rim += [Rect(x, -HEIGHT, 20, 2 * HEIGHT) for x in (0, WIDTH - 20)]
        world.add(rim, fixed=True, data=Look(FRAME))

        def deck(width: float, look: Look, one_way: Vec2 | None = None) -> collide.Body:
            return world.add(Rect.centered(width, 10), one_way=one_way, data=look)

        self.ferry = Lift(deck(90, Look(STONE)), Vec2(545, 435), Vec2(80, 0), 0, 420)
        self.hoist = Lift(deck(80, Look(GLASS, alpha=110), UP), Vec2(890, 330), UP * 122, 0, 480)
        self.seesaw = Lift(deck(170, Look(GOLD)), Vec2(480, 220), Vec2(18, 0), 0.4, 360)
        self._place_lifts()

        form = Capsule((0, -20), (0, -8), 8)
        self.player = world.add(form, START, layer="actors", data=Look(WHITE))
        self.motion = Motion()
        self._grenade_shape = world.add_shape(Circle(4))

    def _place_lifts(self) -> None:
        for lift in (self.ferry, self.hoist, self.seesaw):
            lift.place(self.ticks)

    @property
    def hand(self) -> Vec2:
        return self.player.position + (0, -16)

    def throw(self) -> None:
        velocity = (self.aim - self.hand) * THROW_SPEED
        velocity *= MOST_THROW_SPEED / max(velocity.length(), MOST_THROW_SPEED)
        body = self.world.add(self._grenade_shape, self.hand, layer="actors", data=Look(CORAL))
        self.grenades[body] = Grenade(velocity)

    def tick(self, steering: Vec2) -> None:
        """One round trip moves everything. Steering up jumps, and down drops through the hoist."""
        self._set_off_grenades()
        self.ticks += 1
        self._place_lifts()  # before the moves, which `ride` them

        floor = self.motion.floor
        jumps = floor is not None and steering.y < 0
        velocity = Vec2(steering.x * WALK_SPEED, -JUMP_SPEED if jumps else self.motion.velocity.y)
        velocity += FALL
        lively: dict[collide.Body, Grenade] = {}
        spent: dict[collide.Body, Grenade] = {}
        for body, grenade in self.grenades.items():
            (lively if grenade.velocity.length() > BOUNCE_SPEED else spent)[body] = grenade
        with self.world.batch() as batch:
            walked = batch.move(
                self.player,
                velocity * SECONDS_A_TICK,
                velocity=velocity,
                up=UP,
                max_slope=MAX_SLOPE,
                snap=SNAP if floor else 0,
                step_height=STEP_HEIGHT,
                step_width=STEP_WIDTH,
                ride=floor,
                drop_through=steering.y > 0,
                one_way_margin=HOIST_MARGIN,
            )
            bounced, rolled = fly(batch, lively, RESTITUTION), fly(batch, spent, 0)
            batch.step(contacts=False)

        moved = walked.result()
        self.motion, self.hits = Motion(moved.velocity, moved.floor), moved.hits
        if moved.stuck:  # crushed by a lift
            self.player.teleport(START)
            self.motion = Motion()
        follow(lively.values(), bounced.result())
        follow(spent.values(), rolled.result())

    def _set_off_grenades(self) -> None:
        self.blasts = [blast for blast in self.blasts if self.ticks - blast[0] < BLAST_TICKS]
        for body in [body for body, grenade in self.grenades.items() if grenade.fuse <= 0]:
            self._explode(body.position)
            self.world.remove(body)
            del self.grenades[body]

    def _explode(self, center: Vec2) -> None:
        blast = Probe(Circle(BLAST_RADIUS), center)
        with self.world.batch() as batch:
            caught = batch.overlap(blast, filter="actors")
            crater = batch.edit_mask(self.terrain, blast)
        if patch := crater.result().patch:
            art.erase(self.land, patch)
            self.craters += 1
        for contact in caught.result():
            motion = self.grenades.get(self.world[contact.b], self.motion)
            motion.velocity += (UP - contact.normal) * (BLAST_SPEED / 2)
            motion.floor = None
        self.blasts.append((self.ticks, center))

    def press(self, key: int) -> None:
        if key == pygame.K_SPACE:
            self.throw()

    def paint(self, painter: art.Painter, debug: bool) -> None:
        painter.background()
        painter.land(self.land)
        for body in self.world:
            if body is not self.terrain:
                painter.body(body, debug)
        for tick, center in self.blasts:
            painter.blast(center, BLAST_RADIUS, (self.ticks - tick) / BLAST_TICKS)
        if debug:
            painter.touches([], self.hits)
        painter.sight(self.hand, self.aim, None)
        keys = "arrows or WASD: walk, jump, drop     click or space: throw     tab: debug overlay"
        painter.caption(f"{keys}     R: restart     V: top view", f"craters {self.craters}")
