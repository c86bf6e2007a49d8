"""What many queries take: a probe, a filter and a moment."""

import math
import operator
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, SupportsIndex, TypeAlias

from collide.body import MAX_ID, Body, Shape, checked_id
from collide.errors import NotFound
from collide.geometry import Geometry, is_numbers, parts_of
from collide.v1 import collide_pb2 as pb
from collide.vector import Point, vec2

# A Body, or its id.
BodyId: TypeAlias = SupportsIndex


@dataclass(frozen=True)
class Filter:
    """Which bodies a query sees. Where a filter is wanted, a layer's name will also do."""

    layers: str | Iterable[str] = ()
    _: KW_ONLY
    ignore: Iterable[BodyId] = ()
    ignore_group: int = 0
    sensors: bool = False
    skip_removed: bool = False
    one_way: bool = False


@dataclass(frozen=True)
class Moment:
    """A time in the past. Where a moment is wanted, a number will also do."""

    time: float
    _: KW_ONLY
    clamp: bool = False  # use the nearest time in history instead of failing
    between: tuple[float, float] | None = None  # the two frames that a client blended


@dataclass(frozen=True)
class Probe:
    """A body, a Shape or any geometry at a pose of the query's own; with None, a point.

    Where a probe is wanted, any of those will also do, and so will a point (x, y).
    """

    subject: Geometry = None
    position: Point | None = None  # without one, a body keeps its whole pose
    angle: float = 0
    _: KW_ONLY
    flip_x: bool = False
    flip_y: bool = False
    scale: float = 1
    from_body: BodyId | None = None  # `position` is an offset from this body
    rewound: bool = False  # take the body as it was at the query's moment


ProbeLike: TypeAlias = Any
FilterLike: TypeAlias = Filter | str | None
MomentLike: TypeAlias = Moment | float | None


def id_of(body: BodyId | None) -> int:
    return 0 if body is None else operator.index(body)


def live_ids_of(bodies: Iterable[BodyId | None], field: str) -> list[int]:
    """A Body that has been removed is 0, like None: another may have its id by now."""
    ids = [
        (body.id if body.alive else 0) if isinstance(body, Body) else id_of(body) for body in bodies
    ]
    if ids and not 0 <= min(ids) <= max(ids) <= MAX_ID:
        for index, id in enumerate(ids):
            checked_id(id, f"{field}[{index}]")
    return ids


def amount_of(value: float | None) -> float | None:
    """In the protocol, 0 asks for the default. Here None does, and 0 means 0."""
    return math.ulp(0) if value == 0 else value


def encode_probe(given: ProbeLike) -> pb.Probe:
    if isinstance(given, Body):
        if not given.alive:
            raise NotFound(f"body {given.id} has been removed", "probe.body")
        return pb.Probe(body=given.id)
    probe = given
    if not isinstance(given, Probe):
        probe = Probe(None, given) if is_numbers(given, 2) else Probe(given)
    message = pb.Probe(from_body=id_of(probe.from_body), rewound=probe.rewound)
    subject = probe.subject
    if isinstance(subject, Shape):
        message.shape = subject.id
    elif hasattr(subject, "__index__") and not hasattr(subject, "__len__"):
        # Id 0 and an empty list of parts would both be taken for a point.
        if not (id := id_of(subject)):
            raise NotFound("there is no body 0", "probe.body")
        message.body = id
    elif subject is not None:
        if not (parts := parts_of(subject)):
            raise TypeError("a probe needs at least one part")
        message.parts.extend(part.encode() for part in parts)
    turned = probe.angle or probe.flip_x or probe.flip_y or probe.scale != 1
    if message.body and turned and probe.position is None:
        raise TypeError("a probe replaces a body's whole pose, so give its position too")
    if turned or probe.position is not None:
        pose = message.pose
        pose.x, pose.y = (0, 0) if probe.position is None else vec2(probe.position)
        pose.angle, pose.scale = probe.angle, probe.scale
        pose.flip_x, pose.flip_y = probe.flip_x, probe.flip_y
    return message


def encode_filter(given: FilterLike) -> pb.Filter | None:
    if given is None:
        return None
    filter = given if isinstance(given, Filter) else Filter(given)
    return pb.Filter(
        layers=[filter.layers] if isinstance(filter.layers, str) else filter.layers,
        ignore=map(id_of, filter.ignore),
        ignore_group=filter.ignore_group,
        sensors=filter.sensors,
        skip_removed=filter.skip_removed,
        one_way=filter.one_way,
    )


def encode_moment(given: MomentLike) -> pb.Moment | None:
    if given is None:
        return None
    moment = given if isinstance(given, Moment) else Moment(given)
    span = pb.Span(first=moment.between[0], last=moment.between[1]) if moment.between else None
    return pb.Moment(time=moment.time, clamp=moment.clamp, between=span)


def scope_of(filter: FilterLike, at: MomentLike) -> dict[str, Any]:
    return {"filter": encode_filter(filter), "at": encode_moment(at)}
