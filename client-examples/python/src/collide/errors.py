"""A failure is always an exception, so it can never be taken for a miss."""

import enum

from collide.v1 import collide_pb2 as pb


class Code(enum.IntEnum):
    UNSPECIFIED = pb.CODE_UNSPECIFIED
    INVALID = pb.CODE_INVALID
    NOT_FOUND = pb.CODE_NOT_FOUND
    OUT_OF_HISTORY = pb.CODE_OUT_OF_HISTORY
    LIMIT = pb.CODE_LIMIT
    DENIED = pb.CODE_DENIED
    CONFLICT = pb.CODE_CONFLICT
    UNSUPPORTED = pb.CODE_UNSUPPORTED
    SKIPPED = pb.CODE_SKIPPED
    TIMEOUT = pb.CODE_TIMEOUT
    UNAVAILABLE = pb.CODE_UNAVAILABLE


class Reason(enum.IntEnum):
    UNSPECIFIED = pb.REASON_UNSPECIFIED
    REPLACED = pb.REASON_REPLACED  # another writer has had this world
    DROPPED = pb.REASON_DROPPED  # this session's world was deleted


class Error(Exception):
    """Any failure. `field` is the path of the value at fault, or empty."""

    code = Code.UNSPECIFIED
    reason = Reason.UNSPECIFIED
    index: int | None = None  # of the entry at fault in its command's list
    id: int | None = None  # of the body or shape that was refused

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message, field)
        self.message = message
        self.field = field

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message

    def blame(self, noun: str, id: int) -> None:
        self.id = id
        self.message += f" ({noun} {id})"


class Invalid(Error, ValueError):
    """A value that can never be right."""

    code = Code.INVALID


class NotFound(Error, LookupError):
    """No such body, shape, layer or world."""

    code = Code.NOT_FOUND


class OutOfHistory(Error):
    """A time outside the frames that the world keeps."""

    code = Code.OUT_OF_HISTORY


class Limit(Error):
    """Past one of the server's limits, which the message names."""

    code = Code.LIMIT


class Denied(Error):
    """No token, a wrong one, or a change from a reader."""

    code = Code.DENIED


class Conflict(Error):
    """Another writer, a shape in use, or a step that does not advance time."""

    code = Code.CONFLICT


class Unsupported(Error):
    """The server is too old for this request, or `local:` cannot do it."""

    code = Code.UNSUPPORTED


class Skipped(Error):
    """It did not run, because an earlier change in its request failed."""

    code = Code.SKIPPED


class Timeout(Error):
    """The server gave up on the work, or no frame came."""

    code = Code.TIMEOUT


class Unavailable(Error):
    """The server cannot be reached. The next call tries again."""

    code = Code.UNAVAILABLE


class HistoryLost(Unavailable):
    """The connection broke and is back. The call's steps, moves and edits may be made again.

    Every contact begins anew in the next step. Unless it is an Interrupted, the world was uploaded
    again, and all frames are gone.
    """


class Interrupted(HistoryLost):
    """Only this call was lost. The frames are kept, and with `keep_contacts` the contacts."""


_BY_CODE = {int(kind.code): kind for kind in Error.__subclasses__()}


def error_from(message: pb.Error) -> Error:
    error = _BY_CODE.get(message.code, Error)(message.message, message.field)
    if message.reason in pb.Reason.values():
        error.reason = Reason(message.reason)
    if message.HasField("index"):
        error.index = message.index
    return error


def is_out_of_room(error: Error) -> bool:
    """Whether it is the world that is full, rather than one body that is too large."""
    flags = ("--max-bodies", "--max-world-bytes", "--max-memory-bytes")
    return error.code == Code.LIMIT and any(flag in error.message for flag in flags)


def checked(results: list[pb.Result]) -> list[pb.Result]:
    """Raises the first failure among them."""
    for result in results:
        if result.HasField("error"):
            raise error_from(result.error)
    return results
