"""Many queries in one round trip."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from collide import queries
from collide.errors import failure_of
from collide.queries import Query
from collide.v1 import collide_pb2 as pb

Arguments = ParamSpec("Arguments")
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


def _later(
    make: Callable[Arguments, Query[Answer]],
) -> "Callable[Concatenate[Batch, Arguments], Reply[Answer]]":
    def method(
        batch: "Batch", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Reply[Answer]:
        reply = Reply(make(*args, **kwargs))
        batch._replies.append(reply)
        return reply

    return functools.update_wrapper(method, make)


class Batch:
    """Collects queries, and sends them when its `with` block ends.

    All queued changes to bodies go first, even those made inside the block. The queries then run
    in order, and one that fails does not stop the others. A failed step raises here as well as in
    its reply, since it makes the server skip the rest.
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
            if reply._query.command.HasField("step") and (error := failure_of(result)):
                raise error

    step = _later(queries.step)
    step_packed = _later(queries.step_packed)
    find_contacts = _later(queries.find_contacts)
    find_contacts_packed = _later(queries.find_contacts_packed)
    test_pair = _later(queries.test_pair)
    overlap = _later(queries.overlap)
    overlap_packed = _later(queries.overlap_packed)
    nearest = _later(queries.nearest)
    raycast = _later(queries.raycast)
    raycasts = _later(queries.raycasts)
    sweep = _later(queries.sweep)
    move = _later(queries.move)
    check_shot = _later(queries.check_shot)
    get_bodies = _later(queries.get_bodies)
    await_frame = _later(queries.await_frame)
    describe = _later(queries.describe)
    list_worlds = _later(queries.list_worlds)
    draw = _later(queries.draw)
    save = _later(queries.save)
