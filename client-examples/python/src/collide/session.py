"""One connection. It is never used again after anything went wrong on it."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from google.protobuf.message import DecodeError

from collide import packing, transport
from collide.call import CHANGES, Call
from collide.errors import Unavailable, checked, error_from
from collide.v1 import collide_pb2 as pb

_DEFAULT_REQUEST_BYTES = 16 << 20
_DEFAULT_COMMANDS = 65536
_DEFAULT_AWAIT_SECONDS = 5
_ID_TAG, _COMMAND_TAG = b"\x08", b"\x12"  # of a Request's fields
_ID_BYTES = 6  # at most, with its tag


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

    def run(self, commands: Iterable[pb.Command]) -> list[pb.Result]:
        return self.call(list(map(Call, commands)))

    def call(self, calls: Sequence[Call]) -> list[pb.Result]:
        """A result for each: from one request, or as few as the server's limits allow."""
        results: list[pb.Result] = []
        group: list[bytes] = []
        size = _ID_BYTES
        for call in calls:
            data = packing.delimited(_COMMAND_TAG, call.encode())
            if group and (size + len(data) > self.max_bytes or len(group) == self._max_commands):
                sent = calls[len(results) : len(results) + len(group)]
                results += self._request(sent, group)
                if any(map(_is_failed_change, sent, results[-len(sent) :])):
                    skipped = _refusal(pb.CODE_SKIPPED, "an earlier change failed")
                    return results + [skipped] * (len(calls) - len(results))
                group, size = [], _ID_BYTES
            group.append(data)
            size += len(data)
        return results + self._request(calls[len(results) :], group) if group else results

    def _request(self, calls: Sequence[Call], encoded: list[bytes]) -> list[pb.Result]:
        self._last_id = self._last_id % 0xFFFF_FFFF + 1
        data = b"".join([_ID_TAG, packing.varint(self._last_id), *encoded])
        if len(data) > self.max_bytes:
            # The server would close the connection.
            cause = f"{len(data)} bytes are past --max-request-bytes ({self.max_bytes})"
            return [_refusal(pb.CODE_LIMIT, cause)] * len(calls)
        waiting = 0.0
        for call in calls:
            if call.kind == "await_frame":
                waiting += max(
                    call.command.await_frame.timeout_seconds or _DEFAULT_AWAIT_SECONDS, 0
                )
        try:
            return self._exchange(data, len(calls), self._endpoint.timeout + min(waiting, 1e9))
        except (OSError, DecodeError) as error:
            self.close()
            raise Unavailable(f"lost {self._endpoint.address}: {error}") from error
        except BaseException:
            # After a KeyboardInterrupt, the unread reply would pass for the next one.
            self.close()
            raise

    def _exchange(self, data: bytes, count: int, timeout: float) -> list[pb.Result]:
        response = pb.Response.FromString(self._transport.exchange(data, timeout))
        if response.HasField("error"):
            if response.error.code == pb.CODE_UNAVAILABLE:
                raise error_from(response.error)
            return [pb.Result(error=response.error)] * count
        if response.id != self._last_id or len(response.results) != count:
            raise ConnectionError("its reply does not match the request")
        return list(response.results[:])


def _is_failed_change(call: Call, result: pb.Result) -> bool:
    return call.kind in CHANGES and result.HasField("error")
