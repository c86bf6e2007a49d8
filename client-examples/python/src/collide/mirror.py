"""The client's copy of its world: what the server has, and what it has yet to be told.

Changes to bodies wait here until the next request, and count as sent only once the server has
answered. So after a lost connection the copy still holds everything.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from collide import packing
from collide.body import Body, Shape, Traits
from collide.edits import EditedParts
from collide.errors import Code, Error, Invalid
from collide.geometry import Part, decode_part
from collide.state import BodyState
from collide.v1 import collide_pb2 as pb

# Failures that sending the same change again would only repeat.
_REFUSALS = (Code.INVALID, Code.NOT_FOUND, Code.LIMIT, Code.UNSUPPORTED)

Message = TypeVar("Message", pb.Body, pb.Shape)
Queue = dict[int, Body]


class Change(NamedTuple):
    command: pb.Command
    accepted: Callable[[], object]


def _in_groups(messages: Iterable[Message], most_bytes: int) -> Iterator[list[Message]]:
    group: list[Message] = []
    size = 0
    for message in messages:
        if group and size + message.ByteSize() > most_bytes:
            yield group
            group, size = [], 0
        group.append(message)
        size += message.ByteSize() + 8  # with its tag and length
    if group:
        yield group


def _only_changed_frame(body: Body) -> bool:
    """From one uploaded shape to another, as an animation does."""
    old, new = body._accepted, body._traits
    return (
        old is not None
        and isinstance(old.shape, Shape)
        and isinstance(new.shape, Shape)
        and old._replace(shape=new.shape) == new
    )


class Mirror:
    def __init__(self) -> None:
        self.bodies: Queue = {}
        self.shapes: dict[int, tuple[Part, ...]] = {}
        self.layers: dict[str, None] = {}  # every one that exists, in order
        self.matrix = pb.SetLayers()
        self.settings = pb.Configure()
        self.time: float | None = None  # of the last step
        self.follows = False  # it takes updates, whose bodies and shapes are not kept here
        self.next_body = 1
        self.next_shape = 1

        self.removed: set[int] = set()
        self.edited: Queue = {}
        self.moved: Queue = {}
        self.turned: Queue = {}
        self.flipped: Queue = {}
        self.teleported: Queue = {}

    def new_body_id(self) -> int:
        """Never one that it gave before, so that the past does not confuse two bodies."""
        self._check_knows_all()
        while self.next_body in self.bodies:
            self.next_body += 1
        self.next_body += 1
        return self.next_body - 1

    def new_shape_id(self) -> int:
        self._check_knows_all()
        while self.next_shape in self.shapes:
            self.next_shape += 1
        return self.next_shape

    def _check_knows_all(self) -> None:
        if self.follows:
            raise Invalid("a copy cannot tell which ids are free, so give one", "id")

    def become_copy(self) -> None:
        """No change may be queued."""
        self.bodies, self.shapes = {}, {}
        self.follows = True

    def forget(self, id: int) -> None:
        queues = (self.edited, self.moved, self.turned, self.flipped, self.teleported)
        for queue in (self.bodies, *queues):
            queue.pop(id, None)

    # What has yet to be sent.

    def changes(self, most_bytes: int) -> list[Change]:
        changes = []
        if self.removed:
            command = pb.Command(remove_bodies=pb.RemoveBodies(ids=sorted(self.removed)))
            changes.append(Change(command, self.removed.clear))
        if self.edited:
            changes += self._edits(most_bytes)
        if self.moved:
            moved = self.moved.values()
            x, y = [body._x for body in moved], [body._y for body in moved]
            changes.append(_set_poses(self.moved, self.moved.clear, x=x, y=y))
        if self.turned:
            angles = [body._angle for body in self.turned.values()]
            changes.append(_set_poses(self.turned, self.turned.clear, angle=angles))
        if self.flipped:
            flips = [body._flip_x for body in self.flipped.values()]
            changes.append(_set_poses(self.flipped, self.flipped.clear, flip_x=flips))
        if self.teleported:
            changes.append(_set_poses([], self.teleported.clear, teleported=list(self.teleported)))
        return changes

    def _edits(self, most_bytes: int) -> Iterator[Change]:
        animated = {id: body for id, body in self.edited.items() if _only_changed_frame(body)}
        others = (body for id, body in self.edited.items() if id not in animated)
        messages = (
            body._encode(body._traits, keep_shape=isinstance(body.shape, EditedParts))
            for body in others
        )
        for group in _in_groups(messages, most_bytes):
            command = pb.Command(put_bodies=pb.PutBodies(bodies=group))
            yield Change(command, self._accepter([message.id for message in group]))
        if animated:
            shapes = [body.shape.id for body in animated.values()]
            yield _set_poses(animated, self._accepter(list(animated)), shape=shapes)

    def _accepter(self, ids: list[int]) -> Callable[[], None]:
        def accept() -> None:
            for id in ids:
                body = self.edited.pop(id)
                body._accepted = body._traits
                self.layers[body._traits.layer] = None

        return accept

    def refuse(self, command: pb.Command, error: Error) -> Error:
        """Takes back the body that the server refused. The others stay queued."""
        if error.code not in _REFUSALS or not command.HasField("put_bodies"):
            return error
        ids = [message.id for message in command.put_bodies.bodies]
        if culprit := re.match(r"put_bodies\.bodies\[(\d+)\]", error.field):
            ids = [ids[int(culprit[1])]]
        for id in ids:
            body = self.edited.pop(id)
            if body._accepted is None:
                self.forget(id)
            else:
                body._traits = body._accepted
        who = f"body {ids[0]}" if len(ids) == 1 else f"{len(ids)} bodies"
        return type(error)(f"{error.message} ({who})", error.field)

    # What the server has.

    def upload(self, most_bytes: int) -> list[pb.Command]:
        """Rebuilds it in any world. Queued changes stay queued."""
        layers = pb.SetLayers(names=self.layers, only=self.matrix.only, never=self.matrix.never)
        shapes = (
            pb.Shape(id=id, parts=[part.encode() for part in parts])
            for id, parts in self.shapes.items()
        )
        bodies = (body._encode(body._accepted) for body in self.bodies.values() if body._accepted)
        return [
            pb.Command(clear=pb.Clear()),
            pb.Command(configure=self.settings),
            pb.Command(set_layers=layers),
            *(pb.Command(put_shapes={"shapes": some}) for some in _in_groups(shapes, most_bytes)),
            *(pb.Command(put_bodies={"bodies": some}) for some in _in_groups(bodies, most_bytes)),
            *self._replay_edits(),
        ]

    def _replay_edits(self) -> Iterator[pb.Command]:
        for body in self.bodies.values():
            if body._accepted and isinstance(body._accepted.shape, EditedParts):
                yield from body._accepted.shape.commands(body.id)

    def record(self, command: pb.Command, result: pb.Result) -> None:
        """Follows a command that succeeded, and that did not come from the queue."""
        match command.WhichOneof("command"):
            case "step" | "rollback":
                self.time = result.stepped.time
            case "move" if command.move.apply and command.move.probe.body in self.bodies:
                body = self.bodies[command.move.probe.body]
                body._x, body._y = result.moved.position.x, result.moved.position.y
            case "moves" if command.moves.rules.apply:
                self._record_moves(command.moves.ids, result.packed_moved)
            case "edit_mask" if result.edited.cells and command.edit_mask.body in self.bodies:
                self._record_edit(command.edit_mask, result.edited)
            case "put_shapes":
                for shape in command.put_shapes.shapes:
                    self.shapes[shape.id] = tuple(map(decode_part, shape.parts))
            case "remove_shapes":
                for id in command.remove_shapes.ids:
                    self.shapes.pop(id, None)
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
                self.matrix.CopyFrom(command.set_layers)
                pairs = [*self.matrix.only, *self.matrix.never]
                named = [*self.matrix.names, *(name for p in pairs for name in (p.a, p.b))]
                self.layers.update(dict.fromkeys(name or "default" for name in named))
            case "configure":
                self.settings.MergeFrom(command.configure)
            case "clear":
                self.bodies, self.shapes, self.layers = {}, {}, {}
                self.matrix.Clear()
                self.time = None
                self.follows = False

    def _record_edit(self, edit: pb.EditMask, edited: pb.Edited) -> None:
        body = self.bodies[edit.body]
        parts = body.parts if isinstance(body.parts, EditedParts) else EditedParts(body.parts)
        parts.add(edit.part, edited)
        body._traits = body._accepted = body._traits._replace(shape=parts)

    def _record_body(self, message: pb.Body) -> None:
        state = BodyState.decode(message)
        shape: Shape | tuple[Part, ...] = Shape(state.shape) if state.shape else state.parts
        if message.keep_shape:
            shape = self.bodies[state.id].shape
        traits = Traits(shape, *(getattr(state, name) for name in Traits._fields[1:]))
        body = self.bodies.setdefault(state.id, Body(self, state.id, traits))
        if message.HasField("pose"):
            body._x, body._y = state.position
            body._angle, body._flip_x = state.angle, state.flip_x
        else:
            traits = traits._replace(flip_y=body.flip_y, scale=body.scale)
        body._traits = body._accepted = traits
        self.layers[traits.layer] = None

    def _record_moves(self, ids: Iterable[int], moved: pb.PackedMoved) -> None:
        for id, x, y in zip(ids, moved.x, moved.y, strict=True):
            if body := self.bodies.get(id):
                body._x, body._y = x, y

    def _record_poses(self, poses: pb.SetPoses) -> None:
        bodies = {i: self.bodies[id] for i, id in enumerate(poses.ids) if id in self.bodies}
        for column in ("x", "y", "angle", "flip_x"):
            values = getattr(poses, column)
            for i, body in bodies.items() if values else ():
                setattr(body, f"_{column}", values[i])
        for i, body in bodies.items() if poses.shape else ():
            body._traits = body._accepted = body._traits._replace(shape=Shape(poses.shape[i]))


def _set_poses(ids: Collection[int], accepted: Callable[[], object], **columns: Any) -> Change:
    command = pb.Command(set_poses={})
    packing.extend(command.set_poses, ids=ids, **columns)
    return Change(command, accepted)
