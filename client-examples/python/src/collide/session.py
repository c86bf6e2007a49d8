"""One connection. It is never used again after anything went wrong on it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from google.protobuf.message import DecodeError

from collide import transport
from collide.call import CHANGES
from collide.errors import Unavailable, checked, error_from
from collide.v1 import collide_pb2 as pb

_DEFAULT_REQUEST_BYTES = 16 << 20
_DEFAULT_COMMANDS = 65536
_DEFAULT_AWAIT_SECONDS = 5
_FRAMING_BYTES = 8  # a field's tag and length, or the request's id


@dataclass(frozen=True)
class Endpoint:
    address: str
    timeout: float
    ca_file: str | os.PathLike[str] | None


def _refusal(code: pb.Code, message: str) -> pb.Result:
    return pb.Result(error=pb.Error(code=code, message=message))


class Session:
    def __init__(self, endpoint: Endpoint, world: str) -> None:
        self._endpoint = endpoint
        self._last_id = 0
        self.closed = False
        self.max_bytes = _DEFAULT_REQUEST_BYTES
        self._max_commands = _DEFAULT_COMMANDS
        try:
            self._transport = transport.connect(
                endpoint.address, world, endpoint.timeout, endpoint.ca_file
            )
        except OSError as error:
            raise Unavailable(f"cannot reach {endpoint.address}: {error}") from error

    @property
    def command_bytes(self) -> int:
        """The server decodes a command at once, so uploads go in pieces well below its limit."""
        return min(1 << 20, self.max_bytes // 2)

    def open(self, opening: pb.Open) -> pb.Info:
        [opened] = checked(self.run([pb.Command(open=opening)]))
        limits = {limit.name: limit.value for limit in opened.info.limits}
        self.max_bytes = limits.get("max-request-bytes", self.max_bytes)
        self._max_commands = limits.get("max-commands", self._max_commands)
        return opened.info

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._transport.close()

    def run(self, commands: Sequence[pb.Command]) -> list[pb.Result]:
        """A result for each command: in one request, or as few as the server's limits allow."""
        results: list[pb.Result] = []
        for group in self._groups(commands):
            if any(map(_is_failed_change, commands, results)):
                skipped = _refusal(pb.CODE_SKIPPED, "an earlier change failed")
                return results + [skipped] * (len(commands) - len(results))
            results += self._run_group(group)
        return results

    def _groups(self, commands: Sequence[pb.Command]) -> Iterator[Sequence[pb.Command]]:
        start, size = 0, _FRAMING_BYTES
        for index, command in enumerate(commands):
            needed = command.ByteSize() + _FRAMING_BYTES
            full = size + needed > self.max_bytes or index - start == self._max_commands
            if full and index > start:
                yield commands[start:index]
                start, size = index, _FRAMING_BYTES
            size += needed
        if commands:
            yield commands[start:]

    def _run_group(self, commands: Sequence[pb.Command]) -> Sequence[pb.Result]:
        self._last_id = self._last_id % 0xFFFF_FFFF + 1
        data = pb.Request(id=self._last_id, commands=commands).SerializeToString()
        if len(data) > self.max_bytes:
            # The server would close the connection, and the world's history would go with it.
            cause = f"{len(data)} bytes are past --max-request-bytes ({self.max_bytes})"
            return [_refusal(pb.CODE_LIMIT, cause)] * len(commands)
        waits = (command.await_frame for command in commands if command.HasField("await_frame"))
        waiting = sum(max(wait.timeout_seconds or _DEFAULT_AWAIT_SECONDS, 0) for wait in waits)
        try:
            return self._exchange(data, len(commands), self._endpoint.timeout + min(waiting, 1e9))
        except (OSError, DecodeError) as error:
            self.close()
            raise Unavailable(f"lost {self._endpoint.address}: {error}") from error
        except BaseException:
            # After a KeyboardInterrupt, the unread reply would pass for the next one.
            self.close()
            raise

    def _exchange(self, data: bytes, count: int, timeout: float) -> Sequence[pb.Result]:
        response = pb.Response.FromString(self._transport.exchange(data, timeout))
        if response.HasField("error"):
            if response.error.code == pb.CODE_UNAVAILABLE:
                raise error_from(response.error)
            return [pb.Result(error=response.error)] * count
        if response.id != self._last_id or len(response.results) != count:
            raise ConnectionError("its reply does not match the request")
        return list(response.results)


def _is_failed_change(command: pb.Command, result: pb.Result) -> bool:
    return result.HasField("error") and command.WhichOneof("command") in CHANGES
