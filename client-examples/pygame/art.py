"""The playground's sprites and drawing. Nothing here decides a collision."""

import functools
import itertools
import math
import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import collide
import pygame
from collide import Vec2
from pygame.surface import Surface

Color = tuple[int, int, int]
Parts = tuple[collide.Part, ...]

WIDTH, HEIGHT = 960, 600
SECONDS_A_TICK = 1 / 60

STONE, MOSS, GLASS = (86, 104, 140), (74, 140, 118), (72, 190, 220)
CORAL, GOLD, WHITE = (255, 122, 105), (255, 205, 80), (235, 240, 250)
FRAME, EARTH, GRASS = (44, 54, 78), (112, 84, 78), (104, 186, 128)
BACKGROUND, GRID, TEXT = (17, 21, 33), (24, 30, 46), (190, 200, 222)
DEBUG, NORMAL, BEAM = (130, 255, 170), (255, 110, 220), (255, 235, 150)
ZOOM = 3  # drawn this much larger and scaled down, which smooths the edges
MARK_FRAMES = 40
MARK_SPACING = 14


@dataclass(frozen=True)
class Look:
    color: Color
    sprite: Surface | None = None
    alpha: int = 255


def on_circle(radius: float, angle: float) -> Vec2:
    return Vec2(math.cos(angle), math.sin(angle)) * radius


def star_points(arms: int, outer: float, inner: float) -> list[Vec2]:
    angles = (math.pi * (index / arms - 0.5) for index in range(2 * arms))
    return [on_circle(inner if i % 2 else outer, angle) for i, angle in enumerate(angles)]


def shade(color: Color, factor: float) -> Color:
    red, green, blue = (min(255, round(channel * factor)) for channel in color)
    return red, green, blue


def ship_sprite() -> Surface:
    left_half = [
        "......#",
        ".....##",
        ".....#o",
        "....##o",
        "+...##o",
        "+..####",
        "#.#####",
        "#######",
        "###+###",
        "##..###",
        "#....+.",
    ]
    colors = {"#": "#ebf0fa", "o": "#48bedc", "+": "#ff7a69", ".": "#00000000"}
    small = Surface((14, len(left_half)), pygame.SRCALPHA)
    for y, row in enumerate(left_half):
        for x, letter in enumerate(row + row[::-1]):
            small.set_at((x, y), colors[letter])
    return pygame.transform.scale(small, (3 * small.get_width(), 3 * small.get_height()))


def asteroid_sprite() -> Surface:
    """A lumpy rock, with a cave that the player can enter."""
    speckles = random.Random(7)
    small = Surface((52, 44), pygame.SRCALPHA)
    for x in range(small.get_width()):
        for y in range(small.get_height()):
            offset = Vec2(x - 25.5, (y - 21.5) * 1.2)
            angle = math.atan2(offset.y, offset.x)
            edge = 22.5 + 1.8 * math.sin(5 * angle) + 1.2 * math.sin(9 * angle + 1)
            cave = min(math.hypot(x - 27, y - 24) - 9, math.hypot(x - 29, y - 37) - 8.5)
            depth = min(edge - offset.length(), cave)
            if depth > 0:
                light = 1.15 - (x + y) / 190 + speckles.choice((0, 0, 0, 0.08, -0.08))
                small.set_at((x, y), shade((172, 132, 190), light * (0.7 if depth < 1.4 else 1)))
    return pygame.transform.scale(small, (4 * small.get_width(), 4 * small.get_height()))


def landscape(horizon: Sequence[Vec2], islands: Iterable[pygame.Rect]) -> Surface:
    """The land below a line that eases from point to point, and islands above it."""
    tops = []
    for left, right in itertools.pairwise(horizon):
        for x in range(int(left.x), int(right.x)):
            share = (1 - math.cos(math.pi * (x - left.x) / (right.x - left.x))) / 2
            tops.append((x, left.y + (right.y - left.y) * share, float(HEIGHT)))
    for island in islands:
        for x in range(island.left, island.right):
            bulge = math.sin(math.pi * (x + 0.5 - island.left) / island.width)
            depth = island.height * bulge**0.6 * (0.9 + 0.1 * math.sin(x / 9))
            tops.append((x, island.top - 8 * bulge**0.5, island.top + depth))
    image = Surface((WIDTH, HEIGHT), pygame.SRCALPHA)
    for x, top, bottom in tops:
        for y in range(round(top), round(bottom), 6):
            stratum = math.sin((y + 9 * math.sin(x / 70)) / 11)
            color = GRASS if y < top + 5 else shade(EARTH, 1 + 0.07 * stratum)
            image.fill(color, (x, y, 1, min(6, round(bottom) - y)))
    return image


def erase(image: Surface, patch: collide.Patch) -> None:
    """Clears the pixels of a mask's image whose cells the patch has empty."""
    for y, row in enumerate(patch.rows(), patch.y):
        for run in re.finditer(r"\.+", row):
            image.fill((0, 0, 0, 0), (patch.x + run.start(), y, len(run[0]), 1))


def outline(part: collide.Part) -> list[Vec2]:
    """In its body's coordinates. A mask has none: its sprite is drawn."""
    match part:
        case collide.Rect(x, y, width, height):
            corners = [(0, 0), (width, 0), (width, height), (0, height)]
            return [Vec2(x, y) + corner for corner in corners]
        case collide.Circle(radius, center):
            return [on_circle(radius, math.tau * i / 48) + center for i in range(48)]
        case collide.Capsule(start, end, radius):
            side = math.atan2(end[1] - start[1], end[0] - start[0]) - math.pi / 2
            cap = [on_circle(radius, side + math.pi * i / 16) for i in range(17)]
            return [end + point for point in cap] + [start - point for point in cap]
        case collide.Polygon(points) | collide.Polyline(points):
            return [Vec2(point[0], point[1]) for point in points]
    return []


