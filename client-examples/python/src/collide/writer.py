"""Carries a world's calls to the server, and brings the world back after a lost connection."""

import functools
from collections.abc import Sequence

from collide import upload
from collide.call import REPEATABLE, Call
from collide.client import Client
from collide.errors import Code, Error, HistoryLost, Interrupted, Unavailable, checked, error_from
from collide.lease import Lease
from collide.level import Level
from collide.mirror import Mirror
from collide.outbox import Change
from collide.session import Endpoint, Session
from collide.v1 import collide_pb2 as pb


def _bypasses_outbox(call: Call) -> bool:
    """Whether it is a change that the mirror learns of only from its answer."""
    return not isinstance(call, Change) and (call.kind in REPEATABLE or call.kind == "rollback")


def _to_make_again(calls: Sequence[Call]) -> list[Call]:
    """Changes are kept through a lost connection, and those from the outbox can wait there."""
    is_update = any(call.kind in ("savepoint", "rollback") for call in calls)
    if is_update or not any(map(_bypasses_outbox, calls)):
        return []
    return [call for call in calls if call.kind in REPEATABLE]


class Writer(Client):
    def __init__(
        self,
        endpoint: Endpoint,
        opening: pb.Open,
        adopt: bool,
        keep_contacts: bool,
        patience: float,
    ) -> None:
        self._lease = Lease(opening)
        self._mirror = Mirror()
        self._adopts = adopt
        self._keeps_contacts = keep_contacts
        self._unanswered: Sequence[Call] = ()
        self._diverged = False  # the server may have a change that the mirror lacks
        self._was_reset = False  # and the game has yet to be told
        super().__init__(endpoint, opening.world, patience)

    def _take_changes(self, *, poses: bool = True) -> list[Call]:
        return self._mirror.outbox.take(self._session.command_bytes, poses=poses)

    def _send_batch(self) -> None:
        """An ordered batch that is still open goes before any other call."""
        if send := self._mirror.outbox.send_batch:
            send()

    def _run(self, calls: Sequence[Call]) -> None:
        self._send_batch()
        self._deliver([*self._take_changes(), *calls])

    def _fetch(self, command: pb.Command) -> pb.Result:
        """Leaves the outbox as it is."""
        call = Call(command)
        self._deliver([call])
        return call.checked()

    def _deliver(self, calls: Sequence[Call]) -> None:
        """Gives each call its result. Raises if a change from the outbox failed, or none came."""
        try:
            self._check_open()
            if error := self._lease.ended_by:
                raise error.with_traceback(None)
            if self._mirror.level:
                self._hold_bodies(calls)
            if self._session.closed:
                self._reconnect(self._resume)
            if not self._was_reset:
                try:
                    return self._exchange(calls)
                except Unavailable:
                    self._session.close()
            self._recover(calls)
        finally:
            self._put_back(calls)

    def _put_back(self, calls: Sequence[Call]) -> None:
        for call in calls:
            if isinstance(call, Change) and not call.succeeded:
                self._mirror.outbox.put_back(call)

    def _hold_bodies(self, calls: Sequence[Call]) -> None:
        """To be remembered or taken back, a change to a level's body needs all of that body."""
        mirror = self._mirror
        for call in calls:
            if not isinstance(call, Change):
                mirror.hold(call.bodies())
            if call.kind == "edit_mask" and (body := mirror.bodies.get(call.bodies()[0])):
                _ = body.parts

    def _exchange(self, calls: Sequence[Call]) -> None:
        mirror = self._mirror
        mirror.timeline.prepare(calls)
        for call in calls:
            if call.kind == "edit_mask":
                call.command.edit_mask.tiles = True
        self._unanswered = calls
        results = self._session.call(calls)
        self._unanswered, self._diverged = (), False
        refusal = None
        for call, result in zip(calls, results, strict=True):
            call.answer(result)
            if call.succeeded:
                self._lease.revision += call.adds_a_revision()
                mirror.record(call, result)
                continue
            error = error_from(result.error)
            self._lease.check(error)
            if isinstance(call, Change) and error.code != Code.SKIPPED and not refusal:
                mirror.outbox.refuse(call, error)
                refusal = error
        if refusal:
            raise refusal

    def _recover(self, calls: Sequence[Call]) -> None:
        """Ends a call that was cut off, or that found the world reset. It always raises."""
        again = _to_make_again(calls)
        if self._session.closed:
            self._reconnect(functools.partial(self._resume, mends=bool(again)))
        if again:
            self._exchange(again)
            for call in again:
                call.checked()
        was_reset, self._was_reset = self._was_reset, False
        broke = f"the connection to {self._endpoint.address} broke"
        if was_reset:
            raise HistoryLost(f"{broke}; the world is back, without its history")
        if not self._keeps_contacts:
            self._mirror.timeline.forget_contacts()
        raise Interrupted(f"{broke}; the world is back, with its history")

    def _begin(self, session: Session) -> None:
        lease, mirror = self._lease, self._mirror
        info = lease.open(session)
        if not self._adopts:
            lease.start_afresh(session, info)
            if lease.opening.copy_of:
                mirror.level = Level(session, self._fetch)
        elif lease.opening.copy_of or not info.created:
            [saved] = checked(session.run([pb.Command(save={})]))
            for command in saved.scene.commands:
                mirror.record(Call(command), pb.Result())
            mirror.timeline.roll_back(info.world.newest_time if info.world.frames else None)
        lease.complete(session, [])

    def _resume(self, session: Session, mends: bool = False) -> None:
        """`mends` says that the unanswered changes are about to be made again."""
        lease, mirror = self._lease, self._mirror
        if not mirror.level:
            lease.opening.copy_of = ""
        info = lease.open(session)
        ran = info.world.revision != lease.revision
        self._diverged |= ran and any(map(_bypasses_outbox, self._unanswered))
        if not lease.intact or (self._diverged and not mends) or not self._repair(session, info):
            lease.start_afresh(session, info)
            if mirror.follows:
                mirror.forget_all(follows=True)
            lease.complete(session, list(upload.whole_world(mirror, session.command_bytes)))
            mirror.timeline.roll_back(mirror.timeline.time)
            self._was_reset, self._diverged = True, False
        self._unanswered = ()

    def _repair(self, session: Session, info: pb.Info) -> bool:
        """Takes back what the unanswered calls did to bodies. False if that cannot be done."""
        mirror = self._mirror
        if info.world.revision == self._lease.revision:
            return True
        mirror.timeline.resume(info.world)
        touched: set[int] = set()
        for call in self._unanswered:
            if call.applies_moves() or call.kind == "edit_mask":
                if mirror.follows and not mirror.bodies.keys() >= set(call.bodies()):
                    return False
                if call.applies_moves():
                    mirror.outbox.moved |= {id: None for id in call.bodies() if id in mirror.bodies}
                else:
                    touched.update(call.bodies())
            elif isinstance(call, Change) and call.traits:
                touched.update(call.ids)
        commands = list(upload.some_bodies(mirror, touched, session.command_bytes))
        try:
            self._lease.complete(session, commands)
        except Unavailable:
            raise
        except Error as error:
            self._lease.check(error)
            return False
        return True
