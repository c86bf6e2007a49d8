"""A world and its one writer."""

import copy
import math
import operator
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from collide import queries
from collide.arguments import BodyId
from collide.batch import Batch, OrderedBatch
from collide.body import (
    MAX_COORDINATE,
    Body,
    Shape,
    Traits,
    checked_direction,
    checked_id,
    checked_number,
    checked_text,
    resolve_shape,
)
from collide.call import Call
from collide.client import endpoint_of
from collide.errors import Conflict, Error, Invalid, NotFound
from collide.geometry import Geometry, parts_of
from collide.poses import Crowd
from collide.scene import read_scene
from collide.update import read_update
from collide.v1 import collide_pb2 as pb
from collide.vector import Point, to_list, vec2
from collide.writer import Writer


def _checked_column(values: Iterable[float], count: int, field: str) -> list[float]:
    column = to_list(values)
    if len(column) != count:
        raise Invalid(f"has {len(column)} values for {count} bodies", field)
    # No value is longer than the hypotenuse, which is seldom too long itself.
    if not math.hypot(*column) <= MAX_COORDINATE:
        for index, value in enumerate(column):
            checked_number(value, f"{field}[{index}]")
    return column


class World(Writer, queries.WriterQueries):
    """Connects to `address`: HOST:PORT, unix:PATH, ws://HOST or wss://HOST. The default is
    $COLLIDE_SERVER, or else 127.0.0.1:7420. With "local:" the engine runs in this process, and a
    request that takes `timeout` seconds raises Timeout.

    With no `name` the world is private, and ends with the connection. A named one can have
    readers. It starts empty, or as a `copy_of` another, whatever the server had under that name;
    with `adopt`, what the server had becomes this object's instead.

    Changes to bodies are queued, and travel with the next query. If the connection breaks, or a
    reply takes `timeout` seconds, the call tries to reconnect for `patience` seconds. It then
    raises Interrupted if the world has kept its history, HistoryLost if it has been uploaded
    again, or Unavailable if it is not back yet. Every contact then begins anew, unless it was an
    Interrupted and `keep_contacts` is set.
    """

    def __init__(
        self,
        address: str | None = None,
        name: str = "",
        *,
        token: str = "",
        take_over: bool = False,
        copy_of: str = "",
        adopt: bool = False,
        keep_contacts: bool = False,
        timeout: float = 10,
        patience: float = 10,
        ca_file: str | os.PathLike[str] | None = None,
    ) -> None:
        opening = pb.Open(world=name, token=token, take_over=take_over, copy_of=copy_of)
        super().__init__(
            endpoint_of(address, timeout, ca_file), opening, adopt, keep_contacts, patience
        )

    def __getitem__(self, id: BodyId) -> Body:
        id = operator.index(id)
        if id not in self._mirror.bodies:
            self._mirror.hold([id])
        try:
            return self._mirror.bodies[id]
        except KeyError:
            raise NotFound(f"there is no body {id}") from None

    def __contains__(self, id: BodyId) -> bool:
        return self._mirror.has_body(operator.index(id))

    def __iter__(self) -> Iterator[Body]:
        if level := self._mirror.level:
            self._mirror.hold(level.ids)
        return iter(list(self._mirror.bodies.values()))

    def __len__(self) -> int:
        level = self._mirror.level
        return len(self._mirror.bodies) + (len(level.ids) - len(level.claimed) if level else 0)

    def __bool__(self) -> bool:
        return True

    @property
    def time(self) -> float | None:
        """That of the last step."""
        return self._mirror.timeline.time

    def batch(self, *, ordered: bool = False) -> Batch:
        return OrderedBatch(self) if ordered else super().batch()

    # Changes that wait for the next request.

    def add(
        self,
        shape: Shape | Geometry,
        position: Point = (0, 0),
        angle: float = 0,
        *,
        id: int | None = None,
        layer: str = "default",
        group: int = 0,
        fixed: bool = False,
        sensor: bool = False,
        continuous: bool = False,
        one_way: Point | None = None,
        label: str = "",
        flip_x: bool = False,
        flip_y: bool = False,
        scale: float = 1,
        data: object = None,
    ) -> Body:
        """A new body. If the server refuses it, the next request raises and it is not added."""
        mirror = self._mirror
        if id is not None and mirror.has_body(checked_id(id, "id", least=1)):
            raise Conflict(f"there is a body {id} already", "id")
        traits = Traits(
            resolve_shape(mirror, shape),
            checked_text(layer) or "default",
            checked_id(group),
            bool(fixed),
            bool(sensor),
            bool(continuous),
            checked_direction(one_way),
            checked_text(label),
            bool(flip_y),
            float(scale),
        )
        x, y = vec2(position)
        x, y = checked_number(x, "position.x"), checked_number(y, "position.y")
        angle = checked_number(angle, "angle")
        id = mirror.new_body_id() if id is None else int(id)
        mirror.outbox.wait_for([id])
        body = Body(mirror, id, traits)
        mirror.poses.x[body._slot], mirror.poses.y[body._slot] = x, y
        mirror.poses.angle[body._slot], body._flip_x = angle, bool(flip_x)
        body.data = data
        mirror.outbox.edited[id] = None
        return body

    def remove(self, *bodies: BodyId) -> None:
        """Those that are gone already are ignored."""
        mirror = self._mirror
        for given in bodies:
            id = int(given)
            mirror.outbox.wait_for([id])
            body = mirror.bodies.get(id)
            if isinstance(given, Body) and given is not body:
                continue
            if body._sent if body else mirror.follows or mirror.has_body(id):
                mirror.outbox.removed[id] = None
            mirror.forget(id)

    def set_poses(
        self,
        bodies: Iterable[BodyId],
        x: Iterable[float],
        y: Iterable[float],
        angle: Iterable[float] | None = None,
    ) -> None:
        """Places many bodies at once. Each argument is a list or an array. In a copy they may be
        bodies that came in an update, and then it runs at once."""
        if crowd := self._crowd_for(bodies, (x, y) if angle is None else (x, y, angle)):
            self._mirror.outbox.place(crowd, x=x, y=y)
            if angle is not None:
                self._mirror.outbox.place(crowd, angle=angle)
            return
        ids = list(map(operator.index, to_list(bodies)))
        xs, ys = _checked_column(x, len(ids), "x"), _checked_column(y, len(ids), "y")
        angles = [] if angle is None else _checked_column(angle, len(ids), "angle")
        mirror = self._mirror
        if mirror.follows:
            self.send(pb.Command(set_poses={"ids": ids, "x": xs, "y": ys, "angle": angles}))
            return
        slots = self._slots_of(ids)
        poses, outbox = mirror.poses, mirror.outbox
        for values, column, queue in (
            (xs, poses.x, outbox.moved),
            (ys, poses.y, outbox.moved),
            (angles, poses.angle, outbox.turned),
        ):
            for id, slot, value in zip(ids, slots, values, strict=False):
                if column[slot] != value:
                    column[slot] = value
                    queue[id] = None

    def _slots_of(self, ids: list[int]) -> list[int]:
        mirror = self._mirror
        mirror.outbox.wait_for(ids)
        mirror.hold(ids)
        try:
            return [mirror.bodies[id]._slot for id in ids]
        except KeyError as error:
            raise NotFound(f"there is no body {error}", "bodies") from None

    def _crowd_for(self, bodies: Any, columns: Iterable[Any]) -> Crowd | None:
        """None unless the columns are numpy arrays of floats that are plainly right."""
        numpy, mirror = sys.modules.get("numpy"), self._mirror
        if not numpy or type(bodies) not in (list, numpy.ndarray) or not len(bodies):
            return None
        if mirror.follows or mirror.outbox.awaited:
            return None
        for column in columns:
            is_array = type(column) is numpy.ndarray and column.dtype.char in "df"
            if not (is_array and column.shape == (len(bodies),)):
                return None
            if not column.dot(column) < MAX_COORDINATE**2 / 2:  # with room for rounding
                return None
        if mirror.outbox.crowd and mirror.outbox.crowd.is_of(bodies):
            return mirror.outbox.crowd
        ids = list(map(operator.index, to_list(bodies)))
        return Crowd(mirror.poses, bodies, ids, self._slots_of(ids))

    # Requests.

    def flush(self) -> None:
        """Sends the queued changes now."""
        self._run([])

    def add_shape(self, geometry: Geometry, *, id: int | None = None) -> Shape:
        """Uploads a shape for bodies to share. With the id of another, replaces it in them all."""
        id = self._mirror.new_shape_id() if id is None else checked_id(id, "id", least=1)
        shape = pb.Shape(id=id, parts=[part.encode() for part in parts_of(geometry)])
        try:
            self.send(pb.Command(put_shapes=pb.PutShapes(shapes=[shape])))
        except Error as error:
            if error.field.startswith("put_shapes"):
                error.blame("shape", id)
            raise
        return Shape(id)

    def remove_shapes(self, *shapes: Shape) -> None:
        self._make_room(pb.Command(remove_shapes={"ids": [shape.id for shape in shapes]}))

    def set_layers(
        self,
        *names: str,
        only: Iterable[tuple[str, str]] = (),
        never: Iterable[tuple[str, str]] = (),
    ) -> None:
        """Replaces the collision matrix. `names` are layers that no body or pair names yet."""
        layers = pb.SetLayers(
            names=names,
            only=[pb.LayerPair(a=a, b=b) for a, b in only],
            never=[pb.LayerPair(a=a, b=b) for a, b in never],
        )
        self.send(pb.Command(set_layers=layers))

    def configure(
        self,
        *,
        history_frames: int | None = None,
        tolerance: float | None = None,
        linger_seconds: float | None = None,
    ) -> None:
        settings = pb.Configure(
            history_frames=history_frames, tolerance=tolerance, linger_seconds=linger_seconds
        )
        self._make_room(pb.Command(configure=settings))

    def _make_room(self, command: pb.Command) -> None:
        """Leaves the poses queued, since they may be what has met a LIMIT."""
        self._send_batch()
        call = Call(command)
        self._deliver([*self._take_changes(poses=False), call])
        call.checked()

    def load(self, scene: str | os.PathLike[str] | bytes) -> list[Body]:
        """Runs a scene, such as `collide import` prints, and returns the bodies that it put.
        It replaces whatever has its ids, and warns if `add` or `add_shape` had chosen one."""
        commands = read_scene(scene)
        ids = dict.fromkeys(body.id for command in commands for body in command.put_bodies.bodies)
        shapes = {shape.id for command in commands for shape in command.put_shapes.shapes}
        mirror = self._mirror
        for kind, replaced in (
            ("body", mirror.numbered_bodies.intersection(ids)),
            ("shape", mirror.numbered_shapes & shapes & mirror.shapes.keys()),
        ):
            if replaced:
                more = f" and {len(replaced) - 1} more" if len(replaced) > 1 else ""
                warnings.warn(
                    f"the scene replaces {kind} {min(replaced)}{more}, which the library had "
                    "numbered; load scenes first, or import them with --first-id",
                    stacklevel=2,
                )
        self.send(*commands)
        mirror.numbered_bodies.difference_update(ids)
        mirror.numbered_shapes -= shapes
        return [self[id] for id in ids if id in self]

    def clear(self) -> None:
        """Empties the world of shapes, bodies, layers and history."""
        self._send_batch()
        self._fetch(pb.Command(clear={}))

    def apply(self, update: bytes) -> float:
        """Makes this world a copy of the frame that an update's `data` is of, and returns that
        frame's time. It rolls back first. A difference that does not follow the last update raises
        Conflict, and changes nothing.

        A copy's bodies are known by id alone. It has a Body only for one that was added since."""
        return self._follow(read_update(update))

    def roll_back(self) -> float:
        """Takes back every change and step since the last `apply`. Returns the time of that."""
        return self._follow([pb.Command(rollback=pb.Rollback())])

    def _follow(self, commands: Sequence[pb.Command]) -> float:
        calls = list(map(Call, commands))
        self._run(calls)
        if calls[0].succeeded:
            self._mirror.forget_all(follows=True)
        return [call.checked() for call in calls][-1].stepped.time

    def drop(self) -> None:
        """Deletes the world from the server, and closes the connection."""
        self._send_batch()
        self._drop()
        self.close()

    def send(self, *commands: pb.Command) -> list[pb.Result]:
        """Runs commands in the protocol's own classes, and keeps track of what they change."""
        calls = [Call(copy.copy(command)) for command in commands]
        if any(call.kind in ("open", "drop") for call in calls):
            raise Invalid("a World stays on one world: make another, or call drop()", "commands")
        if any(call.kind == "rollback" for call in calls):
            raise Invalid("only apply() and roll_back() can roll a World back", "commands")
        self._run(calls)
        return [call.checked() for call in calls]
