"""Updates: the bytes by which a copy follows another world."""

from dataclasses import dataclass, field

from google.protobuf.message import DecodeError

from collide.call import CHANGES
from collide.errors import Invalid
from collide.v1 import collide_pb2 as pb


@dataclass(frozen=True, slots=True)
class Update:
    """Takes a copy to the frame of `time`. Unless it is `whole`, it must follow the one before."""

    data: bytes = field(repr=False)  # for the copy's World.apply
    source: int
    time: float
    whole: bool

    @classmethod
    def decode(cls, message: pb.Update) -> "Update":
        return cls(message.scene, message.savepoint.source, message.savepoint.time, message.whole)


def read_update(data: bytes) -> list[pb.Command]:
    try:
        commands = list(pb.Request.FromString(data).commands)
    except DecodeError:
        commands = []
    kinds = [command.WhichOneof("command") for command in commands]
    is_complete = kinds[:1] in (["clear"], ["rollback"]) and kinds[-1] == "savepoint"
    if not is_complete or not (CHANGES - {"open", "drop"}).issuperset(kinds):
        raise Invalid("expected all the bytes of an update from share()", "update")
    return commands
