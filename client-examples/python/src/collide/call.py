"""A command on its way, and what the protocol says of each kind."""

from collections.abc import Sequence

from collide.errors import error_from
from collide.v1 import collide_pb2 as pb

# The protocol numbers the changes first. A failed one makes the rest of its request SKIPPED.
CHANGES = {field.name for field in pb.Command.DESCRIPTOR.fields if field.number < 20}
# Those that do no harm if they run twice.
REPEATABLE = CHANGES - {"step", "edit_mask", "open", "drop", "savepoint", "rollback"}


class Call:
    __slots__ = ("command", "kind", "succeeded", "_result")

    def __init__(self, command: pb.Command) -> None:
        self.command = command
        self.kind: str = command.WhichOneof("command") or ""
        self.succeeded = False
        self._result: pb.Result | None = None

    def encode(self) -> bytes:
        data: bytes = self.command.SerializeToString()
        return data

    def answer(self, result: pb.Result) -> None:
        self._result = result
        self.succeeded = not result.HasField("error")

    def checked(self) -> pb.Result:
        """Its result. If it failed, raises its error."""
        if self._result is None:
            raise RuntimeError("there is no answer before the batch has been sent")
        if not self.succeeded:
            raise error_from(self._result.error)
        return self._result

    def applies_moves(self) -> bool:
        if self.kind == "moves":
            return self.command.moves.rules.apply
        return self.kind == "move" and self.command.move.apply

    def bodies(self) -> Sequence[int]:
        """Those that it changes, other than by removing them."""
        match self.kind:
            case "put_bodies":
                return [body.id for body in self.command.put_bodies.bodies]
            case "set_poses":
                return list(self.command.set_poses.ids)
            case "edit_mask":
                return [self.command.edit_mask.body]
            case "move" if self.applies_moves():
                return [self.command.move.probe.body]
            case "moves" if self.applies_moves():
                return list(self.command.moves.ids)
        return ()

    def adds_a_revision(self) -> bool:
        """If it succeeds."""
        return self.kind in CHANGES or self.applies_moves()