def turned(points: Iterable[Vec2], angle: float) -> list[Vec2]:
    across, down = on_circle(1, angle), on_circle(1, angle + math.pi / 2)
    return [across * x + down * y for x, y in points]


def lines_of(parts: Parts, angle: float, look: Look) -> list[tuple[list[Vec2], bool]]:
    """Each outline around the body's position, and whether it is closed."""
    if look.sprite:
        middle = Vec2(*look.sprite.get_size()) / 2
        return [([edge - middle for edge in pygame.mask.from_surface(look.sprite).outline()], True)]
    return [(turned(outline(p), angle), not isinstance(p, collide.Polyline)) for p in parts]


@functools.lru_cache(maxsize=256)  # a body that turns has a new picture in each frame
def picture(parts: Parts, angle: float, look: Look, traced: bool) -> tuple[Surface, Vec2]:
    """A body's image, and where its corner lies from the body's position."""
    if look.sprite and not traced:
        return look.sprite, Vec2(*look.sprite.get_size()) / -2
    lines = lines_of(parts, angle, look)
    xs, ys = zip(*(point for points, _ in lines for point in points), strict=True)
    corner = Vec2(math.floor(min(xs)) - 2, math.floor(min(ys)) - 2)
    size = Vec2(math.ceil(max(xs)) + 2, math.ceil(max(ys)) + 2) - corner
    edge = DEBUG if traced else shade(look.color, 1.3)
    canvas = Surface(size * ZOOM, pygame.SRCALPHA)
    canvas.fill((*edge, 0))
    for points, closed in lines:
        points = [(point - corner) * ZOOM for point in points]
        if closed:
            pygame.draw.polygon(canvas, (*look.color, 45 if traced else look.alpha), points)
        if traced or len(lines) == 1:
            pygame.draw.lines(canvas, edge, closed, points, ZOOM + 1 if closed else 2 * ZOOM)
    return pygame.transform.smoothscale(canvas, size), corner


class Painter:
    def __init__(self, screen: Surface) -> None:
        self._screen = screen
        self._font = pygame.font.Font(None, 22)
        self._small_font = pygame.font.Font(None, 17)
        self._marks: list[tuple[int, collide.Hit]] = []  # recent hits, with their ages

    def background(self) -> None:
        self._screen.fill(BACKGROUND)
        width, height = self._screen.get_size()
        for at in range(20, width, 40):
            pygame.draw.line(self._screen, GRID, (at, 0), (at, height))
            pygame.draw.line(self._screen, GRID, (0, at), (width, at))

    def body(self, body: collide.Body, debug: bool) -> None:
        image, corner = picture(body.parts, body.angle, body.data, debug)
        place = self._screen.blit(image, body.position + corner)
        if debug:
            label = self._small_font.render(f"{body.layer} {body.id}", True, DEBUG)
            self._screen.blit(label, label.get_rect(midbottom=place.midtop))

    def land(self, image: Surface) -> None:
        self._screen.blit(image, (0, 0))

    def blast(self, center: Vec2, radius: float, share: float) -> None:
        """A ring that spreads and thins as `share` goes from 0 to 1."""
        width = max(1, round(radius * (1 - share) ** 2))
        pygame.draw.circle(self._screen, BEAM, center, radius * (0.6 + 0.6 * share), width)

    def sight(self, start: Vec2, aim: Vec2, hit: collide.Hit | None) -> None:
        path = (hit.point if hit else aim) - start
        for along in range(30, int(path.length()), 9):
            self._screen.fill(BEAM, (start + path * (along / path.length()) - (1, 1), (2, 2)))
        pygame.draw.circle(self._screen, BEAM, aim, 6, 1)
        if hit:
            pygame.draw.circle(self._screen, BEAM, hit.point, 4)

    def touches(self, contacts: Sequence[collide.Contact], hits: Sequence[collide.Hit]) -> None:
        """The points of present contacts, and the normals of recent hits."""
        self._marks = [(age + 1, hit) for age, hit in self._marks if age < MARK_FRAMES]
        for hit in hits:
            if all((hit.point - old.point).length() > MARK_SPACING for _, old in self._marks):
                self._marks.append((0, hit))
        for age, hit in self._marks:
            self._arrow(hit.point, hit.normal * 28, shade(NORMAL, 1 - age / (1.5 * MARK_FRAMES)))
        for contact in contacts:
            pygame.draw.circle(self._screen, NORMAL, contact.point, 4)

    def caption(self, left: str, right: str) -> None:
        line = self._screen.get_rect().inflate(-48, -44)
        image = self._font.render(left, True, TEXT)
        self._screen.blit(image, image.get_rect(midleft=line.bottomleft))
        image = self._font.render(right, True, TEXT)
        self._screen.blit(image, image.get_rect(midright=line.bottomright))

    def _arrow(self, start: Vec2, vector: Vec2, color: Color) -> None:
        neck, side = start + vector * 0.7, Vec2(-vector.y, vector.x) * 0.16
        pygame.draw.line(self._screen, color, start, neck, 2)
        pygame.draw.polygon(self._screen, color, [start + vector, neck + side, neck - side])
