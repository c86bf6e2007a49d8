"""Points, and lists of numbers."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

from collide.v1 import collide_pb2 as pb


class Point(Protocol):
    """Any pair of numbers: a tuple, a Vec2, a pygame.Vector2, an array's row."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> Any: ...


class Vec2(NamedTuple):
    """A tuple that adds and scales as a vector does."""

    x: float
    y: float

    def __add__(self, other: Point) -> "Vec2":
        return Vec2(self.x + other[0], self.y + other[1])

    def __radd__(self, other: Point) -> "Vec2":
        return self + other

    def __sub__(self, other: Point) -> "Vec2":
        return Vec2(self.x - other[0], self.y - other[1])

    def __rsub__(self, other: Point) -> "Vec2":
        return -self + other

    def __mul__(self, factor: float) -> "Vec2":  # type: ignore[override]
        return Vec2(self.x * factor, self.y * factor)

    def __rmul__(self, factor: float) -> "Vec2":  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> "Vec2":
        return Vec2(self.x / divisor, self.y / divisor)

    def __neg__(self) -> "Vec2":
        return Vec2(-self.x, -self.y)

    def length(self) -> float:
        return math.hypot(self.x, self.y)


def vec2(point: Point) -> Vec2:
    if len(point) != 2:
        raise TypeError(f"a point is a pair (x, y), not {point!r}")
    return Vec2(float(point[0]), float(point[1]))


def encode_point(point: Point | None) -> pb.Vec2 | None:
    if point is None:
        return None
    x, y = vec2(point)
    return pb.Vec2(x=x, y=y)


def decode_point(message: pb.Vec2 | pb.Pose) -> Vec2:
    return Vec2(message.x, message.y)


def to_list(values: Iterable[Any]) -> list[Any]:
    """Python's own numbers, which an array gives far faster than a loop over it does."""
    return list(values.tolist() if hasattr(values, "tolist") else values)
