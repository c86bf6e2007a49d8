"""The changes to bodies that the server has yet to be told.

They count as sent only once it has answered, so a change that is cut off is simply queued again.
"""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from collide import packing
from collide.body import Body, Shape, Traits
from collide.call import Call
from collide.errors import Code, Error
from collide.poses import Crowd, Poses
from collide.v1 import collide_pb2 as pb

# Failures that sending the same change again would only repeat.
_REFUSALS = (Code.INVALID, Code.NOT_FOUND, Code.LIMIT, Code.UNSUPPORTED)
_ENTRY_BYTES = 24  # at most, in a SetPoses or a RemoveBodies
_SET_POSES = pb.Command(set_poses={})

Message = TypeVar("Message", pb.Body, pb.Shape)
Queue = dict[int, None]  # ids, in order


def in_groups(messages: Iterable[Message], most_bytes: int) -> Iterator[list[Message]]:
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


def in_slices(ids: Collection[int], most_bytes: int) -> Iterator[slice]:
    most = most_bytes // _ENTRY_BYTES
    return (slice(start, start + most) for start in range(0, len(ids), most))


def removals(ids: Iterable[int], most_bytes: int) -> list[pb.Command]:
    listed = sorted(ids)
    return [pb.Command(remove_bodies={"ids": listed[s]}) for s in in_slices(listed, most_bytes)]


def _only_changed_frame(body: Body) -> bool:
    """From one uploaded shape to another, as an animation does."""
    old, new = body._sent, body._traits
    return (
        old is not None
        and isinstance(old.shape, Shape)
        and isinstance(new.shape, Shape)
        and old._replace(shape=new.shape) == new
    )


class Change(Call):
    """Some of a queue's ids, with the traits that it gives their bodies, if any."""

    __slots__ = ("queue", "ids", "traits")

    def __init__(
        self, command: pb.Command, queue: Queue, ids: Sequence[int], bodies: Iterable[Body] = ()
    ) -> None:
        super().__init__(command)
        self.queue = queue
        self.ids = ids
        self.traits: list[tuple[Body, Traits]] = [(body, body._traits) for body in bodies]
        for body, traits in self.traits:
            body._sent = traits


class PoseChange(Change):
    """It has only its bytes, since the protobuf runtime would handle each number by itself."""

    __slots__ = ("_data",)

    def __init__(self, columns: dict[str, Any], queue: Queue, bodies: Iterable[Body] = ()) -> None:
        ids = columns["ids"] if "ids" in columns else columns["teleported"]
        super().__init__(_SET_POSES, queue, ids, bodies)
        self._data = packing.set_poses(columns)

    def encode(self) -> bytes:
        return self._data


