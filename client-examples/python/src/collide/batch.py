"""Many queries in one round trip."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from collide.errors import failure_of
from collide.queries import Query, ReaderQueries, WriterQueries
from collide.v1 import collide_pb2 as pb

Answer = TypeVar("Answer")


class Reply(Generic[Answer]):
    """A query's answer, which arrives when its batch ends."""

    __slots__ = ("_query", "_result")

    def __init__(self, query: Query[Answer]) -> None:
        self._query = query
        self._result: pb.Result | None = None

    def result(self) -> Answer:
        """The answer. If this query failed, raises its error."""
        if self._result is None:
            raise RuntimeError("there is no answer before the batch has been sent")
        if error := failure_of(self._result):
            raise error
        return self._query.decode(self._result)


class Batch(WriterQueries, ReaderQueries):
    """Collects queries, and sends them when its `with` block ends.

    All queued changes to bodies go first, even those made inside the block. The queries then run
    in order, and one that fails does not stop the others. A failed step or edit raises here as well
    as in its reply, since it makes the server skip the rest.
    """

    def __init__(self, run: Callable[[Sequence[pb.Command]], list[pb.Result]]) -> None:
        self._run = run
        self._replies: list[Reply[Any]] = []

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self.send()

    def send(self) -> None:
        """Sends what it has collected. The batch may then be filled again."""
        replies, self._replies = self._replies, []
        results = self._run([reply._query.command for reply in replies])
        for reply, result in zip(replies, results, strict=True):
            reply._result = result
        for reply, result in zip(replies, results, strict=True):
            kind = reply._query.command.WhichOneof("command")
            if kind in ("step", "edit_mask") and (error := failure_of(result)):
                raise error

    def _ask(self, query: Query[Answer]) -> Reply[Answer]:
        reply = Reply(query)
        self._replies.append(reply)
        return reply
