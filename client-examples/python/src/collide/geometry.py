"""The parts that shapes are made of, in their body's own coordinates.

A part's `name` comes back with every hit on it.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, TypeAlias

from collide import pixels
from collide.v1 import collide_pb2 as pb
from collide.vector import Point, Vec2, to_list, vec2


@dataclass(frozen=True)
class Part:
    name: str = field(default="", kw_only=True)

    def encode(self) -> pb.Part:
        raise NotImplementedError


@dataclass(frozen=True)
class Rect(Part):
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def centered(cls, width: float, height: float, *, name: str = "") -> "Rect":
        return cls(-width / 2, -height / 2, width, height, name=name)

    def encode(self) -> pb.Part:
        rect = pb.Rect(x=self.x, y=self.y, width=self.width, height=self.height)
        return pb.Part(name=self.name, rect=rect)


@dataclass(frozen=True)
class Circle(Part):
    radius: float
    center: Point = (0, 0)

    def __post_init__(self) -> None:
        _freeze(self, center=vec2(self.center))

    def encode(self) -> pb.Part:
        circle = pb.Circle(x=self.center[0], y=self.center[1], radius=self.radius)
        return pb.Part(name=self.name, circle=circle)


@dataclass(frozen=True)
class _Line(Part):
    start: Point
    end: Point

    def __post_init__(self) -> None:
        _freeze(self, start=vec2(self.start), end=vec2(self.end))

    def _ends(self) -> dict[str, float]:
        return {"x1": self.start[0], "y1": self.start[1], "x2": self.end[0], "y2": self.end[1]}


@dataclass(frozen=True)
class Segment(_Line):
    def encode(self) -> pb.Part:
        return pb.Part(name=self.name, segment=pb.Segment(**self._ends()))


@dataclass(frozen=True)
class Capsule(_Line):
    radius: float

    def encode(self) -> pb.Part:
        return pb.Part(name=self.name, capsule=pb.Capsule(**self._ends(), radius=self.radius))


@dataclass(frozen=True)
class _Outline(Part):
    points: Iterable[Point]

    def __post_init__(self) -> None:
        _freeze(self, points=tuple(map(vec2, to_list(self.points))))

    def _flat(self) -> list[float]:
        return [value for point in self.points for value in (point[0], point[1])]


@dataclass(frozen=True)
class Polygon(_Outline):
    """Convex or concave, in either winding."""

    def encode(self) -> pb.Part:
        return pb.Part(name=self.name, polygon=pb.Polygon(points=self._flat()))


@dataclass(frozen=True)
class Polyline(_Outline):
    def encode(self) -> pb.Part:
        return pb.Part(name=self.name, polyline=pb.Polyline(points=self._flat()))


@dataclass(frozen=True, init=False)
class Mask(Part):
    """A grid of solid cells: a sprite's pixels, or a level's tiles.

    `source` is a PNG's path or bytes, a pygame Surface or Mask, a numpy array indexed
    [row, column], or a list of rows such as "##..#". It is read at once. A pixel is solid if its
    alpha is above `alpha_above`; a PNG may go by `color_key` (0xRRGGBB) or `darker_than` instead,
    and may be cropped to (x, y, width, height). A `smooth` mask stands for a smooth outline through
    its cells, not for their stairs.
    """

    message: pb.Mask = field(repr=False, hash=False)

    def __init__(
        self,
        source: Any,
        corner: Point = (0, 0),
        cell: Point = (1, 1),
        *,
        name: str = "",
        smooth: bool = False,
        alpha_above: int | None = None,
        color_key: int | None = None,
        darker_than: int | None = None,
        crop: Sequence[int] | None = None,
    ) -> None:
        (x, y), (width, height) = vec2(corner), vec2(cell)
        mask = pb.Mask(x=x, y=y, cell_width=width, cell_height=height, smooth=smooth)
        alpha = pixels.DEFAULT_ALPHA if alpha_above is None else alpha_above
        if [alpha_above, color_key, darker_than].count(None) < 2:
            raise TypeError("give only one of alpha_above, color_key and darker_than")
        if (data := pixels.png_data(source)) is not None:
            png = pb.Png(
                data=data, alpha_above=alpha_above, color_key=color_key, darker_than=darker_than
            )
            if crop is not None:
                png.crop.x, png.crop.y, png.crop.width, png.crop.height = crop
            mask.png.CopyFrom(png)
        elif any(option is not None for option in (color_key, darker_than, crop)):
            raise TypeError("color_key, darker_than and crop are for PNG files")
        elif isinstance(source, pb.Mask):
            mask = source
        elif pixels.is_pygame_image(source):
            mask.bits.CopyFrom(pixels.bits_of_pygame(source, alpha))
        elif pixels.is_instance(source, "numpy", "ndarray"):
            mask.bits.CopyFrom(pixels.bits_of_array(source, alpha))
        else:
            mask.text.CopyFrom(pb.Text(rows=[_row_text(row) for row in source]))
        _freeze(self, name=name, message=mask)

    def encode(self) -> pb.Part:
        return pb.Part(name=self.name, mask=self.message)


def _row_text(row: str | Iterable[object]) -> str:
    return row if isinstance(row, str) else "".join("#" if cell else "." for cell in row)


def _freeze(part: Part, **values: object) -> None:
    """Keeps copies: the caller may go on to change the vector or the list that it passed."""
    for name, value in values.items():
        object.__setattr__(part, name, value)


# A Part; a tuple (x, y, width, height) or a pygame.Rect; a list of points, which is a polygon; a
# PNG's path, a pygame Surface or Mask, or a numpy array of bools; or a list of any of these.
Geometry: TypeAlias = Any


def is_numbers(value: Any, count: int) -> bool:
    sized = hasattr(value, "__len__") and hasattr(value, "__getitem__")
    return sized and len(value) == count and all(isinstance(item, Real) for item in value)


def parts_of(geometry: Geometry) -> tuple[Part, ...]:
    if isinstance(geometry, Part):
        return (geometry,)
    if isinstance(geometry, str | bytes | os.PathLike) or pixels.is_pygame_image(geometry):
        return (Mask(geometry),)
    if pixels.is_instance(geometry, "numpy", "ndarray") and geometry.dtype == bool:
        return (Mask(geometry),)
    if is_numbers(geometry, 4):
        return (Rect(*map(float, geometry)),)
    if not isinstance(geometry, Iterable) or is_numbers(geometry, 2):
        raise TypeError(f"cannot make a shape of {geometry!r}")
    items = list(geometry)
    if items and all(is_numbers(item, 2) for item in items):
        return (Polygon(items),)
    if pixels.is_instance(geometry, "numpy", "ndarray"):
        raise TypeError("an array of numbers could mean several things: pass Mask(array)")
    return tuple(part for item in items for part in parts_of(item))


def _pairs(values: Sequence[float]) -> list[Vec2]:
    return list(map(Vec2, values[::2], values[1::2]))


def decode_part(message: pb.Part) -> Part:
    name = message.name
    match message.WhichOneof("geometry"):
        case "rect":
            rect = message.rect
            return Rect(rect.x, rect.y, rect.width, rect.height, name=name)
        case "circle":
            return Circle(message.circle.radius, (message.circle.x, message.circle.y), name=name)
        case "capsule":
            pill = message.capsule
            return Capsule((pill.x1, pill.y1), (pill.x2, pill.y2), pill.radius, name=name)
        case "segment":
            line = message.segment
            return Segment((line.x1, line.y1), (line.x2, line.y2), name=name)
        case "polygon":
            return Polygon(_pairs(message.polygon.points[:]), name=name)
        case "polyline":
            return Polyline(_pairs(message.polyline.points[:]), name=name)
    return Mask(message.mask, name=name)
