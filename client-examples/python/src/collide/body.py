"""A world's bodies and shapes. Assigning to a body's attribute queues a change."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from collide.edits import EditedParts
from collide.errors import Invalid, NotFound
from collide.geometry import Geometry, Part, parts_of
from collide.poses import Poses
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


class Origin(NamedTuple):
    """A body as a copy of its level has it."""

    traits: Traits
    pose: tuple[float, float, float, bool]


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
        body._edit(**{self._name: self._check(value)})


class Body:
    """Made by World.add. It shows what was last assigned, or where a move left it."""

    __slots__ = (
        *("id", "data", "_mirror", "_poses", "_slot", "_flip_x"),
        *("_traits", "_sent", "_accepted", "_origin"),
    )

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
        self._poses = mirror.poses
        self._slot = mirror.poses.add(0, 0, 0)
        self._flip_x = False
        self._traits: Traits = traits
        self._sent: Traits | None = None  # what the server will have, once all is answered
        self._accepted: Traits | None = None  # what it has
        self._origin: Origin | None = None
        mirror.bodies[id] = self

    def __index__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        label = f" {self.label!r}" if self.label else ""
        return f"<Body {self.id}{label} at ({self.position.x:g}, {self.position.y:g})>"

    @property
    def alive(self) -> bool:
        """False once it has been removed, or refused."""
        return self._mirror.bodies.get(self.id) is self

    @property
    def position(self) -> Vec2:
        return Vec2(self._poses.x[self._slot], self._poses.y[self._slot])

    @position.setter
    def position(self, point: Point) -> None:
        x, y = vec2(point)
        x, y = checked_number(x, "position.x"), checked_number(y, "position.y")
        self._begin_change()
        poses, slot = self._poses, self._slot
        if x != poses.x[slot] or y != poses.y[slot]:
            poses.x[slot], poses.y[slot] = x, y
            self._mirror.outbox.moved[self.id] = None

    def teleport(self, point: Point) -> None:
        """Moves it with no path between: it sweeps nothing, and the past does not blend."""
        self.position = vec2(point)
        self._mirror.outbox.teleported[self.id] = None

    @property
    def angle(self) -> float:
        """In radians, clockwise on a screen whose y points down."""
        return self._poses.angle[self._slot]

    @angle.setter
    def angle(self, radians: float) -> None:
        self._begin_change()
        if checked_number(radians, "angle") != self.angle:
            self._poses.angle[self._slot] = radians
            self._mirror.outbox.turned[self.id] = None

    @property
    def flip_x(self) -> bool:
        return self._flip_x

    @flip_x.setter
    def flip_x(self, flipped: bool) -> None:
        self._begin_change()
        if bool(flipped) != self._flip_x:
            self._flip_x = bool(flipped)
            self._mirror.outbox.flipped[self.id] = None

    @property
    def shape(self) -> Geometry:
        """A Shape, or a tuple of its own parts as they were given. Setting it undoes any edits."""
        return self._traits.shape

    @shape.setter
    def shape(self, geometry: Geometry) -> None:
        self._edit(shape=resolve_shape(self._mirror, geometry))

    @property
    def parts(self) -> tuple[Part, ...]:
        """Its own, or its shape's."""
        shape = self._traits.shape
        return self._mirror.parts_of(shape) if isinstance(shape, Shape) else shape

    def _begin_change(self) -> None:
        if self._mirror.outbox.awaited:
            self._mirror.outbox.wait_for([self.id])
        if not self.alive:
            raise NotFound(f"body {self.id} has been removed")

    def _edit(self, **changed: Any) -> None:
        self._begin_change()
        old, traits = self._traits, self._traits._replace(**changed)
        if traits != old or (isinstance(old.shape, EditedParts) and traits.shape is not old.shape):
            self._traits = traits
            self._mirror.outbox.edited[self.id] = None

    def _confirm(self, traits: Traits) -> None:
        self._traits = self._sent = self._accepted = traits

    def _detach(self) -> None:
        """Gives up its slot. A body that has been removed still tells where it was."""
        pose = self._poses.remove(self._slot)
        self._poses = Poses()
        self._slot = self._poses.add(*pose)

    def _pose(self) -> tuple[float, float, float, bool]:
        return *self.position, self.angle, self._flip_x

    def _is_as_copied(self) -> bool:
        origin = self._origin
        return bool(origin and origin.traits is self._accepted and origin.pose == self._pose())

    def _encode(self, traits: Traits, *, keep_shape: bool = False) -> pb.Body:
        shape = () if keep_shape else traits.shape
        return pb.Body(
            id=self.id,
            shape=shape.id if isinstance(shape, Shape) else 0,
            parts=None if isinstance(shape, Shape) else [part.encode() for part in shape],
            keep_shape=keep_shape,
            pose=pb.Pose(
                x=self._poses.x[self._slot],
                y=self._poses.y[self._slot],
                angle=self.angle,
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
        if not mirror.follows:
            mirror.parts_of(geometry)  # raises if there is none
        return geometry
    parts = parts_of(geometry)
    for part in parts:
        part.encode()  # a value of the wrong type must fail here, not in every later request
    return parts
