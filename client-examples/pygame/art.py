"""The playground's sprites and drawing. Nothing here decides a collision."""

import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import collide
import pygame
from collide import Vec2
from pygame.surface import Surface

Color = tuple[int, int, int]

BACKGROUND, GRID, TEXT = (17, 21, 33), (24, 30, 46), (190, 200, 222)
DEBUG, NORMAL, BEAM = (130, 255, 170), (255, 110, 220), (255, 235, 150)
ZOOM = 2  # drawn this much larger and scaled down, which smooths the edges
MARK_FRAMES = 30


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


def placed(body: collide.Body, points: Iterable[Vec2]) -> list[Vec2]:
    """On the canvas."""
    across, down = on_circle(1, body.angle), on_circle(1, body.angle + math.pi / 2)
    return [(body.position + across * x + down * y) * ZOOM for x, y in points]


class Painter:
    def __init__(self, screen: Surface) -> None:
        self._screen = screen
        self._canvas = Surface((screen.get_width() * ZOOM, screen.get_height() * ZOOM))
        self._font = pygame.font.Font(None, 22)
        self._small_font = pygame.font.Font(None, 17 * ZOOM)
        self._marks: list[tuple[int, collide.Hit]] = []  # recent hits, with their ages

    def begin(self) -> None:
        self._canvas.fill(BACKGROUND)
        width, height = self._canvas.get_size()
        for at in range(20 * ZOOM, width, 40 * ZOOM):
            pygame.draw.line(self._canvas, GRID, (at, 0), (at, height), ZOOM)
            pygame.draw.line(self._canvas, GRID, (0, at), (width, at), ZOOM)

    def end(self, left: str, right: str) -> None:
        pygame.transform.smoothscale(self._canvas, self._screen.get_size(), self._screen)
        line = self._screen.get_rect().inflate(-48, -44)
        for text, place in (
            (left, {"midleft": line.bottomleft}),
            (right, {"midright": line.bottomright}),
        ):
            image = self._font.render(text, True, TEXT)
            self._screen.blit(image, image.get_rect(**place))

    def body(self, body: collide.Body) -> None:
        look: Look = body.data
        if look.sprite:
            image = pygame.transform.scale(look.sprite, Vec2(*look.sprite.get_size()) * ZOOM)
            self._canvas.blit(image, image.get_rect(center=body.position * ZOOM))
            return
        fill = pygame.Color(*BACKGROUND).lerp(look.color, look.alpha / 255)
        for part in body.parts:
            points = placed(body, outline(part))
            if isinstance(part, collide.Polyline):
                pygame.draw.lines(self._canvas, look.color, False, points, 2 * ZOOM)
                continue
            pygame.draw.polygon(self._canvas, fill, points)
            if len(body.parts) == 1:
                pygame.draw.polygon(self._canvas, shade(look.color, 1.3), points, ZOOM + 1)

    def sight(self, start: Vec2, aim: Vec2, hit: collide.Hit | None) -> None:
        end = hit.point if hit else aim
        length = (end - start).length()
        for along in range(30, int(length), 9):
            self._dot(start + (end - start) * (along / length), 1, BEAM)
        pygame.draw.circle(self._canvas, BEAM, aim * ZOOM, 6 * ZOOM, ZOOM)
        if hit:
            self._dot(hit.point, 3.5, BEAM)

    def overlay(
        self,
        bodies: Iterable[collide.Body],
        contacts: Sequence[collide.Contact],
        hits: Sequence[collide.Hit],
    ) -> None:
        """Outlines, layers, present contacts, and the normals of recent hits."""
        self._canvas.fill((130, 130, 130), special_flags=pygame.BLEND_RGB_MULT)
        for body in bodies:
            self._trace(body)
        self._marks = [(age + 1, hit) for age, hit in self._marks if age < MARK_FRAMES]
        self._marks += [(0, hit) for hit in hits]
        for age, hit in self._marks:
            self._arrow(hit.point, hit.normal * 26, shade(NORMAL, 1 - age / (1.5 * MARK_FRAMES)))
        for contact in contacts:
            self._dot(contact.point, 4, BEAM)

    def _trace(self, body: collide.Body) -> None:
        look: Look = body.data
        if look.sprite:
            edge = pygame.mask.from_surface(look.sprite).outline()
            middle = Vec2(*look.sprite.get_size()) / 2
            lines = [(placed(body, (point - middle for point in edge)), True)]
        else:
            lines = [
                (placed(body, outline(part)), not isinstance(part, collide.Polyline))
                for part in body.parts
            ]
        for points, closed in lines:
            pygame.draw.lines(self._canvas, DEBUG, closed, points, ZOOM)
        if len(lines) == 1:
            xs, ys = zip(*lines[0][0], strict=True)
            label = self._small_font.render(f"{body.layer} {body.id}", True, DEBUG)
            above = ((min(xs) + max(xs)) / 2, min(ys) - 2 * ZOOM)
            self._canvas.blit(label, label.get_rect(midbottom=above))

    def _dot(self, point: Vec2, radius: float, color: Color) -> None:
        pygame.draw.circle(self._canvas, color, point * ZOOM, radius * ZOOM)

    def _arrow(self, start: Vec2, vector: Vec2, color: Color) -> None:
        tip, side = start + vector, Vec2(-vector.y, vector.x) * 0.16
        head = [tip, tip - vector * 0.3 + side, tip - vector * 0.3 - side]
        pygame.draw.line(self._canvas, color, start * ZOOM, tip * ZOOM, ZOOM + 1)
        pygame.draw.polygon(self._canvas, color, [point * ZOOM for point in head])
