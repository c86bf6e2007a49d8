"""The times and events of a writer's steps, which must make sense across a lost connection."""

import math
from collections import deque
from collections.abc import Iterable, Sequence

from collide.call import Call
from collide.results import ContactFlag
from collide.v1 import collide_pb2 as pb


def _pairs(stepped: pb.Stepped) -> list[tuple[int, int]]:
    contacts = stepped.contacts
    packed = zip(contacts.packed.a, contacts.packed.b, strict=True)
    return [*packed, *((each.a, each.b) for each in contacts.contacts)]


def _mend_events(stepped: pb.Stepped, last_answered: pb.Stepped, removed: set[int]) -> None:
    """The server compared it with a step that the game has never seen."""
    before = {frozenset(pair): pair for pair in _pairs(last_answered)}
    now = [frozenset(pair) for pair in _pairs(stepped)]
    # A pair that is there and has ended too is one whose body has respawned.
    ended = {frozenset((each.a, each.b)) for each in stepped.ended}
    going_on = {pair for pair in (before.keys() & now) - ended if removed.isdisjoint(pair)}
    for contact, pair in zip(stepped.contacts.contacts, now, strict=False):
        contact.began = pair not in going_on
    if flags := stepped.contacts.packed.flags:
        began = int(ContactFlag.BEGAN)
        stepped.contacts.packed.flags = bytes(
            bits & ~began if pair in going_on else bits | began
            for bits, pair in zip(flags, now, strict=True)
        )
    del stepped.ended[:]
    for a, b in sorted(pair for key, pair in before.items() if key not in going_on):
        stepped.ended.add(a=a, b=b)


class Timeline:
    def __init__(self) -> None:
        self._sent: deque[float] = deque()  # the times of the steps that have yet to be answered
        self.roll_back(None)

    def roll_back(self, time: float | None) -> None:
        """Forgets the steps so far, and counts on from this time."""
        self.time = time  # of the last step that was recorded, as the game gave it
        self._answered = self._newest = -math.inf  # of the last answer, and of the last frame
        self._last_contacts = pb.Stepped()
        self._missed_events = False
        self._removed: set[int] = set()  # since the last contacts

    def forget_contacts(self) -> None:
        """In the next step every contact begins, and none ends."""
        self._last_contacts, self._missed_events = pb.Stepped(), True

    def record_removal(self, ids: Iterable[int]) -> None:
        self._removed.update(ids)
        contacts = self._last_contacts.contacts
        if len(self._removed) > 4 * (len(contacts.contacts) + len(contacts.packed.a)):
            self._removed &= {id for pair in _pairs(self._last_contacts) for id in pair}

    def prepare(self, calls: Sequence[Call]) -> None:
        """Gives each step its time. A new server would count from 0 again, and a shot from before
        the break could then meet a new frame."""
        self._sent.clear()
        last, answered, newest = self.time, self._answered, self._newest
        for call in calls:
            if call.kind in ("clear", "rollback"):
                last, newest = None, -math.inf
            elif call.kind == "step":
                step = call.command.step
                last = step.time if step.HasField("time") else 0 if last is None else last + 1
                self._sent.append(last)
                is_made_again = answered < last <= newest
                step.time = math.nextafter(newest, math.inf) if is_made_again else last
                answered, newest = last, step.time

    def record(self, step: pb.Step, stepped: pb.Stepped) -> None:
        self._newest = stepped.time
        stepped.time = self.time = self._answered = self._sent.popleft()
        if step.HasField("contacts"):
            if self._missed_events:
                _mend_events(stepped, self._last_contacts, self._removed)
            self._removed.clear()
            self._last_contacts, self._missed_events = stepped, False

    def resume(self, world: pb.WorldInfo) -> None:
        """Learns which of the unanswered steps were recorded."""
        if self._sent and world.frames and world.newest_time > self._newest:
            self._newest = world.newest_time
            self.time = max(
                (time for time in self._sent if time <= self._newest), default=self.time
            )
            self._missed_events = True
