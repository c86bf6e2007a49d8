"""Many queries in one round trip."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

from collide.call import Call
from collide.errors import Error
from collide.queries import Query, ReaderQueries, WriterQueries

if TYPE_CHECKING:
    from collide.writer import Writer

Answer = TypeVar("Answer")


class Reply(Call, Generic[Answer]):
    """A query's answer, which arrives when its batch ends."""

    __slots__ = ("_decode",)

    def __init__(self, query: Query[Answer]) -> None:
        super().__init__(query.command)
        self._decode = query.decode

    def result(self) -> Answer:
        """The answer. If this query failed, raises its error."""
        return self._decode(self.checked())


class Batch(WriterQueries, ReaderQueries):
    """Collects queries, and sends them when its `with` block ends.

    All queued changes to bodies go first, even those made inside the block. The queries then run
    in order, and one that fails does not stop the others. A failed step or edit raises here as well
    as in its reply, since it makes the server skip the rest.
    """

    def __init__(self, run: Callable[[Sequence[Call]], None]) -> None:
        self._run = run
        self._calls: list[Call] = []

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self.send()

    def send(self) -> None:
        """Sends what it has collected. The batch may then be filled again."""
        calls, self._calls = self._calls, []
        self._run(calls)
        for call in calls:
            if call.kind in ("step", "edit_mask"):
                call.checked()

    def _ask(self, query: Query[Answer]) -> Reply[Answer]:
        reply = Reply(query)
        self._calls.append(reply)
        return reply


class OrderedBatch(Batch):
    """Keeps each change to a body in its place among the queries.

    It sends early if a body is changed after its move or edit was collected, or if the world is
    given a call that runs at once. A failure then waits for the end, and no later query is sent.
    """

    def __init__(self, writer: "Writer") -> None:
        super().__init__(writer._deliver)
        self._writer = writer
        self._outbox = writer._mirror.outbox
        self._failure: Error | None = None

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self.send()
        else:
            self._release()
            self._writer._put_back(self._calls)
            self._calls = []

    def send(self) -> None:
        failure, self._failure = self._failure, None
        if failure:
            raise failure
        self._take_changes()
        self._release()
        super().send()

    def _send_early(self) -> None:
        try:
            self.send()
        except Error as error:
            self._failure = error

    def _take_changes(self) -> None:
        if self._outbox.send_batch != self._send_early:
            self._writer._send_batch()
        self._calls += self._writer._take_changes()

    def _release(self) -> None:
        if self._outbox.send_batch == self._send_early:
            self._outbox.send_batch = None
            self._outbox.awaited.clear()

    def _ask(self, query: Query[Answer]) -> Reply[Answer]:
        if self._failure:
            return Reply(query)
        self._take_changes()
        reply = super()._ask(query)
        self._outbox.send_batch = self._send_early
        self._outbox.awaited.update(reply.bodies())
        return reply
