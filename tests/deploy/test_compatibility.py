"""The protocol keeps everything that a released client may rely on.

At a release, run this file as a program to record the promises anew.
"""

import subprocess
import tempfile
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorSet

PROTO = Path(__file__).parents[2] / "proto/collide/v1/collide.proto"
RELEASED = Path(__file__).with_name("released-protocol.txt")


def describe(field, message):
    words = ["repeated"] if field.label == Field.LABEL_REPEATED else []
    words.append(field.type_name[1:] or Field.Type.Name(field.type).removeprefix("TYPE_").lower())
    if field.HasField("oneof_index"):
        words += ["in", message.oneof_decl[field.oneof_index].name]
    return " ".join(words)


def promises_of(scope, messages, enums):
    """A line for each field and enum value. Names count too, because JSON uses them."""
    for enum in enums:
        for value in enum.value:
            yield f"{scope}.{enum.name}.{value.name} = {value.number}"
    for message in messages:
        name = f"{scope}.{message.name}"
        for field in message.field:
            yield f"{name}.{field.name} = {field.number}: {describe(field, message)}"
        yield from promises_of(name, message.nested_type, message.enum_type)


def promises(source):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.proto").write_text(source)
        subprocess.run(["protoc", "--descriptor_set_out=out", "in.proto"], cwd=folder, check=True)
        [file] = FileDescriptorSet.FromString(Path(folder, "out").read_bytes()).file
    return list(promises_of(file.package, file.message_type, file.enum_type))


def broken(source):
    return sorted(set(RELEASED.read_text().splitlines()) - set(promises(source)))


def changed(old, new):
    source = PROTO.read_text()
    assert old in source
    return source.replace(old, new)


def test_the_protocol_keeps_what_was_released():
    assert broken(PROTO.read_text()) == []


@pytest.mark.parametrize(
    "field",
    [
        "",
        "bool take_over = 40;",
        "bool seize = 4;",
        "string take_over = 4;",
        "repeated bool take_over = 4;",
        "oneof mode { bool take_over = 4; }",
    ],
)
def test_a_changed_field_is_caught(field):
    source = changed("bool take_over = 4;", field)
    assert "collide.v1.Open.take_over = 4: bool" in broken(source)


def test_a_new_field_breaks_nothing():
    assert broken(changed("message Open {", "message Open { bool new = 99;")) == []


if __name__ == "__main__":
    RELEASED.write_text("".join(f"{line}\n" for line in promises(PROTO.read_text())))
