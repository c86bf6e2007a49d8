"""Each query once: its arguments, its command, and how to read its result.

A world offers these as methods that answer at once, and a batch as methods that answer later.
"""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    Literal,
    ParamSpec,
    Protocol,
    TypeVar,
    cast,
    overload,
)

from collide import packing, results, state
from collide.arguments import (
    BodyId,
    FilterLike,
    MomentLike,
    ProbeLike,
    amount_of,
    encode_filter,
    encode_moment,
    encode_probe,
    id_of,
    live_ids_of,
    scope_of,
)
from collide.body import Body, Shape
from collide.edits import Edited, Patch
from collide.errors import Invalid
from collide.geometry import Rect, is_numbers
from collide.update import Update
from collide.v1 import collide_pb2 as pb
from collide.vector import Point, encode_point, to_list, vec2

if TYPE_CHECKING:
    from collide.batch import Batch, Reply
    from collide.client import Client

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer", covariant=True)
Value = TypeVar("Value")

MoveMode = Literal["slide", "stop", "bounce", "axes"]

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
    contacts = {"within": within, "pairs_only": pairs_only, "packed": True}
    command = pb.Command(step={"time": time, "contacts": contacts})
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
    message = pb.FindContacts(options=options, **scope_of(filter, at))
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


def test_pair(
    a: ProbeLike, b: ProbeLike, *, area: bool = False, at: MomentLike = None
) -> Query[results.Pair]:
    """Two probes against each other, whatever their layers.

    `area` is for two unrotated masks. `at` affects only a Probe that is `rewound`.
    """
    message = pb.TestPair(a=encode_probe(a), b=encode_probe(b), area=area, at=encode_moment(at))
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
    message = pb.Overlap(probe=encode_probe(probe), options=options, **scope_of(filter, at))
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
        probe=encode_probe(probe),
        count=count,
        max_distance=amount_of(max_distance),
        **scope_of(filter, at),
    )
    return Query(pb.Command(nearest=message), _contacts)


def raycast(
    start: Point,
    end: Point,
    *,
    max_hits: int | None = None,
    skip_inside: bool = False,
    pierce: bool = False,
    from_body: BodyId | None = None,
    filter: FilterLike = None,
    at: MomentLike = None,
) -> Query[results.Hits]:
    """The first body that a ray meets, or with `pierce` every stretch that it passes through.

    `max_hits` asks for another number. With `from_body`, both ends are offsets from that body.
    """
    message = pb.Raycast(
        start=encode_point(start),
        end=encode_point(end),
        max_hits=max_hits,
        skip_inside=skip_inside,
        pierce=pierce,
        from_body=id_of(from_body),
        **scope_of(filter, at),
    )
    return Query(pb.Command(raycast=message), _hits)


def _column(values: Any, count: int) -> list[Any]:
    return to_list(values) if isinstance(values, Iterable) else [values] * count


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
        from_body=id_of(from_body),
        **scope_of(filter, at),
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
    until: MomentLike = None,
) -> Query[results.Hits]:
    """What the probe would meet if it moved by `delta`, turning by `turn` radians on the way.

    With `until`, that takes from `at` until then, and the world moves meanwhile.
    """
    message = pb.Sweep(
        probe=encode_probe(probe),
        delta=encode_point(delta),
        turn=turn,
        max_hits=max_hits,
        skip_inside=skip_inside,
        until=encode_moment(until),
        **scope_of(filter, at),
    )
    return Query(pb.Command(sweep=message), _hits)


def _move_rules(
    mode: MoveMode, up: Point | None, max_slope: float | None, max_push: float | None, **rest: Any
) -> pb.Move:
    if mode not in _MODES:
        raise ValueError(f"mode is one of {', '.join(_MODES)}, not {mode!r}")
    return pb.Move(
        mode=_MODES[mode],
        up=encode_point(up),
        max_slope=amount_of(max_slope),
        max_push=amount_of(max_push),
        **rest,
    )


