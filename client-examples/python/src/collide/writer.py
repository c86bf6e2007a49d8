"""Carries a world's calls to the server, and brings the world back after a lost connection."""

import functools
from collections.abc import Sequence

from collide import upload
from collide.call import REPEATABLE, Call
from collide.client import Client
from collide.errors import (
    Code,
    Error,
    HistoryLost,
    Interrupted,
    Unavailable,
    checked,
    error_from,
    is_out_of_room,
)
from collide.lease import Lease
from collide.level import Level
from collide.mirror import Mirror
from collide.outbox import Change
from collide.session import Endpoint, Session
from collide.v1 import collide_pb2 as pb


def _bypasses_outbox(call: Call) -> bool:
    """Whether it is a change that the mirror learns of only from its answer."""
    return not isinstance(call, Change) and (call.kind in REPEATABLE or call.kind == "rollback")


def _is_removal(call: Call) -> bool:
    return isinstance(call, Change) and call.kind == "remove_bodies"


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
        self._have_run: list[Call] | None = None  # of those, once the server has told
        self._diverged = False  # the server may have a change that the mirror lacks
        self._was_reset = False  # and the game has yet to be told
        super().__init__(endpoint, opening, patience)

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
        outbox = self._mirror.outbox
        outbox.newcomers.clear()
        before = outbox.taken_back
        try:
            self._attempt(calls)
        except Error as error:
            if outbox.taken_back > before:
                self._sift(error)
            if (count := outbox.taken_back - before) > 1:
                error.message += f"; {count} bodies were taken back"
            raise

    def _sift(self, refusal: Error) -> None:
        """Finds the other bodies that the server refuses, so that they fail no further call."""
        outbox = self._mirror.outbox
        window = len(outbox.edited)
        if is_out_of_room(refusal):
            outbox.take_back_new_bodies()
        while outbox.edited and not self._session.closed:
            before = outbox.taken_back
            changes = outbox.take(self._session.command_bytes, poses=False, most_edits=window)
            try:
                self._exchange(changes)
                window *= 2
                continue
            except Unavailable:
                return self._session.close()
            except Error as error:
                refusal = error
            finally:
                self._put_back(changes)
            if outbox.taken_back == before:
                return
            if is_out_of_room(refusal):
                outbox.take_back_new_bodies()
            window = max(window // 2, 1)  # what follows a refusal is sent in vain

    def _prepare(self) -> None:
        super()._prepare()
        if error := self._lease.ended_by:
            raise error.with_traceback(None)

    def _drop(self) -> None:
        """Uploads nothing, which might not fit."""
        self._prepare()
        self._lease.intact &= not self._unanswered  # should it fail, those are not repaired
        call = Call(pb.Command(drop={}))
        for is_last in (False, True):
            if self._session.closed:
                self._reconnect(self._lease.open)
            try:
                self._exchange([call])
                break
            except Unavailable:
                if is_last:
                    raise
            finally:
                self._session.close()  # if it failed, the next call must not find an empty world
        call.checked()

    def _attempt(self, calls: Sequence[Call]) -> None:
        try:
            self._prepare()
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
        """A removal that may have run waits for `_repair`."""
        for call in calls:
            is_in_doubt = calls is self._unanswered and _is_removal(call)
            if isinstance(call, Change) and not call.succeeded and not is_in_doubt:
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
        self._unanswered, self._have_run = calls, None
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
        for call in filter(_is_removal, self._unanswered):
            call.succeeded = True
        self._unanswered = ()

    def _learn_what_ran(self, revision: int) -> list[Call]:
        """A body that has been removed or added stays so. To do that again would respawn it."""
        counted = [call for call in self._unanswered if call.adds_a_revision()]
        have_run = counted[: revision - self._lease.revision]
        for call in filter(_is_removal, counted):  # those that did not run are about to
            self._mirror.timeline.record_removal(call.command.remove_bodies.ids)
        for call in have_run:
            for body, traits in call.traits if isinstance(call, Change) else ():
                if body.alive and not body._accepted and body._traits == traits:
                    body._accepted = body._sent = traits
                    self._mirror.layers[traits.layer] = None
        return have_run

    def _repair(self, session: Session, info: pb.Info) -> bool:
        """Takes back what the unanswered calls did to bodies. False if that cannot be done."""
        mirror = self._mirror
        if self._have_run is None:  # a repair that is cut off adds to the revision too
            self._have_run = self._learn_what_ran(info.world.revision)
        removals = [
            call.command
            for call in self._unanswered
            if _is_removal(call) and call not in self._have_run
        ]
        if info.world.revision == self._lease.revision and not removals:
            return True
        mirror.timeline.resume(info.world)
        touched: set[int] = set()
        for call in self._unanswered if info.world.revision != self._lease.revision else ():
            if call.applies_moves() or call.kind == "edit_mask":
                if mirror.follows and not mirror.bodies.keys() >= set(call.bodies()):
                    return False
                if call.applies_moves():
                    mirror.outbox.moved |= {id: None for id in call.bodies() if id in mirror.bodies}
                else:
                    touched.update(call.bodies())
            elif isinstance(call, Change) and call.traits:
                touched.update(call.ids)
        commands = [*removals, *upload.some_bodies(mirror, touched, session.command_bytes)]
        try:
            self._lease.complete(session, commands)
        except Unavailable:
            raise
        except Error as error:
            self._lease.check(error)
            return False
        return True
