"""What queries answer. Bodies are given by id; collide.proto explains each field."""

import bisect
import enum
from collections.abc import Iterator
from dataclasses import dataclass, field

from collide.packing import Array, arrays_of
from collide.v1 import collide_pb2 as pb
from collide.vector import Vec2, decode_point


@dataclass(slots=True)
class Feature:
    """Where on a body: which part, and which of its edges or cells."""

    part: int
    name: str
    element: int

    @classmethod
    def decode(cls, message: pb.Feature) -> "Feature":
        return cls(message.part, message.name, message.element)


@dataclass(slots=True)
class Contact:
    a: int
    b: int
    push: Vec2  # the shortest move of a that ends the overlap
    normal: Vec2  # from b towards a
    depth: float
    distance: float
    point: Vec2  # on b
    feature_a: Feature
    feature_b: Feature
    sensor: bool
    began: bool
    swept: bool
    fraction: float
    approximate: bool
    removed: bool

    @classmethod
    def decode(cls, message: pb.Contact) -> "Contact":
        return cls(
            message.a,
            message.b,
            decode_point(message.push),
            decode_point(message.normal),
            message.depth,
            message.distance,
            decode_point(message.point),
            Feature.decode(message.feature_a),
            Feature.decode(message.feature_b),
            message.sensor,
            message.began,
            message.swept,
            message.fraction,
            message.approximate,
            message.removed,
        )


class Contacts(list[Contact]):
    """A list that also tells which time a query about the past used."""

    time: float

    @classmethod
    def decode(cls, message: pb.Contacts) -> "Contacts":
        contacts = cls(map(Contact.decode, message.contacts))
        contacts.time = message.time
        return contacts


class ContactFlag(enum.IntFlag):
    SENSOR = 1
    BEGAN = 2
    SWEPT = 4
    APPROXIMATE = 8
    REMOVED = 16


@dataclass(slots=True, eq=False)
class PackedContacts:
    """Parallel arrays, with an entry for each contact."""

    a: Array
    b: Array
    push_x: Array
    push_y: Array
    flags: Array  # of ContactFlag
    time: float

    def __len__(self) -> int:
        return len(self.a)

    @classmethod
    def decode(cls, message: pb.Contacts) -> "PackedContacts":
        a, b, push_x, push_y, flags = arrays_of(
            message.packed, "a", "b", "push_x", "push_y", "flags"
        )
        return cls(a, b, push_x, push_y, flags, message.time)


def _ended(message: pb.Stepped) -> list[tuple[int, int]]:
    return [(pair.a, pair.b) for pair in message.ended]


@dataclass(slots=True)
class Tick:
    time: float
    contacts: Contacts
    ended: list[tuple[int, int]]

    @property
    def began(self) -> list[Contact]:
        return [contact for contact in self.contacts if contact.began]

    @classmethod
    def decode(cls, message: pb.Stepped) -> "Tick":
        return cls(message.time, Contacts.decode(message.contacts), _ended(message))


@dataclass(slots=True, eq=False)
class PackedTick:
    time: float
    contacts: PackedContacts
    _message: pb.Stepped = field(repr=False)

    @property
    def ended(self) -> list[tuple[int, int]]:
        """Decoded only if it is asked for, as these do not come packed."""
        return _ended(self._message)

    @classmethod
    def decode(cls, message: pb.Stepped) -> "PackedTick":
        return cls(message.time, PackedContacts.decode(message.contacts), message)


@dataclass(slots=True)
class Pair:
    """True if the two overlap."""

    overlap: bool
    contact: Contact
    area: float
    time: float = 0

    def __bool__(self) -> bool:
        return self.overlap

    @classmethod
    def decode(cls, message: pb.PairResult) -> "Pair":
        return cls(message.overlap, Contact.decode(message.contact), message.area, message.time)


@dataclass(slots=True)
class Hit:
    body: int
    fraction: float  # of the path
    point: Vec2
    normal: Vec2  # (0, 0) when `inside`
    feature: Feature
    inside: bool
    removed: bool
    exit_fraction: float = 0  # with `pierce`
    time: float = 0  # with `until`

    @classmethod
    def decode(cls, message: pb.Hit) -> "Hit":
        return cls(
            message.body,
            message.fraction,
            decode_point(message.point),
            decode_point(message.normal),
            Feature.decode(message.feature),
            message.inside,
            message.removed,
            message.exit_fraction,
            message.time,
        )


class Hits(list[Hit]):
    """Nearest first, and empty for a miss. `time` is the one that a query about the past used."""

    time: float

    @property
    def first(self) -> Hit | None:
        return self[0] if self else None

    @classmethod
    def decode(cls, message: pb.Hits) -> "Hits":
        hits = cls(map(Hit.decode, message.hits))
        hits.time = message.time
        return hits


class HitFlag(enum.IntFlag):
    INSIDE = 1
    REMOVED = 16


@dataclass(slots=True, eq=False)
class PackedHits:
    """Parallel arrays, with an entry for each ray. A miss is body 0, at fraction 1."""

    body: Array
    fraction: Array
    normal_x: Array
    normal_y: Array
    part: Array
    flags: Array  # of HitFlag
    time: float

    def __len__(self) -> int:
        return len(self.body)

    @classmethod
    def decode(cls, message: pb.PackedHits) -> "PackedHits":
        names = ("body", "fraction", "normal_x", "normal_y", "part", "flags")
        body, fraction, normal_x, normal_y, part, flags = arrays_of(message, *names)
        return cls(body, fraction, normal_x, normal_y, part, flags, message.time)


