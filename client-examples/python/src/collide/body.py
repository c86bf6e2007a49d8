"""A world's bodies and shapes. Assigning to a body's attribute queues a change."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from collide.edits import EditedParts
from collide.errors import Invalid, NotFound
from collide.geometry import Geometry, Part, parts_of
from collide.v1 import collide_pb2 as pb
from collide.vector import Point, Vec2, encode_point, vec2

if TYPE_CHECKING:
    from collide.mirror import Mirror

MAX_COORDINATE = 1e9
MAX_ID = 2**32 - 1

Value = TypeVar("Value")


@dataclass(frozen=True)
class Shape:
    """An uploaded shape, which many bodies can share."""

    id: int


class Traits(NamedTuple):
    """All of a body but the columns of SetPoses. The server may refuse a change to these."""

    shape: Shape | tuple[Part, ...]
    layer: str
    group: int
    fixed: bool
    sensor: bool
    continuous: bool
    one_way: Vec2 | None
    label: str
    flip_y: bool
    scale: float


def checked_number(value: float, field: str) -> float:
    """Poses are checked here, so that one bad body cannot make the server refuse them all."""
    if not -MAX_COORDINATE <= value <= MAX_COORDINATE:
        raise Invalid(f"must be finite and within 1e9, not {value}", field)
    return float(value)


def checked_id(value: int, field: str = "group", least: int = 0) -> int:
    if not least <= value <= MAX_ID or value != int(value):
        raise Invalid(f"must be a whole number from {least} to {MAX_ID}, not {value}", field)
    return int(value)


def checked_text(value: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"a layer or a label is a str, not {value!r}")
    value.encode()  # raises for a lone surrogate, which no request could carry
    return value


def checked_direction(value: Point | None) -> Vec2 | None:
    return None if value is None else vec2(value)


class _Trait(Generic[Value]):
    def __init__(self, check: Callable[[Any], Value]) -> None:
        self._check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, body: "Body", owner: type | None = None) -> Value:
        value: Value = self if body is None else getattr(body._traits, self._name)
        return value

    def __set__(self, body: "Body", value: Any) -> None:
        changed: dict[str, Any] = {self._name: self._check(value)}
        body._edit(body._traits._replace(**changed))


class Body:
    """Made by World.add. It shows what was last assigned, or where a move left it."""

    __slots__ = ("id", "data", "_mirror", "_x", "_y", "_angle", "_flip_x", "_traits", "_accepted")

    layer = _Trait(checked_text)
    label = _Trait(checked_text)
    group = _Trait(checked_id)
    fixed = _Trait(bool)
    sensor = _Trait(bool)
    continuous = _Trait(bool)
    one_way = _Trait(checked_direction)
    flip_y = _Trait(bool)
    scale = _Trait(float)

    def __init__(self, mirror: "Mirror", id: int, traits: Traits) -> None:
        self.id = id
        self.data: Any = None  # the caller's own
        self._mirror = mirror
        self._x = self._y = self._angle = 0.0
        self._flip_x = False
        self._traits = traits
        self._accepted: Traits | None = None  # what the server has

    def __index__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        label = f" {self.label!r}" if self.label else ""
        return f"<Body {self.id}{label} at ({self._x:g}, {self._y:g})>"

    @property
    def alive(self) -> bool:
        """False once it has been removed, or refused."""
        return self._mirror.bodies.get(self.id) is self

    @property
    def position(self) -> Vec2:
        return Vec2(self._x, self._y)

    @position.setter
    def position(self, point: Point) -> None:
        x, y = vec2(point)
        x, y = checked_number(x, "position.x"), checked_number(y, "position.y")
        self._require_alive()
        if x != self._x or y != self._y:
            self._x, self._y = x, y
            self._mirror.moved[self.id] = self

    def teleport(self, point: Point) -> None:
        """Moves it with no path between: it sweeps nothing, and the past does not blend."""
        self.position = vec2(point)
        self._mirror.teleported[self.id] = self

    @property
    def angle(self) -> float:
        """In radians, clockwise on a screen whose y points down."""
        return self._angle

    @angle.setter
    def angle(self, radians: float) -> None:
        self._require_alive()
        if checked_number(radians, "angle") != self._angle:
            self._angle = float(radians)
            self._mirror.turned[self.id] = self

    @property
    def flip_x(self) -> bool:
        return self._flip_x

    @flip_x.setter
    def flip_x(self, flipped: bool) -> None:
        self._require_alive()
        if bool(flipped) != self._flip_x:
            self._flip_x = bool(flipped)
            self._mirror.flipped[self.id] = self

    @property
    def shape(self) -> Geometry:
        """A Shape, or a tuple of its own parts as they were given. Setting it undoes any edits."""
        return self._traits.shape

    @shape.setter
    def shape(self, geometry: Geometry) -> None:
        self._edit(self._traits._replace(shape=resolve_shape(self._mirror, geometry)))

    @property
    def parts(self) -> tuple[Part, ...]:
        """Its own, or its shape's."""
        shape = self._traits.shape
        return self._mirror.shapes[shape.id] if isinstance(shape, Shape) else shape

    def _require_alive(self) -> None:
        if not self.alive:
            raise NotFound(f"body {self.id} has been removed")

    def _edit(self, traits: Traits) -> None:
        self._require_alive()
        old = self._traits
        if traits != old or (isinstance(old.shape, EditedParts) and traits.shape is not old.shape):
            self._traits = traits
            self._mirror.edited[self.id] = self

    def _encode(self, traits: Traits, *, keep_shape: bool = False) -> pb.Body:
        shape = () if keep_shape else traits.shape
        return pb.Body(
            id=self.id,
            shape=shape.id if isinstance(shape, Shape) else 0,
            parts=None if isinstance(shape, Shape) else [part.encode() for part in shape],
            keep_shape=keep_shape,
            pose=pb.Pose(
                x=self._x,
                y=self._y,
                angle=self._angle,
                flip_x=self._flip_x,
                flip_y=traits.flip_y,
                scale=0 if traits.scale == 1 else traits.scale,
            ),
            layer=traits.layer,
            group=traits.group,
            fixed=traits.fixed,
            sensor=traits.sensor,
            continuous=traits.continuous,
            one_way=encode_point(traits.one_way),
            label=traits.label,
        )


def resolve_shape(mirror: "Mirror", geometry: Geometry) -> Shape | tuple[Part, ...]:
    if isinstance(geometry, Shape):
        if geometry.id not in mirror.shapes and not mirror.follows:
            raise NotFound(f"this world has no shape {geometry.id}", "shape")
        return geometry
    parts = parts_of(geometry)
    for part in parts:
        part.encode()  # a value of the wrong type must fail here, not in every later request
    return parts
