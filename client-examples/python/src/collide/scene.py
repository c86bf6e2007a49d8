"""A scene file is a Request, in binary or in protobuf's JSON mapping."""

import base64
import json
import os
from pathlib import Path
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import DecodeError

from collide.errors import Invalid
from collide.v1 import collide_pb2 as pb

_FIRST_TAGS = (b"\x08", b"\x12")  # a Request's id, and its commands
_IMPORTED = "a map, a sprite sheet or an image becomes one with `collide import`"
_IMPORTED_KEYS = {"layers", "maps", "patterns", "levels", "worlds", "frames", "textures"}


def _is_json(data: bytes) -> bool:
    return data.decode(json.detect_encoding(data), "replace").lstrip().startswith("{")


def _from_json(data: bytes, folder: Path | None) -> pb.Request:
    def inline_file(fields: dict[str, Any]) -> dict[str, Any]:
        name = fields.get("data")
        if isinstance(name, str) and name.startswith("@"):
            if folder is None:
                raise ValueError(f"only a scene that is loaded by its path can name {name}")
            fields["data"] = base64.b64encode((folder / name[1:]).read_bytes()).decode()
        return fields

    document = json.loads(data, object_hook=inline_file)
    if document.keys() & _IMPORTED_KEYS:
        raise ValueError(_IMPORTED)
    request = pb.Request()
    json_format.ParseDict(document, request)
    return request


def _from_binary(data: bytes) -> pb.Request:
    # Almost any bytes would parse, as fields that nobody knows.
    if not data.startswith(_FIRST_TAGS):
        raise ValueError(_IMPORTED if data else "it is empty")
    request = pb.Request()
    request.ParseFromString(data)
    return request


def read_scene(source: str | os.PathLike[str] | bytes) -> list[pb.Command]:
    """The commands of a scene, given its path or its content."""
    data = source if isinstance(source, bytes) else Path(source).read_bytes()
    path = None if isinstance(source, bytes) else Path(source)
    try:
        request = _from_json(data, path and path.parent) if _is_json(data) else _from_binary(data)
    except (ValueError, DecodeError, json_format.ParseError) as error:
        raise Invalid(f"{path or 'this'} is not a scene: {error}") from error
    return list(request.commands)
