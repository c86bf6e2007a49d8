"""The client's copy of its world, which outlives any connection."""

from collections.abc import Iterable

from collide.body import Body, Origin, Shape, Traits
from collide.call import Call
from collide.edits import EditedParts
from collide.errors import Invalid, NotFound
from collide.geometry import Part, decode_part
from collide.level import Level
from collide.outbox import Change, Outbox
from collide.poses import Poses
from collide.state import BodyState
from collide.timeline import Timeline
from collide.v1 import collide_pb2 as pb

_IDS_IN_A_FETCH = 500  # they fit the least --max-request-bytes


class Mirror:
    def __init__(self) -> None:
        self.bodies: dict[int, Body] = {}
        self.poses = Poses()
        self.outbox = Outbox(self.bodies, self.poses)
        self.timeline = Timeline()
        self.shapes: dict[int, tuple[Part, ...]] = {}
        self.layers: dict[str, None] = {}  # every one that the game has named, in order
        self.matrix: pb.SetLayers | None = None
        self.settings = pb.Configure()
        self.level: Level | None = None
        self.follows = False  # it takes updates, whose bodies and shapes are not kept here
        self.numbered_bodies: set[int] = set()  # those whose ids the game left to the library
        self.numbered_shapes: set[int] = set()
        self._next_body = 1
        self._next_shape = 1

    def has_body(self, id: int) -> bool:
        return id in self.bodies or bool(self.level and self.level.unclaimed([id]))

    def parts_of(self, shape: Shape) -> tuple[Part, ...]:
        if parts := self._shape(shape.id):
            return parts
        raise NotFound(f"this world has no shape {shape.id}", "shape")

    def _shape(self, id: int) -> tuple[Part, ...] | None:
        return self.shapes.get(id) or (self.level.shape(id) if self.level else None)

    def new_body_id(self) -> int:
        """Never one that it gave before, so that the past does not confuse two bodies."""
        self._check_knows_all()
        while self._next_body in self.bodies or (self.level and self._next_body in self.level):
            self._next_body += 1
        self.numbered_bodies.add(self._next_body)
        self._next_body += 1
        return self._next_body - 1

    def new_shape_id(self) -> int:
        self._check_knows_all()
        if self.level:  # as a rule its shapes are numbered from 1, and need not be asked for
            self._next_shape = max(self._next_shape, self.level.shape_count + 1)
        while self._shape(self._next_shape):
            self._next_shape += 1
        self.numbered_shapes.add(self._next_shape)
        return self._next_shape

    def _check_knows_all(self) -> None:
        if self.follows:
            raise Invalid("a copy cannot tell which ids are free, so give one", "id")

    def hold(self, ids: Iterable[int]) -> None:
        """Fetches those that are the level's."""
        if not self.level:
            return
        wanted = self.level.unclaimed(ids)
        for start in range(0, len(wanted), _IDS_IN_A_FETCH):
            command = pb.Command(get_bodies={"ids": wanted[start : start + _IDS_IN_A_FETCH]})
            for message in self.level.ask(command).bodies.bodies:
                body = self._record_body(message)
                body._origin = Origin(body._traits, body._pose())
                self.level.claimed.add(body.id)

    def forget(self, id: int) -> None:
        self.outbox.forget(id)
        self.numbered_bodies.discard(id)
        if body := self.bodies.pop(id, None):
            body._detach()
        if self.level:
            self.level.remove(id)

    def forget_all(self, *, follows: bool) -> None:
        self.level = None
        for id in list(self.bodies):
            self.forget(id)
        self.outbox.removed.clear()
        self.shapes = {}
        self.follows = follows

    def record(self, call: Call, result: pb.Result) -> None:
        """Follows a command that has succeeded."""
        if call.kind == "remove_bodies":
            self.timeline.record_removal(call.command.remove_bodies.ids)
        if isinstance(call, Change):
            for body, traits in call.traits:
                if not body._accepted and not self.follows:
                    self.outbox.newcomers.append(body)
                body._accepted = traits
                self.layers[traits.layer] = None
            return
        self.outbox.newcomers.clear()
        command = call.command
        match call.kind:
            case "step":
                self.timeline.record(command.step, result.stepped)
            case "move" if command.move.apply:
                position = result.moved.position
                self._record_column("x", [command.move.probe.body], [position.x])
                self._record_column("y", [command.move.probe.body], [position.y])
            case "moves" if command.moves.rules.apply:
                self._record_column("x", command.moves.ids, result.packed_moved.x)
                self._record_column("y", command.moves.ids, result.packed_moved.y)
            case "edit_mask" if result.edited.cells and command.edit_mask.body in self.bodies:
                self._record_edit(command.edit_mask, result.edited)
            case "put_shapes":
                for shape in command.put_shapes.shapes:
                    self.shapes[shape.id] = tuple(map(decode_part, shape.parts))
            case "remove_shapes":
                self._record_removed_shapes(command.remove_shapes.ids)
            case "put_bodies":
                for message in command.put_bodies.bodies:
                    if not message.keep_shape or message.id in self.bodies:
                        self._record_body(message)
            case "remove_bodies":
                for id in command.remove_bodies.ids:
                    self.forget(id)
            case "set_poses":
                self._record_poses(command.set_poses)
            case "set_layers":
                self.matrix = matrix = command.set_layers
                pairs = [*matrix.only, *matrix.never]
                named = [*matrix.names, *(name for pair in pairs for name in (pair.a, pair.b))]
                self.layers.update(dict.fromkeys(name or "default" for name in named))
            case "configure":
                self.settings.MergeFrom(command.configure)
            case "rollback":
                self.timeline.roll_back(result.stepped.time)
            case "clear":
                self.forget_all(follows=False)
                self.layers, self.matrix = {}, None
                self.timeline.roll_back(None)

    def _record_removed_shapes(self, ids: Iterable[int]) -> None:
        for id in ids:
            self.shapes.pop(id, None)
            if self.level and self.level.shape_count:
                self.level.removed_shapes.add(id)

    def _record_edit(self, edit: pb.EditMask, edited: pb.Edited) -> None:
        body = self.bodies[edit.body]
        parts = body.shape
        if not isinstance(parts, EditedParts):
            if self.follows and isinstance(parts, Shape) and parts.id not in self.shapes:
                return
            parts = EditedParts(body.parts)
            parts.base = body.shape
        parts.add(edit.part, edited)
        body._confirm(body._traits._replace(shape=parts))

    def _record_body(self, message: pb.Body) -> Body:
        state = BodyState.decode(message)
        shape: Shape | tuple[Part, ...] = Shape(state.shape) if state.shape else state.parts
        if message.keep_shape:
            shape = self.bodies[state.id].shape
        traits = Traits(shape, *(getattr(state, name) for name in Traits._fields[1:]))
        body = self.bodies.get(state.id) or Body(self, state.id, traits)
        if message.HasField("pose"):
            self.poses.x[body._slot], self.poses.y[body._slot] = state.position
            self.poses.angle[body._slot], body._flip_x = state.angle, state.flip_x
        else:
            traits = traits._replace(flip_y=body.flip_y, scale=body.scale)
        body._confirm(traits)
        self.layers[traits.layer] = None
        return body

    def _record_column(self, name: str, ids: Iterable[int], values: Iterable[float]) -> None:
        column = getattr(self.poses, name)
        for id, value in zip(ids, values, strict=False):
            if body := self.bodies.get(id):
                column[body._slot] = value

    def _record_poses(self, poses: pb.SetPoses) -> None:
        for name in ("x", "y", "angle"):
            self._record_column(name, poses.ids, getattr(poses, name))
        for id, flip_x in zip(poses.ids, poses.flip_x, strict=False):
            if body := self.bodies.get(id):
                body._flip_x = flip_x
        for id, shape in zip(poses.ids, poses.shape, strict=False):
            if body := self.bodies.get(id):
                body._confirm(body._traits._replace(shape=Shape(shape)))