@dataclass(slots=True)
class Moved:
    position: Vec2
    velocity: Vec2
    hits: list[Hit]
    sensors: list[int]
    floor: int | None  # the body that it stands on
    hit_wall: bool
    hit_ceiling: bool
    push: Vec2
    stuck: bool
    time: float
    approximate: bool = False  # `push` may not be the shortest

    @classmethod
    def decode(cls, message: pb.Moved) -> "Moved":
        return cls(
            decode_point(message.position),
            decode_point(message.velocity),
            [Hit.decode(hit) for hit in message.hits],
            list(message.sensors),
            message.floor or None,
            message.hit_wall,
            message.hit_ceiling,
            decode_point(message.push),
            message.stuck,
            message.time,
            message.approximate,
        )


class MoveFlag(enum.IntFlag):
    HIT_WALL = 1
    HIT_CEILING = 2
    STUCK = 4
    NO_BODY = 8
    APPROXIMATE = 16


@dataclass(slots=True, eq=False)
class PackedMoved:
    """Parallel arrays, with an entry for each move. That of a missing body is zeros and NO_BODY."""

    x: Array
    y: Array
    velocity_x: Array
    velocity_y: Array
    floor: Array  # 0 for none; the next tick's `ride`
    flags: Array  # of MoveFlag
    sensors: list[tuple[int, int]]  # a body, and a sensor that it crossed
    time: float

    def __len__(self) -> int:
        return len(self.x)

    @classmethod
    def decode(cls, message: pb.PackedMoved) -> "PackedMoved":
        names = ("x", "y", "velocity_x", "velocity_y", "floor", "flags")
        x, y, velocity_x, velocity_y, floor, flags = arrays_of(message, *names)
        sensors = [(pair.a, pair.b) for pair in message.sensors]
        return cls(x, y, velocity_x, velocity_y, floor, flags, sensors, message.time)


@dataclass(slots=True)
class Pose:
    position: Vec2
    angle: float
    flip_x: bool
    flip_y: bool
    scale: float

    @classmethod
    def decode(cls, message: pb.Pose) -> "Pose":
        position = decode_point(message)
        return cls(position, message.angle, message.flip_x, message.flip_y, message.scale or 1.0)


class Verdict(enum.Enum):
    HIT = pb.VERDICT_HIT
    MISS = pb.VERDICT_MISS
    BLOCKED = pb.VERDICT_BLOCKED
    ABSENT = pb.VERDICT_ABSENT
    BAD_ORIGIN = pb.VERDICT_BAD_ORIGIN


@dataclass(slots=True)
class Shot:
    """True only for a HIT."""

    verdict: Verdict
    hit: Hit | None  # on the target, or on what blocked the shot
    miss_distance: float
    target_pose: Pose | None
    time: float

    def __bool__(self) -> bool:
        return self.verdict is Verdict.HIT

    @classmethod
    def decode(cls, message: pb.Shot) -> "Shot":
        return cls(
            Verdict(message.verdict),
            Hit.decode(message.hit) if message.HasField("hit") else None,
            message.miss_distance,
            Pose.decode(message.target_pose) if message.HasField("target_pose") else None,
            message.time,
        )


class SightFlag(enum.IntFlag):
    BY_MARGIN = 1
    REMOVED = 16


@dataclass(slots=True)
class Sighting:
    eye: int  # an index into the eyes that were given
    target: int
    distance: float  # to the target's nearest point, seen or not
    exposure: float | None  # if it was asked for
    by_margin: bool  # it is not in sight, but could come into it
    removed: bool


@dataclass(slots=True, eq=False)
class Seen:
    """Parallel arrays, by eye and then by target. Iterating gives a Sighting for each entry."""

    eye: Array
    target: Array
    distance: Array
    exposure: Array  # empty unless it was asked for
    flags: Array  # of SightFlag
    time: float

    def __len__(self) -> int:
        return len(self.eye)

    def __iter__(self) -> Iterator[Sighting]:
        for i, flags in enumerate(map(int, self.flags)):
            yield Sighting(
                int(self.eye[i]),
                int(self.target[i]),
                float(self.distance[i]),
                float(self.exposure[i]) if len(self.exposure) else None,
                bool(flags & SightFlag.BY_MARGIN),
                bool(flags & SightFlag.REMOVED),
            )

    def targets_of(self, eye: int) -> list[int]:
        """The ids that are listed for the eye with this index."""
        first, end = bisect.bisect_left(self.eye, eye), bisect.bisect_right(self.eye, eye)
        return list(map(int, self.target[first:end]))

    @classmethod
    def decode(cls, message: pb.Seen) -> "Seen":
        names = ("eye", "target", "distance", "exposure", "flags")
        eye, target, distance, exposure, flags = arrays_of(message, *names)
        return cls(eye, target, distance, exposure, flags, message.time)


class Area(list[Vec2]):
    """A polygon, by rising angle. `time` is the one that a query about the past used."""

    time: float

    @classmethod
    def decode(cls, message: pb.Area) -> "Area":
        area = cls(map(Vec2, message.points[::2], message.points[1::2]))
        area.time = message.time
        return area