class Outbox:
    def __init__(self, bodies: dict[int, Body], poses: Poses) -> None:
        self._bodies = bodies
        self._poses = poses
        self.removed: Queue = {}
        self.edited: Queue = {}
        self.moved: Queue = {}
        self.turned: Queue = {}
        self.flipped: Queue = {}
        self.teleported: Queue = {}
        self.taken_back = 0  # counts the bodies whose change has been
        self.newcomers: list[Body] = []  # of the upload in hand, as far as it has been taken
        # More that have moved or turned: for some columns, a mask over the crowd.
        self.crowd: Crowd | None = None
        self._placed: dict[tuple[str, ...], Any] = {}
        # While an ordered batch holds calls: the bodies that they change, and how to send them.
        self.awaited: set[int] = set()
        self.send_batch: Callable[[], None] | None = None

    def wait_for(self, ids: Iterable[int]) -> None:
        """Comes before a change to these bodies, which may rest on what an earlier call does."""
        if self.send_batch and not self.awaited.isdisjoint(ids):
            self.send_batch()

    def place(self, crowd: Crowd, **columns: Any) -> None:
        """Sets either x and y, or the angle."""
        if crowd is not self.crowd:
            self._disband()
            self.crowd = crowd
        changed = self._placed.get(tuple(columns))
        for name, values in columns.items():
            stored = crowd.store(name, values)
            changed = stored if changed is None else changed | stored
        self._placed[tuple(columns)] = changed

    def _queue_of(self, names: tuple[str, ...]) -> Queue:
        return self.moved if "x" in names else self.turned

    def _disband(self) -> None:
        if self.crowd:
            for names, changed in self._placed.items():
                self._queue_of(names).update(dict.fromkeys(self.crowd.ids[changed].tolist()))
        self.crowd, self._placed = None, {}

    def forget(self, id: int) -> None:
        self._disband()
        for queue in (self.edited, self.moved, self.turned, self.flipped, self.teleported):
            queue.pop(id, None)

    def take(
        self, most_bytes: int, *, poses: bool = True, most_edits: int | None = None
    ) -> list[Call]:
        """Empties the queues. Each change must then be accepted, refused or put back."""
        changes: list[Call] = []
        if self.removed:
            for command in removals(self.removed, most_bytes):
                changes.append(Change(command, self.removed, command.remove_bodies.ids))
            self.removed.clear()
        if self.edited:
            changes += self._take_edits(most_bytes, poses, most_edits)
        if poses:
            if self.crowd:
                self._take_placed(self.crowd, changes, most_bytes)
            for queue in (self.moved, self.turned, self.flipped, self.teleported):
                if queue:
                    changes += self._set_poses(queue, list(queue), most_bytes)
                    queue.clear()
        return changes

    def _take_placed(self, crowd: Crowd, changes: list[Call], most_bytes: int) -> None:
        for names, changed in self._placed.items():
            columns = crowd.gather(names, changed)
            for each in in_slices(columns["ids"], most_bytes):
                some = {name: column[each] for name, column in columns.items()}
                changes.append(PoseChange(some, self._queue_of(names)))
        self._placed.clear()

    def _take_edits(self, most_bytes: int, poses: bool, most: int | None) -> Iterator[Change]:
        bodies = [self._bodies[id] for id in itertools.islice(self.edited, most)]
        for body in bodies:
            del self.edited[body.id]
        animated = {body.id for body in bodies if poses and _only_changed_frame(body)}
        messages = (
            body._encode(
                body._traits, keep_shape=bool(body._sent and body._sent.shape is body.shape)
            )
            for body in bodies
            if body.id not in animated
        )
        for group in in_groups(messages, most_bytes):
            ids = [message.id for message in group]
            command = pb.Command(put_bodies={"bodies": group})
            yield Change(command, self.edited, ids, map(self._bodies.__getitem__, ids))
        yield from self._set_poses(self.edited, sorted(animated), most_bytes)

    def _set_poses(self, queue: Queue, ids: list[int], most_bytes: int) -> Iterator[Change]:
        for some in (ids[each] for each in in_slices(ids, most_bytes)):
            bodies = [self._bodies[id] for id in some]
            columns = self._columns(queue, some, bodies)
            yield PoseChange(columns, queue, bodies if queue is self.edited else ())

    def _columns(self, queue: Queue, ids: list[int], bodies: list[Body]) -> dict[str, Any]:
        if queue is self.teleported:
            return {"teleported": ids}
        if queue is self.edited:
            return {"ids": ids, "shape": [body.shape.id for body in bodies]}
        if queue is self.flipped:
            return {"ids": ids, "flip_x": [body._flip_x for body in bodies]}
        columns = {"ids": ids}
        for name in ("x", "y") if queue is self.moved else ("angle",):
            column = getattr(self._poses, name)
            columns[name] = [column[body._slot] for body in bodies]
        return columns

    def refuse(self, change: Change, error: Error) -> None:
        """Takes back what the server will never take. The rest is still to be put back."""
        if error.code not in _REFUSALS or (
            error.code == Code.LIMIT and change.kind != "put_bodies"
        ):
            return
        at_fault = slice(None) if error.index is None else slice(error.index, error.index + 1)
        ids = list(map(int, change.ids))
        refused, change.ids = ids[at_fault], ids
        for body, _ in change.traits[at_fault]:
            self._take_back(body)
        del ids[at_fault]
        if len(refused) == 1:
            error.blame("body", refused[0])

    def take_back_new_bodies(self) -> None:
        """Those that the server has just taken go too, or they might leave no room for a step."""
        for body in self.newcomers:
            if body.alive:
                self.removed[body.id] = None
                body._mirror.forget(body.id)
                self.taken_back += 1
        for body in [self._bodies[id] for id in self.edited]:
            if not body._accepted:
                self._take_back(body)

    def _take_back(self, body: Body) -> None:
        self.taken_back += 1
        if body._accepted:
            body._traits = body._accepted
        elif body.alive:
            body._mirror.forget(body.id)

    def put_back(self, change: Change) -> None:
        for body, _ in change.traits:
            body._sent = body._accepted
        for id in map(int, change.ids):
            if change.queue is self.removed or id in self._bodies:
                change.queue[id] = None