def move(
    probe: ProbeLike,
    delta: Point,
    mode: MoveMode = "slide",
    *,
    apply: bool | None = None,
    velocity: Point | None = None,
    restitution: float | None = None,
    friction: float = 0,
    grip: float = 0,
    rest_speed: float = 0,
    up: Point | None = None,
    max_slope: float | None = None,
    snap: float = 0,
    step_height: float = 0,
    step_width: float = 0,
    ride: BodyId | None = None,
    drop_through: bool = False,
    one_way_margin: float = 0,
    max_push: float | None = None,
    filter: FilterLike = None,
    at: MomentLike = None,
) -> Query[results.Moved]:
    """Moves the probe by `delta` without passing through anything.

    A Body takes the position reached, unless `apply` is False or the move is in the past.
    `velocity` comes back as the surfaces changed it. A platformer passes `up=(0, -1)`, and last
    tick's `floor` as `ride`: that body first carries it, as it has moved since the last step.
    """
    message = _move_rules(
        mode,
        up,
        max_slope,
        max_push,
        probe=encode_probe(probe),
        delta=encode_point(delta),
        apply=isinstance(probe, Body) and at is None if apply is None else apply,
        velocity=encode_point(velocity),
        restitution=restitution,
        friction=friction,
        grip=grip,
        rest_speed=rest_speed,
        snap=snap,
        step_height=step_height,
        step_width=step_width,
        ride=id_of(ride),
        drop_through=drop_through,
        one_way_margin=one_way_margin,
        **scope_of(filter, at),
    )
    return Query(pb.Command(move=message), lambda result: results.Moved.decode(result.moved))


def moves(
    bodies: Iterable[BodyId],
    delta: Point | Iterable[Point],
    mode: MoveMode = "slide",
    *,
    apply: bool | None = None,
    velocity: Point | Iterable[Point] | None = None,
    snap: float | Iterable[float] | None = None,
    ride: BodyId | Iterable[BodyId | None] | None = None,
    restitution: float | None = None,
    friction: float = 0,
    grip: float = 0,
    rest_speed: float = 0,
    up: Point | None = None,
    max_slope: float | None = None,
    step_height: float = 0,
    step_width: float = 0,
    drop_through: bool = False,
    one_way_margin: float = 0,
    max_push: float | None = None,
    filter: FilterLike = None,
    at: MomentLike = None,
) -> Query[results.PackedMoved]:
    """As a move of each body in turn, at far less cost. If it fails, none has moved.

    `delta`, `velocity`, `snap` and `ride` are one for all, or one for each. As in move, `apply` is
    the default for Body objects and not for ids, so a mixture of the two must give it.
    """
    listed = to_list(bodies)
    if apply is None:
        are_objects = {isinstance(body, Body) for body in listed}
        if len(are_objects) > 1 and at is None:
            raise TypeError("with both Body objects and ids, say whether to `apply` the moves")
        apply = True in are_objects and at is None
    rules = _move_rules(
        mode,
        up,
        max_slope,
        max_push,
        apply=apply,
        restitution=restitution,
        friction=friction,
        grip=grip,
        rest_speed=rest_speed,
        step_height=step_height,
        step_width=step_width,
        drop_through=drop_through,
        one_way_margin=one_way_margin,
        **scope_of(filter, at),
    )
    count = len(listed)
    columns: dict[str, list[Any]] = {"ids": live_ids_of(listed, "moves.ids")}
    for name, points in (("delta", delta), ("velocity", velocity)):
        if points is not None:
            columns[f"{name}_x"], columns[f"{name}_y"] = _columns(points, count)
    if snap is not None:
        columns["snap"] = _column(snap, count)
    if ride is not None:
        columns["ride"] = live_ids_of(_column(ride, count), "moves.ride")
    for name, column in columns.items():
        if len(column) != count:  # the server would take an empty one for zeros
            raise Invalid(f"has {len(column)} values for {count} bodies", f"moves.{name}")
    command = pb.Command(moves=pb.Moves(rules=rules))
    command.moves.MergeFromString(packing.encode(pb.Moves, columns))
    return Query(command, lambda result: results.PackedMoved.decode(result.packed_moved))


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
    until: MomentLike = None,
    tag: str = "",
) -> Query[results.Shot]:
    """Judges a player's claim to have hit `target`, in the world as that player saw it `at`.

    With `until`, the shot flies from `at` until then, and the world moves meanwhile. `tag` is the
    game's own name for the shot, by which a recording can be searched.
    """
    message = pb.CheckShot(
        start=encode_point(start),
        end=encode_point(end),
        shooter=id_of(shooter),
        target=id_of(target),
        radius=radius,
        forgiveness=forgiveness,
        reach=reach,
        tag=tag,
        until=encode_moment(until),
        from_body=id_of(from_body),
        **scope_of(filter, at),
    )
    return Query(pb.Command(check_shot=message), lambda result: results.Shot.decode(result.shot))


