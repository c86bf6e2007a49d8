"""A writer's hold on its world: kept through a lost connection, and lost for good to another."""

from collide.errors import Error, checked
from collide.session import Session
from collide.v1 import collide_pb2 as pb


class Lease:
    def __init__(self, opening: pb.Open) -> None:
        self.opening = opening
        self.revision = 0  # the world's, by the answers so far
        self.intact = False  # the server has had the whole world under this lease
        self.ended_by: Error | None = None

    def open(self, session: Session) -> pb.Info:
        try:
            info = session.open(self.opening)
        except Error as error:
            self.check(error)
            raise
        self.opening.lease, self.opening.take_over = info.lease, False
        self.intact &= info.resumed
        return info

    def check(self, error: Error) -> None:
        """Raises it, now and from now on, if it says that the world is another's."""
        if error.reason:
            self.ended_by = error
            raise error

    def start_afresh(self, session: Session, info: pb.Info) -> None:
        """Leaves the world that has just been opened as if that had created it."""
        self.intact = False
        if info.created:
            return
        if self.opening.copy_of:  # only a new world can be a copy
            # An expired token could not make it anew, and fails the first of these.
            reading = pb.Open(world=self.opening.world, read_only=True)
            guard = [pb.Command(open=reading), pb.Command(open=self.opening)]
            checked(session.run([*guard, pb.Command(drop={})]))
            self.open(session)
        else:
            checked(session.run([pb.Command(clear={})]))

    def complete(self, session: Session, commands: list[pb.Command]) -> None:
        """Runs the commands that make the world whole, and counts on from there."""
        results = checked(session.run([*commands, pb.Command(describe={})]))
        self.revision = results[-1].info.world.revision
        self.intact = True
