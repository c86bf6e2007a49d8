"""A world and its one writer."""

import math
import operator
import os
from collections.abc import Iterable, Iterator, Sequence

from collide import packing, queries
from collide.arguments import BodyId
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
from collide.client import Client, endpoint_of
from collide.errors import Conflict, Invalid, NotFound, checked, eviction_in, failure_of
from collide.geometry import Geometry, parts_of
from collide.lease import Lease
from collide.mirror import Mirror
from collide.scene import read_scene
from collide.session import Session
from collide.update import read_update
from collide.v1 import collide_pb2 as pb
from collide.vector import Point, to_list, vec2


def _command_bytes(session: Session) -> int:
    """The server decodes a command at once, so uploads go in pieces well below its limit."""
    return min(1 << 20, session.max_bytes // 2)


def _checked_column(values: Iterable[float], count: int, field: str) -> list[float]:
    column = to_list(values)
    if len(column) != count:
        raise Invalid(f"has {len(column)} values for {count} bodies", field)
    # No value is longer than the hypotenuse, which is seldom too long itself.
    if not math.hypot(*column) <= MAX_COORDINATE:
        for index, value in enumerate(column):
            checked_number(value, f"{field}[{index}]")
    return column


class World(Client, queries.WriterQueries):
    """Connects to `address`: HOST:PORT, unix:PATH, ws://HOST or wss://HOST. The default is
    $COLLIDE_SERVER, or else 127.0.0.1:7420. With "local:" the engine runs in this process, and a
    request that takes `timeout` seconds raises Timeout.

    With no `name` the world is private, and ends with the connection. A named one can have
    readers. It starts empty, or as a `copy_of` another, whatever the server had under that name;
    with `adopt`, what the server had becomes this object's instead.

    Changes to bodies are queued, and travel with the next query. If the connection breaks, or a
    reply takes `timeout` seconds, the call tries to reconnect for `patience` seconds. It then
    raises HistoryLost if the world has been uploaded again, or Unavailable if not yet.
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
        timeout: float = 10,
        patience: float = 10,
        ca_file: str | os.PathLike[str] | None = None,
    ) -> None:
        self._opening = pb.Open(world=name, token=token, take_over=take_over, copy_of=copy_of)
        self._adopts = adopt
        self._lease = Lease(name, token)
        self._mirror = Mirror()
        super().__init__(endpoint_of(address, timeout, ca_file), name, patience)

    def __getitem__(self, id: BodyId) -> Body:
        try:
            return self._mirror.bodies[operator.index(id)]
        except KeyError:
            raise NotFound(f"there is no body {operator.index(id)}") from None

    def __contains__(self, id: BodyId) -> bool:
        return operator.index(id) in self._mirror.bodies

    def __iter__(self) -> Iterator[Body]:
        return iter(list(self._mirror.bodies.values()))

    def __len__(self) -> int:
        return len(self._mirror.bodies)

    def __bool__(self) -> bool:
        return True

    @property
    def time(self) -> float | None:
        """That of the last step."""
        return self._mirror.time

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
        if id is not None and checked_id(id, "id", least=1) in mirror.bodies:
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
        body = Body(mirror, mirror.new_body_id() if id is None else int(id), traits)
        x, y = vec2(position)
        body._x, body._y = checked_number(x, "position.x"), checked_number(y, "position.y")
        body._angle, body._flip_x = checked_number(angle, "angle"), bool(flip_x)
        body.data = data
        mirror.bodies[body.id] = mirror.edited[body.id] = body
        return body

    def remove(self, *bodies: BodyId) -> None:
        """Those that are gone already are ignored."""
        for given in bodies:
            body = given if isinstance(given, Body) else self._mirror.bodies.get(int(given))
            if body is not None and body._mirror is self._mirror and body.alive:
                if body._accepted is not None:
                    self._mirror.removed.add(body.id)
                self._mirror.forget(body.id)
            elif body is None and self._mirror.follows:
                self._mirror.removed.add(int(given))

    def set_poses(
        self,
        bodies: Iterable[BodyId],
        x: Iterable[float],
        y: Iterable[float],
        angle: Iterable[float] | None = None,
    ) -> None:
        """Places many bodies at once. Each argument is a list or an array. In a copy they may be
        bodies that came in an update, and then it runs at once."""
        ids = list(map(operator.index, to_list(bodies)))
        xs, ys = _checked_column(x, len(ids), "x"), _checked_column(y, len(ids), "y")
        angles = [] if angle is None else _checked_column(angle, len(ids), "angle")
        if self._mirror.follows:
            command = pb.Command(set_poses={})
            packing.extend(command.set_poses, ids=ids, x=xs, y=ys, angle=angles)
            self.send(command)
            return
        try:
            found = list(map(self._mirror.bodies.__getitem__, ids))
        except KeyError as error:
            raise NotFound(f"there is no body {error}", "bodies") from None
        moved, turned = self._mirror.moved, self._mirror.turned
        for body, new_x, new_y in zip(found, xs, ys, strict=True):
            if body._x != new_x or body._y != new_y:
                body._x = new_x
                body._y = new_y
                moved[body.id] = body
        for body, new_angle in zip(found, angles, strict=False):
            if body._angle != new_angle:
                body._angle = new_angle
                turned[body.id] = body

    # Requests.

    def flush(self) -> None:
        """Sends the queued changes now."""
        self._run([])

    def add_shape(self, geometry: Geometry, *, id: int | None = None) -> Shape:
        """Uploads a shape for bodies to share. With the id of another, replaces it in them all."""
        id = self._mirror.new_shape_id() if id is None else checked_id(id, "id", least=1)
        shape = pb.Shape(id=id, parts=[part.encode() for part in parts_of(geometry)])
        self.send(pb.Command(put_shapes=pb.PutShapes(shapes=[shape])))
        return Shape(id)

    def remove_shapes(self, *shapes: Shape) -> None:
        self.send(pb.Command(remove_shapes=pb.RemoveShapes(ids=[shape.id for shape in shapes])))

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
        self.send(pb.Command(configure=settings))

    def load(self, scene: str | os.PathLike[str] | bytes) -> list[Body]:
        """Runs a scene, such as `collide import` prints, and returns the bodies that it put."""
        commands = read_scene(scene)
        self.send(*commands)
        ids = dict.fromkeys(body.id for command in commands for body in command.put_bodies.bodies)
        return [self[id] for id in ids if id in self]

    def clear(self) -> None:
        """Empties the world of shapes, bodies, layers and history."""
        self.send(pb.Command(clear=pb.Clear()))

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
        results = self._run(commands)
        if not results[0].HasField("error"):
            self._mirror.become_copy()
        return checked(results)[-1].stepped.time

    def drop(self) -> None:
        """Deletes the world from the server, and closes the connection."""
        checked(self._run([pb.Command(drop=pb.Drop())]))
        self.close()

    def send(self, *commands: pb.Command) -> list[pb.Result]:
        """Runs commands in the protocol's own classes, and keeps track of what they change."""
        if any(command.WhichOneof("command") in ("open", "drop") for command in commands):
            raise Invalid("a World stays on one world: make another, or call drop()", "commands")
        if any(command.HasField("rollback") for command in commands):
            raise Invalid("only apply() and roll_back() can roll a World back", "commands")
        return checked(self._run(commands))

    def _run(self, commands: Sequence[pb.Command]) -> list[pb.Result]:
        if error := self._lease.ended_by:
            raise error.with_traceback(None)
        return super()._run(commands)

    def _exchange(self, commands: Sequence[pb.Command]) -> list[pb.Result]:
        mirror = self._mirror
        changes = mirror.changes(_command_bytes(self._session))
        results = self._session.run(
            [*(change.command for change in changes), *self._completed(commands)]
        )
        if eviction := eviction_in(results):
            self._lease.ended_by = eviction
            raise eviction
        for change, result in zip(changes, results, strict=False):
            if error := failure_of(result):
                raise mirror.refuse(change.command, error)
            change.accepted()
        del results[: len(changes)]
        for command, result in zip(commands, results, strict=True):
            if not result.HasField("error"):
                mirror.record(command, result)
        return results

    def _completed(self, commands: Sequence[pb.Command]) -> Iterator[pb.Command]:
        """Gives each step its time. A new server would count from 0 again, and a shot from before
        the break could then meet a new frame. Has each edit answer with the tiles to remember."""
        last = self._mirror.time
        for command in commands:
            if command.HasField("clear"):
                last = None
            elif command.HasField("step"):
                given, command = command, pb.Command(step={"time": 0 if last is None else last + 1})
                command.MergeFrom(given)
                last = self._lease.last_time_sent = command.step.time
            elif command.HasField("edit_mask"):
                given, command = command, pb.Command(edit_mask={"tiles": True})
                command.MergeFrom(given)
            yield command

    def _begin(self, session: Session) -> None:
        info = session.open(self._opening)
        adopts = self._adopts and not info.created
        if not adopts and not info.created:
            self._start_afresh(session)
        if adopts or self._opening.copy_of:
            [saved] = checked(session.run([queries.save().command]))
            for command in saved.scene.commands:
                self._mirror.record(command, pb.Result())
            self._mirror.time = info.world.newest_time if adopts and info.world.frames else None

    def _start_afresh(self, session: Session) -> None:
        if self._opening.copy_of:  # only a new world can be a copy
            checked(session.run([pb.Command(drop=pb.Drop())]))
            session.open(self._opening)
        else:
            checked(session.run([pb.Command(clear=pb.Clear())]))

    def _resume(self, session: Session) -> bool:
        self._lease.resume(session, self._mirror.time)
        # Even a server that still has the world may or may not have run the last request.
        checked(session.run(self._mirror.upload(_command_bytes(session))))
        return False
