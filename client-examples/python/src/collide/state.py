"""What the server tells of its bodies, its worlds and itself."""

import os
from dataclasses import dataclass
from pathlib import Path

from collide.geometry import Part, Rect, decode_part
from collide.v1 import collide_pb2 as pb
from collide.vector import Vec2, decode_point


@dataclass(slots=True)
class BodyState:
    """A body as the server had it at one moment."""

    id: int
    position: Vec2
    angle: float
    flip_x: bool
    flip_y: bool
    scale: float
    shape: int | None  # or else `parts`
    parts: tuple[Part, ...]
    layer: str
    group: int
    fixed: bool
    sensor: bool
    continuous: bool
    one_way: Vec2 | None
    label: str

    @classmethod
    def decode(cls, message: pb.Body) -> "BodyState":
        pose = message.pose
        one_way = decode_point(message.one_way)
        return cls(
            message.id,
            decode_point(pose),
            pose.angle,
            pose.flip_x,
            pose.flip_y,
            pose.scale or 1.0,
            message.shape or None,
            tuple(map(decode_part, message.parts)),
            message.layer or "default",
            message.group,
            message.fixed,
            message.sensor,
            message.continuous,
            one_way if any(one_way) else None,
            message.label,
        )


class Bodies(list[BodyState]):
    """By id. `time` is the one that a query about the past used."""

    time: float

    @classmethod
    def decode(cls, message: pb.Bodies) -> "Bodies":
        bodies = cls(map(BodyState.decode, message.bodies))
        bodies.time = message.time
        return bodies


class Shapes(dict[int, tuple[Part, ...]]):
    """Each shape's parts, by its id. `time` is the one that a query about the past used."""

    time: float

    @classmethod
    def decode(cls, message: pb.Shapes) -> "Shapes":
        shapes = cls((shape.id, tuple(map(decode_part, shape.parts))) for shape in message.shapes)
        shapes.time = message.time
        return shapes


@dataclass(slots=True)
class WorldInfo:
    name: str
    bodies: int
    shapes: int
    frames: int
    oldest_time: float
    newest_time: float
    layers: list[str]
    readers: int
    has_writer: bool
    bytes: int
    epoch: int = 0

    @classmethod
    def decode(cls, message: pb.WorldInfo) -> "WorldInfo":
        return cls(
            message.name,
            message.bodies,
            message.shapes,
            message.frames,
            message.oldest_time,
            message.newest_time,
            list(message.layers),
            message.readers,
            message.has_writer,
            message.bytes,
            message.epoch,
        )


@dataclass(slots=True)
class Info:
    server_version: str
    boot_id: str
    world: WorldInfo
    limits: dict[str, int]  # by flag, such as "max-bodies"

    @classmethod
    def decode(cls, message: pb.Info) -> "Info":
        limits = {limit.name: limit.value for limit in message.limits}
        return cls(message.server_version, message.boot_id, WorldInfo.decode(message.world), limits)


@dataclass(slots=True, repr=False)
class Picture:
    data: bytes
    media_type: str
    view: Rect

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self.data)

    @classmethod
    def decode(cls, message: pb.Picture) -> "Picture":
        view = message.view
        return cls(message.data, message.media_type, Rect(view.x, view.y, view.width, view.height))
