"""Each query once: its arguments, its command, and how to read its result.

A world offers these as methods that answer at once, and a batch as methods that answer later.
"""

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, Literal, SupportsIndex, TypeAlias, TypeVar

from collide import results
from collide.body import Body, Shape
from collide.errors import NotFound
from collide.geometry import Geometry, Rect, is_numbers, parts_of
from collide.v1 import collide_pb2 as pb
from collide.vector import Point, encode_point, to_list, vec2

Answer = TypeVar("Answer", covariant=True)

# A Body, or its id.
BodyId: TypeAlias = SupportsIndex

_MODES = {
    "slide": pb.MOVE_MODE_SLIDE,
    "stop": pb.MOVE_MODE_STOP,
    "bounce": pb.MOVE_MODE_BOUNCE,
    "axes": pb.MOVE_MODE_AXES,
}


@dataclass(slots=True)
class Query(Generic[Answer]):
    command: pb.Command
    decode: Callable[[pb.Result], Answer]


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


def _id(body: BodyId | None) -> int:
    return 0 if body is None else operator.index(body)


def _amount(value: float | None) -> float | None:
    """In the protocol, 0 asks for the default. Here None does, and 0 means 0."""
    return math.ulp(0) if value == 0 else value


def _probe(given: ProbeLike) -> pb.Probe:
    if isinstance(given, Body):
        if not given.alive:
            raise NotFound(f"body {given.id} has been removed", "probe.body")
        return pb.Probe(body=given.id)
    probe = given
    if not isinstance(given, Probe):
        probe = Probe(None, given) if is_numbers(given, 2) else Probe(given)
    message = pb.Probe(from_body=_id(probe.from_body), rewound=probe.rewound)
    subject = probe.subject
    if isinstance(subject, Shape):
        message.shape = subject.id
    elif hasattr(subject, "__index__") and not hasattr(subject, "__len__"):
        # Id 0 and an empty list of parts would both be taken for a point.
        if not (id := _id(subject)):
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


def _filter(given: FilterLike) -> pb.Filter | None:
    if given is None:
        return None
    filter = given if isinstance(given, Filter) else Filter(given)
    return pb.Filter(
        layers=[filter.layers] if isinstance(filter.layers, str) else filter.layers,
        ignore=map(_id, filter.ignore),
        ignore_group=filter.ignore_group,
        sensors=filter.sensors,
        skip_removed=filter.skip_removed,
        one_way=filter.one_way,
    )


def _moment(given: MomentLike) -> pb.Moment | None:
    if given is None:
        return None
    moment = given if isinstance(given, Moment) else Moment(given)
    span = pb.Span(first=moment.between[0], last=moment.between[1]) if moment.between else None
    return pb.Moment(time=moment.time, clamp=moment.clamp, between=span)


def _scope(filter: FilterLike, at: MomentLike) -> dict[str, Any]:
    return {"filter": _filter(filter), "at": _moment(at)}


def _contacts(result: pb.Result) -> results.Contacts:
    return results.Contacts.decode(result.contacts)


def _packed_contacts(result: pb.Result) -> results.PackedContacts:
    return results.PackedContacts.decode(result.contacts)


def _hits(result: pb.Result) -> results.Hits:
    return results.Hits.decode(result.hits)


def step(
    time: float | None = None,
    *,
    contacts: bool = True,
    within: float | None = None,
    pairs_only: bool = False,
) -> Query[results.Tick]:
    """Records the present as a frame, at `time` or else the last plus 1, and finds contacts."""
    options = pb.ContactOptions(within=within, pairs_only=pairs_only) if contacts else None
    command = pb.Command(step=pb.Step(time=time, contacts=options))
    return Query(command, lambda result: results.Tick.decode(result.stepped))


def step_packed(
    time: float | None = None, *, within: float | None = None, pairs_only: bool = False
) -> Query[results.PackedTick]:
    """As step, with the contacts as arrays: for thousands in a tick."""
    command = step(time, within=within, pairs_only=pairs_only).command
    command.step.contacts.packed = True
    return Query(command, lambda result: results.PackedTick.decode(result.stepped))


def find_contacts(
    *,
    within: float | None = None,
    pairs_only: bool = False,
    filter: FilterLike = None,
    at: MomentLike = None,
) -> Query[results.Contacts]:
    """Every pair of bodies that overlap, or are at most `within` apart. It records nothing."""
    options = pb.ContactOptions(within=within, pairs_only=pairs_only)
    message = pb.FindContacts(options=options, **_scope(filter, at))
    return Query(pb.Command(find_contacts=message), _contacts)


