"""Turns what the library gave the game back into a Result."""

import dataclasses
import enum

import collide
from collide.v1 import collide_pb2 as pb

KINDS = {
    collide.Tick: "stepped",
    collide.PackedTick: "stepped",
    collide.Contacts: "contacts",
    collide.PackedContacts: "contacts",
    collide.Pair: "pair",
    collide.Hits: "hits",
    collide.PackedHits: "packed_hits",
    collide.Moved: "moved",
    collide.PackedMoved: "packed_moved",
    collide.Shot: "shot",
    collide.Seen: "seen",
    collide.Area: "area",
    collide.Edited: "edited",
    collide.Bodies: "bodies",
    collide.Shapes: "shapes",
    collide.Picture: "picture",
    collide.Update: "update",
    collide.Info: "info",
}


def record_of(value):
    fields = {
        field.name: getattr(value, field.name)
        for field in dataclasses.fields(value)
        if not field.name.startswith("_")
    }
    match value:
        case collide.Tick() | collide.PackedTick():
            fields["ended"] = [{"a": a, "b": b} for a, b in value.ended]
        case collide.PackedMoved():
            fields["sensors"] = [{"a": a, "b": b} for a, b in value.sensors]
        case collide.Pose():
            fields |= fields.pop("position")._asdict()
        case collide.BodyState():
            pose = {name: fields.pop(name) for name in ("angle", "flip_x", "flip_y", "scale")}
            fields["pose"] = pose | fields.pop("position")._asdict()
        case collide.Picture():
            fields["view"] = value.view.encode().rect
        case collide.Update():
            label = {name: fields.pop(name) for name in ("source", "time")}
            fields |= {"scene": fields.pop("data"), "savepoint": label}
        case collide.Info():
            del fields["limits"]
    if "flags" in fields:
        fields["flags"] = bytes(fields["flags"])
    if isinstance(value, collide.PackedContacts):
        return {"time": fields.pop("time"), "packed": fields}
    return fields


def plain(value):
    match value:
        case collide.Vec2():
            return value._asdict()
        case collide.Part() | collide.Patch():
            return value.encode()
        case collide.Area():
            return {"points": [number for point in value for number in point], "time": value.time}
        case collide.Shapes():
            shapes = [{"id": id, "parts": plain(parts)} for id, parts in value.items()]
            return {"shapes": shapes, "time": value.time}
        case collide.Contacts() | collide.Hits() | collide.Bodies():
            return {KINDS[type(value)]: list(map(plain, value)), "time": value.time}
        case enum.Enum():
            return value.value
        case dict():
            return {name: plain(each) for name, each in value.items()}
        case list() | tuple():
            return list(map(plain, value))
    if dataclasses.is_dataclass(value):
        return plain(record_of(value))
    return value.tolist() if hasattr(value, "tolist") else value


def result_of(answer):
    if isinstance(answer, bytes):
        return pb.Result(scene=pb.Request.FromString(answer))
    if isinstance(answer, collide.WorldInfo):
        return pb.Result(info={"world": plain(answer)})
    if type(answer) is list:
        return pb.Result(worlds={"worlds": plain(answer)})
    return pb.Result(**{KINDS[type(answer)]: plain(answer)})