def look(
    eyes: Iterable[BodyId] | Iterable[Point],
    range: float,
    *,
    offset: Point | Iterable[Point] | None = None,
    facing: float | Iterable[float] | None = None,
    half_angle: float | None = None,
    targets: FilterLike = None,
    blockers: FilterLike = None,
    exposure: bool = False,
    margin: float = 0,
    at: MomentLike = None,
) -> Query[results.Seen]:
    """Which targets each eye sees. The eyes are bodies, each blind to itself, or else points.

    `offset` moves the eyes from their bodies. It and `facing` are one for all, or one for each.
    """
    listed: list[Any] = to_list(eyes)
    message = pb.Look(
        half_angle=amount_of(half_angle),
        range=range,
        targets=encode_filter(targets),
        blockers=encode_filter(blockers),
        exposure=exposure,
        margin=margin,
        at=encode_moment(at),
    )
    if not listed or not is_numbers(listed[0], 2):
        message.bodies.extend(map(id_of, listed))
    elif offset is None:
        offset = listed
    else:
        raise TypeError("`offset` is for eyes that are bodies")
    if offset is not None:
        message.x[:], message.y[:] = _columns(offset, len(listed))
    if facing is not None:
        message.facing.extend(_column(facing, len(listed)))
    return Query(pb.Command(look=message), lambda result: results.Seen.decode(result.seen))


def visible_area(
    eye: Point,
    range: float,
    *,
    from_body: BodyId | None = None,
    facing: float = 0,
    half_angle: float | None = None,
    blockers: FilterLike = None,
    max_error: float | None = None,
    at: MomentLike = None,
) -> Query[results.Area]:
    """The outline of all that an eye sees. With `from_body`, `eye` is an offset from that body."""
    message = pb.VisibleArea(
        eye=encode_point(eye),
        from_body=id_of(from_body),
        facing=facing,
        half_angle=amount_of(half_angle),
        range=range,
        blockers=encode_filter(blockers),
        max_error=amount_of(max_error),
        at=encode_moment(at),
    )
    return Query(pb.Command(visible_area=message), lambda result: results.Area.decode(result.area))


def edit_mask(
    body: BodyId, brush: ProbeLike | Patch, *, part: int = 0, fill: bool = False
) -> Query[Edited]:
    """Empties the cells of a body's mask whose centres the brush covers, or fills them.

    The brush is in the world, like any probe. A Patch replaces its block of cells instead.
    """
    message = pb.EditMask(body=id_of(body), part=part, fill=fill)
    if isinstance(brush, Patch):
        message.patch.CopyFrom(brush.encode())
    else:
        message.brush.CopyFrom(encode_probe(brush))
    return Query(pb.Command(edit_mask=message), lambda result: Edited.decode(result.edited))


def get_bodies(*bodies: BodyId, at: MomentLike = None) -> Query[state.Bodies]:
    """The server's view of these bodies, or with none given of all. Absent ones are left out."""
    command = pb.Command(get_bodies=pb.GetBodies(ids=map(id_of, bodies), at=encode_moment(at)))
    return Query(command, lambda result: state.Bodies.decode(result.bodies))


def get_shapes(*shapes: Shape | int, at: MomentLike = None) -> Query[state.Shapes]:
    """The parts of these uploaded shapes, or with none given of all. Absent ones are left out."""
    ids = [shape.id if isinstance(shape, Shape) else shape for shape in shapes]
    command = pb.Command(get_shapes=pb.GetShapes(ids=ids, at=encode_moment(at)))
    return Query(command, lambda result: state.Shapes.decode(result.shapes))


def await_frame(after: float | None = None, *, timeout: float = 5) -> Query[state.WorldInfo]:
    """Waits for a frame later than `after`, or else for one that this reader has not seen."""
    command = pb.Command(await_frame=pb.AwaitFrame(after=after, timeout_seconds=amount_of(timeout)))
    return Query(command, lambda result: state.WorldInfo.decode(result.info.world))