def find_contacts_packed(
    *,
    within: float | None = None,
    pairs_only: bool = False,
    filter: FilterLike = None,
    at: MomentLike = None,
) -> Query[results.PackedContacts]:
    """As find_contacts, in arrays."""
    command = find_contacts(within=within, pairs_only=pairs_only, filter=filter, at=at).command
    command.find_contacts.options.packed = True
    return Query(command, _packed_contacts)


def test_pair(a: ProbeLike, b: ProbeLike, *, area: bool = False) -> Query[results.Pair]:
    """Two probes against each other, whatever their layers. `area` is for two unrotated masks."""
    message = pb.TestPair(a=_probe(a), b=_probe(b), area=area)
    return Query(pb.Command(test_pair=message), lambda result: results.Pair.decode(result.pair))


def overlap(
    probe: ProbeLike,
    *,
    within: float | None = None,
    pairs_only: bool = False,
    filter: FilterLike = None,
    at: MomentLike = None,
) -> Query[results.Contacts]:
    """The bodies that the probe overlaps, or comes `within` a distance of, by id."""
    options = pb.ContactOptions(within=within, pairs_only=pairs_only)
    message = pb.Overlap(probe=_probe(probe), options=options, **_scope(filter, at))
    return Query(pb.Command(overlap=message), _contacts)


def overlap_packed(
    probe: ProbeLike,
    *,
    within: float | None = None,
    pairs_only: bool = False,
    filter: FilterLike = None,
    at: MomentLike = None,
) -> Query[results.PackedContacts]:
    """As overlap, in arrays."""
    command = overlap(probe, within=within, pairs_only=pairs_only, filter=filter, at=at).command
    command.overlap.options.packed = True
    return Query(command, _packed_contacts)


def nearest(
    probe: ProbeLike,
    count: int = 1,
    *,
    max_distance: float | None = None,
    filter: FilterLike = None,
    at: MomentLike = None,
) -> Query[results.Contacts]:
    """The bodies closest to the probe, nearest first."""
    message = pb.Nearest(
        probe=_probe(probe), count=count, max_distance=_amount(max_distance), **_scope(filter, at)
    )
    return Query(pb.Command(nearest=message), _contacts)


def raycast(
    start: Point,
    end: Point,
    *,
    max_hits: int = 1,
    skip_inside: bool = False,
    from_body: BodyId | None = None,
    filter: FilterLike = None,
    at: MomentLike = None,
) -> Query[results.Hits]:
    """What a ray meets. With `from_body`, both ends are offsets from that body."""
    message = pb.Raycast(
        start=encode_point(start),
        end=encode_point(end),
        max_hits=max_hits,
        skip_inside=skip_inside,
        from_body=_id(from_body),
        **_scope(filter, at),
    )
    return Query(pb.Command(raycast=message), _hits)


def _columns(points: Any, count: int) -> tuple[list[float], list[float]]:
    rows = [vec2(points)] * count if is_numbers(points, 2) else to_list(points)
    return [x for x, _ in rows], [y for _, y in rows]


def raycasts(
    starts: Point | Iterable[Point],
    ends: Iterable[Point],
    *,
    radius: float = 0,
    skip_inside: bool = False,
    from_body: BodyId | None = None,
    filter: FilterLike = None,
    at: MomentLike = None,
) -> Query[results.PackedHits]:
    """The nearest hit of each of many rays, or swept circles. They may share one start."""
    end_x, end_y = _columns(ends, 1)
    start_x, start_y = _columns(starts, len(end_x))
    message = pb.Raycasts(
        start_x=start_x,
        start_y=start_y,
        end_x=end_x,
        end_y=end_y,
        radius=radius,
        skip_inside=skip_inside,
        from_body=_id(from_body),
        **_scope(filter, at),
    )
    return Query(
        pb.Command(raycasts=message), lambda result: results.PackedHits.decode(result.packed_hits)
    )


def sweep(
    probe: ProbeLike,
    delta: Point,
    *,
    turn: float = 0,
    max_hits: int = 1,
    skip_inside: bool = False,
    filter: FilterLike = None,
    at: MomentLike = None,
) -> Query[results.Hits]:
    """What the probe would meet if it moved by `delta`, turning by `turn` radians on the way."""
    message = pb.Sweep(
        probe=_probe(probe),
        delta=encode_point(delta),
        turn=turn,
        max_hits=max_hits,
        skip_inside=skip_inside,
        **_scope(filter, at),
    )
    return Query(pb.Command(sweep=message), _hits)


