"""What writers and readers share: the queries, and coming back after a lost connection."""

import abc
import os
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from collide.batch import Batch
from collide.call import Call
from collide.errors import HistoryLost, NotFound, Unavailable
from collide.queries import Queries, Query, ReaderQueries
from collide.session import Endpoint, Session
from collide.transport import DEFAULT_ADDRESS
from collide.v1 import collide_pb2 as pb

Answer = TypeVar("Answer")
Self = TypeVar("Self", bound="Client")

_FIRST_PAUSE = 0.02
_LONGEST_PAUSE = 0.5


def endpoint_of(
    address: str | None, timeout: float, ca_file: str | os.PathLike[str] | None
) -> Endpoint:
    return Endpoint(
        address or os.environ.get("COLLIDE_SERVER") or DEFAULT_ADDRESS, timeout, ca_file
    )


class Client(Queries, abc.ABC):
    """A World or a Reader. It is for one thread at a time."""

    def __init__(self, endpoint: Endpoint, opening: pb.Open, patience: float) -> None:
        self.name = opening.world
        self._opening = opening
        self._has_new_token = False
        self._endpoint = endpoint
        self._patience = patience
        self._closed = False
        self._session: Session
        self._connect(self._begin)

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Changes that are still queued are not sent."""
        self._closed = True
        self._session.close()

    def set_token(self, token: str) -> None:
        """Replaces the token. The next call shows it on a new connection, and resumes the world.
        A private world keeps its connection, with which it would end."""
        self._opening.token = token
        self._has_new_token = bool(self.name) and self._endpoint.address != "local:"

    def batch(self, *, ordered: bool = False) -> Batch:
        """For a `with` block whose queries share one round trip. Changes to bodies go before them
        all, unless it is `ordered`: then a query sees only the changes that were made before it."""
        return Batch(self._run)

    @abc.abstractmethod
    def _run(self, calls: Sequence[Call]) -> None:
        """Gives each its result, or raises."""

    @abc.abstractmethod
    def _begin(self, session: Session) -> None:
        """Opens the world in the first session."""

    def _ask(self, query: Query[Answer]) -> Answer:
        call = Call(query.command)
        self._run([call])
        return query.decode(call.checked())

    def _prepare(self) -> None:
        """Comes before each round trip."""
        if self._closed:
            raise ValueError("the connection has been closed")
        if self._has_new_token:
            self._has_new_token = False
            self._session.close()

    def _reconnect(self, enter: Callable[[Session], object]) -> None:
        deadline = time.monotonic() + self._patience
        pause = _FIRST_PAUSE
        while True:
            try:
                return self._connect(enter)
            except (Unavailable, NotFound) as error:  # a reader may be back before its writer
                if time.monotonic() + pause > deadline:
                    raise Unavailable(error.message) from error
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _connect(self, enter: Callable[[Session], object]) -> None:
        session = Session(self._endpoint, self.name)
        try:
            enter(session)
        except BaseException:
            # Half a world would answer with misses.
            session.close()
            raise
        self._session = session


class Reader(Client, ReaderQueries):
    """Looks at the newest frame of a named world that another client writes, as a bot does.

    The arguments are those of World. After a lost connection it asks again by itself if the same
    server is still there. Otherwise it waits for the writer's first frame, and raises HistoryLost.
    """

    def __init__(
        self,
        address: str | None,
        name: str,
        *,
        token: str = "",
        timeout: float = 10,
        patience: float = 10,
        ca_file: str | os.PathLike[str] | None = None,
    ) -> None:
        opening = pb.Open(world=name, token=token, read_only=True)
        super().__init__(endpoint_of(address, timeout, ca_file), opening, patience)

    def _run(self, calls: Sequence[Call]) -> None:
        self._prepare()
        if not self._session.closed:
            try:
                return self._exchange(calls)
            except Unavailable:
                self._session.close()
        last_boot_id = self._boot_id
        self._reconnect(self._resume)
        if self._boot_id != last_boot_id:
            raise HistoryLost(f"the server at {self._endpoint.address} has been restarted")
        self._exchange(calls)

    def _exchange(self, calls: Sequence[Call]) -> None:
        results = self._session.call(calls)
        for call, result in zip(calls, results, strict=True):
            call.answer(result)
            if not call.succeeded and result.error.reason:
                self._session.close()  # the next call looks for a new world of that name

    def _begin(self, session: Session) -> None:
        self._boot_id = session.open(self._opening).boot_id

    def _resume(self, session: Session) -> None:
        info = session.open(self._opening)
        # With no frame, the world would look empty.
        if info.world.frames == 0:
            raise Unavailable(f"the writer of {self.name} has not come back")
        self._boot_id = info.boot_id
