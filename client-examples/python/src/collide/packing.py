"""Arrays of numbers to and from their bytes on the wire.

The protobuf runtime takes and gives a repeated field one Python number at a time, which for
thousands costs several times what the server needs for the whole tick.
"""

import array
import functools
import struct
import sys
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
    if number < 0x80:
        return bytes((number,))
    if number < 0x4000:
        return bytes((number & 0x7F | 0x80, number >> 7))
    return bytes((number & 0x7F | 0x80,)) + varint(number >> 7)


def delimited(tag: bytes, data: bytes) -> bytes:
    return tag + varint(len(data)) + data


@functools.cache
def _field(descriptor: Any, name: str) -> tuple[bytes, str | None]:
    """Its tag, and the typecode of its numbers if they have a fixed size."""
    field = descriptor.fields_by_name[name]
    return varint(field.number << 3 | _WITH_LENGTH), _TYPECODES.get(field.type)


def encode(kind: Any, columns: dict[str, Any]) -> bytes:
    """A message that has these lists or numpy arrays in its repeated fields."""
    pieces: list[bytes] = []
    for name, values in columns.items():
        tag, typecode = _field(kind.DESCRIPTOR, name)
        if not typecode:
            data = b"".join(map(varint, values))
        elif type(values) is list:
            data = struct.pack(f"<{len(values)}{typecode}", *values)
        else:
            data = values.astype("<" + typecode, copy=False).tobytes()
        pieces += (tag, varint(len(data)), data)
    return b"".join(pieces)


def set_poses(columns: dict[str, Any]) -> bytes:
    """An encoded Command."""
    return delimited(_field(pb.Command.DESCRIPTOR, "set_poses")[0], encode(pb.SetPoses, columns))


@functools.cache
def _numpy() -> Any:
    try:
        import numpy
    except ImportError:
        return None
    return numpy


@functools.cache
def _fields(descriptor: Any, names: tuple[str, ...]) -> list[tuple[int, str]]:
    fields = (_field(descriptor, name) for name in names)
    return [(tag[0], typecode or "") for tag, typecode in fields]


def arrays_of(message: Message, *names: str) -> list[Array]:
    """The fields of these names, from a message of at most 15 whose single numbers are doubles."""
    message.DiscardUnknownFields()
    data = bytearray(message.SerializeToString())  # so that numpy's arrays can be written to
    by_tag = {}
    at = 0
    while at < len(data):
        tag, size = data[at], 8
        at += 1
        if tag & 7 == _WITH_LENGTH:
            size = shift = 0
            while data[at] > 0x7F:
                size, shift, at = size | (data[at] & 0x7F) << shift, shift + 7, at + 1
            size, at = size | data[at] << shift, at + 1
        by_tag[tag] = data[at : at + size]
        at += size
    make = numpy.frombuffer if (numpy := _numpy()) and sys.byteorder == "little" else _array
    fields = _fields(message.DESCRIPTOR, names)
    return [make(by_tag.get(tag, b""), typecode) for tag, typecode in fields]


def _array(data: bytes, typecode: str) -> Array:
    values = array.array(typecode, data)
    if sys.byteorder == "big":
        values.byteswap()
    return values
