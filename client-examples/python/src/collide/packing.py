"""Arrays of numbers to and from their bytes on the wire.

The protobuf runtime takes and gives a repeated field one Python number at a time, which for
thousands costs several times what the server needs for the whole tick.
"""

import array
import functools
import struct
import sys
from collections.abc import Collection
from typing import Any, TypeAlias

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from collide.v1 import collide_pb2 as pb

# A numpy.ndarray where numpy is installed, and otherwise an array.array.
Array: TypeAlias = Any

_WITH_LENGTH = 2  # the wire type of a packed field
_TYPECODES = {
    FieldDescriptor.TYPE_FIXED32: "I",
    FieldDescriptor.TYPE_DOUBLE: "d",
    FieldDescriptor.TYPE_BYTES: "B",
}


def varint(number: int) -> bytes:
    out = bytearray()
    while number > 0x7F:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    out.append(number)
    return bytes(out)


def _header(field: FieldDescriptor, size: int) -> bytes:
    return varint(field.number << 3 | _WITH_LENGTH) + varint(size)


def extend(message: Message, **columns: Collection[float]) -> None:
    """Adds to the repeated fields of these names."""
    for name, values in columns.items():
        field = message.DESCRIPTOR.fields_by_name[name]
        if typecode := _TYPECODES.get(field.type):
            data = struct.pack(f"<{len(values)}{typecode}", *values)
            message.MergeFromString(_header(field, len(data)) + data)
        else:
            getattr(message, name).extend(values)


def set_poses(**columns: Collection[float]) -> pb.Command:
    command = pb.Command(set_poses={})
    extend(command.set_poses, **columns)
    return command


@functools.cache
def _numpy() -> Any:
    try:
        import numpy
    except ImportError:
        return None
    return numpy


def _read_varint(data: bytes, start: int) -> tuple[int, int]:
    """The number, and where it ends."""
    number, end = data[start] & 0x7F, start + 1
    while data[end - 1] > 0x7F:
        number |= (data[end] & 0x7F) << 7 * (end - start)
        end += 1
    return number, end


def arrays_of(message: Message, *names: str) -> list[Array]:
    """The fields of these names, from a message whose only single numbers are doubles."""
    message.DiscardUnknownFields()
    data = message.SerializeToString()
    by_number = {}
    end = 0
    while end < len(data):
        tag, start = _read_varint(data, end)
        size, start = _read_varint(data, start) if tag & 7 == _WITH_LENGTH else (8, start)
        end = start + size
        by_number[tag >> 3] = data[start:end]
    fields = (message.DESCRIPTOR.fields_by_name[name] for name in names)
    return [_array(_TYPECODES[field.type], by_number.get(field.number, b"")) for field in fields]


def _array(typecode: str, data: bytes) -> Array:
    values = array.array(typecode, data)
    if sys.byteorder == "big":
        values.byteswap()
    return _numpy().frombuffer(values, typecode) if _numpy() else values