def describe() -> Query[state.Info]:
    """The server's version and limits, and this world's figures."""
    command = pb.Command(describe=pb.Describe())
    return Query(command, lambda result: state.Info.decode(result.info))


def list_worlds() -> Query[list[state.WorldInfo]]:
    """The server's named worlds."""
    return Query(
        pb.Command(list_worlds=pb.ListWorlds()),
        lambda result: [state.WorldInfo.decode(world) for world in result.worlds.worlds],
    )


def draw(
    view: Rect | Iterable[float] | None = None,
    *,
    width: int = 1024,
    svg: bool = False,
    at: MomentLike = None,
) -> Query[state.Picture]:
    """A picture of the world. In a batch it also shows the queries that came before it."""
    window = None if view is None else (view if isinstance(view, Rect) else Rect(*view))
    message = pb.Draw(
        view=window.encode().rect if window else None, width=width, svg=svg, at=encode_moment(at)
    )
    return Query(pb.Command(draw=message), lambda result: state.Picture.decode(result.picture))


def _names(layers: str | Iterable[str]) -> list[str]:
    return [layers] if isinstance(layers, str) else list(layers)


def save(
    *,
    history: bool = False,
    layers: str | Iterable[str] = (),
    frame: bool = False,
    since: float | None = None,
    epoch: int = 0,
) -> Query[bytes]:
    """The world as a binary scene, which World.load and `collide run` read."""
    message = pb.Save(history=history, layers=_names(layers), frame=frame, since=since, epoch=epoch)
    return Query(pb.Command(save=message), lambda result: bytes(result.scene.SerializeToString()))


def share(
    after: Update | None = None, *, layers: str | Iterable[str] | None = None, history: bool = False
) -> Query[Update]:
    """What takes a copy to the newest frame: a difference from the update that it comes `after`,
    or the whole frame if there is none or that is out of reach. With `layers`, it tells of no
    others."""
    names = [] if layers is None else list(_names(layers))
    if layers is not None and not names:
        raise ValueError("`layers` is empty, which would share all of them; leave it out for that")
    label = None if after is None else pb.Savepoint(source=after.source, time=after.time)
    command = pb.Command(share=pb.Share(after=label, layers=names, history=history))
    return Query(command, lambda result: Update.decode(result.update))


class _Method(Protocol[Arguments, Value]):
    """The type of a query as a method: a client returns its answer, and a batch a Reply."""

    @overload
    def __get__(self, asker: "Client", owner: Any, /) -> Callable[Arguments, Value]: ...
    @overload
    def __get__(self, asker: "Batch", owner: Any, /) -> "Callable[Arguments, Reply[Value]]": ...
    @overload
    def __get__(self, asker: None, owner: Any, /) -> Callable[..., Any]: ...


def _method(make: Callable[Arguments, Query[Value]]) -> _Method[Arguments, Value]:
    @functools.wraps(make)
    def method(asker: Any, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
        return asker._ask(make(*args, **kwargs))

    return cast("_Method[Arguments, Value]", method)


class Queries:
    """The methods that World, Reader and Batch share. Each has an `_ask` that takes a Query."""

    find_contacts = _method(find_contacts)
    find_contacts_packed = _method(find_contacts_packed)
    test_pair = _method(test_pair)
    overlap = _method(overlap)
    overlap_packed = _method(overlap_packed)
    nearest = _method(nearest)
    raycast = _method(raycast)
    raycasts = _method(raycasts)
    sweep = _method(sweep)
    move = _method(move)
    moves = _method(moves)
    check_shot = _method(check_shot)
    look = _method(look)
    visible_area = _method(visible_area)
    get_bodies = _method(get_bodies)
    get_shapes = _method(get_shapes)
    describe = _method(describe)
    list_worlds = _method(list_worlds)
    draw = _method(draw)
    save = _method(save)
    share = _method(share)


class WriterQueries(Queries):
    step = _method(step)
    step_packed = _method(step_packed)
    edit_mask = _method(edit_mask)


class ReaderQueries(Queries):
    await_frame = _method(await_frame)
