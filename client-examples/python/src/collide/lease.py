"""A writer's hold on its world: kept through a lost connection, and lost for good to another."""

from collide.errors import Conflict, Error
from collide.session import Session
from collide.v1 import collide_pb2 as pb


class Lease:
    def __init__(self, name: str, token: str) -> None:
        self._name = name
        self._token = token
        self.ended_by: Error | None = None
        self.last_time_sent: float | None = None

    def resume(self, session: Session, last_time_recorded: float | None) -> None:
        """Opens the world again, unless another writer has it."""
        try:
            self._open(session)
            return
        except Conflict:
            pass
        # Its writer may be this one's last connection, whose end the server has not noticed.
        # Then its newest frame is one of ours.
        world = self._open(session, read_only=True).world
        if world.frames and world.newest_time not in (last_time_recorded, self.last_time_sent):
            self.ended_by = Conflict(f'another writer has taken over the world "{self._name}"')
            raise self.ended_by
        self._open(session, take_over=True)

    def _open(self, session: Session, read_only: bool = False, take_over: bool = False) -> pb.Info:
        return session.open(
            pb.Open(world=self._name, token=self._token, read_only=read_only, take_over=take_over)
        )