def move(
    probe: ProbeLike,
    delta: Point,
    mode: Literal["slide", "stop", "bounce", "axes"] = "slide",
    *,
    apply: bool | None = None,
    velocity: Point | None = None,
    restitution: float | None = None,
    friction: float = 0,
    up: Point | None = None,
    max_slope: float | None = None,
    snap: float = 0,
    step_height: float = 0,
    drop_through: bool = False,
    one_way_margin: float = 0,
    max_push: float | None = None,
    filter: FilterLike = None,
    at: MomentLike = None,
) -> Query[results.Moved]:
    """Moves the probe by `delta` without passing through anything.

    A Body takes the position reached, unless `apply` is False or the move is in the past.
    `velocity` comes back as the surfaces changed it. A platformer passes `up=(0, -1)`.
    """
    if mode not in _MODES:
        raise ValueError(f"mode is one of {', '.join(_MODES)}, not {mode!r}")
    message = pb.Move(
        probe=_probe(probe),
        delta=encode_point(delta),
        mode=_MODES[mode],
        apply=isinstance(probe, Body) and at is None if apply is None else apply,
        velocity=encode_point(velocity),
        restitution=restitution,
        friction=friction,
        up=encode_point(up),
        max_slope=_amount(max_slope),
        snap=snap,
        step_height=step_height,
        drop_through=drop_through,
        one_way_margin=one_way_margin,
        max_push=_amount(max_push),
        **_scope(filter, at),
    )
    return Query(pb.Command(move=message), lambda result: results.Moved.decode(result.moved))


def check_shot(
    start: Point,
    end: Point,
    *,
    shooter: BodyId | None = None,
    target: BodyId | None = None,
    radius: float = 0,
    forgiveness: float = 0,
    reach: float | None = None,
    from_body: BodyId | None = None,
    filter: FilterLike = None,
    at: MomentLike = None,
) -> Query[results.Shot]:
    """Judges a player's claim to have hit `target`, in the world as that player saw it `at`."""
    message = pb.CheckShot(
        start=encode_point(start),
        end=encode_point(end),
        shooter=_id(shooter),
        target=_id(target),
        radius=radius,
        forgiveness=forgiveness,
        reach=reach,
        from_body=_id(from_body),
        **_scope(filter, at),
    )
    return Query(pb.Command(check_shot=message), lambda result: results.Shot.decode(result.shot))


def get_bodies(*bodies: BodyId, at: MomentLike = None) -> Query[results.Bodies]:
    """The server's view of these bodies, or with none given of all. Absent ones are left out."""
    command = pb.Command(get_bodies=pb.GetBodies(ids=map(_id, bodies), at=_moment(at)))
    return Query(command, lambda result: results.Bodies.decode(result.bodies))


def await_frame(after: float | None = None, *, timeout: float = 5) -> Query[results.WorldInfo]:
    """Waits for a frame later than `after`, or else for one that this reader has not seen."""
    command = pb.Command(await_frame=pb.AwaitFrame(after=after, timeout_seconds=_amount(timeout)))
    return Query(command, lambda result: results.WorldInfo.decode(result.info.world))


def describe() -> Query[results.Info]:
    """The server's version and limits, and this world's figures."""
    command = pb.Command(describe=pb.Describe())
    return Query(command, lambda result: results.Info.decode(result.info))


def list_worlds() -> Query[list[results.WorldInfo]]:
    """The server's named worlds."""
    return Query(
        pb.Command(list_worlds=pb.ListWorlds()),
        lambda result: [results.WorldInfo.decode(world) for world in result.worlds.worlds],
    )


def draw(
    view: Rect | Iterable[float] | None = None,
    *,
    width: int = 1024,
    svg: bool = False,
    at: MomentLike = None,
) -> Query[results.Picture]:
    """A picture of the world. In a batch it also shows the queries that came before it."""
    window = None if view is None else (view if isinstance(view, Rect) else Rect(*view))
    message = pb.Draw(
        view=window.encode().rect if window else None, width=width, svg=svg, at=_moment(at)
    )
    return Query(pb.Command(draw=message), lambda result: results.Picture.decode(result.picture))


def save(*, history: bool = False) -> Query[bytes]:
    """The world as a binary scene, which World.load and `collide run` read."""
    command = pb.Command(save=pb.Save(history=history))
    return Query(command, lambda result: bytes(result.scene.SerializeToString()))
