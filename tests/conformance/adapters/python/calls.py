"""Turns a command into the call that a game would make."""

import collide
from collide.geometry import decode_part
from collide.v1 import collide_pb2 as pb


def parts_of(message):
    return [decode_part(part) for part in message.parts]


def probe_of(probe):
    subject = probe.body or (collide.Shape(probe.shape) if probe.shape else parts_of(probe)) or None
    pose = fields_of(probe.pose)
    position = (pose.pop("x", 0), pose.pop("y", 0)) if probe.HasField("pose") else None
    return collide.Probe(
        subject, position, from_body=probe.from_body, rewound=probe.rewound, **pose
    )


CONVERSIONS = {
    pb.Vec2: lambda point: (point.x, point.y),
    pb.Span: lambda span: (span.first, span.last),
    pb.LayerPair: lambda pair: (pair.a, pair.b),
    pb.Rect: lambda rect: (rect.x, rect.y, rect.width, rect.height),
    pb.Filter: lambda filter: collide.Filter(**fields_of(filter)),
    pb.Moment: lambda moment: collide.Moment(**{"time": 0, **fields_of(moment)}),
    pb.Savepoint: lambda label: collide.Update(b"", label.source, label.time, False),
    pb.Probe: probe_of,
    pb.Patch: collide.Patch.decode,
    pb.Part: decode_part,
}


def convert(value):
    if type(value) in CONVERSIONS:
        return CONVERSIONS[type(value)](value)
    if hasattr(value, "ListFields"):
        return fields_of(value)
    return list(map(convert, value)) if hasattr(value, "extend") else value


def fields_of(message):
    return {field.name: convert(value) for field, value in message.ListFields()}


def points(fields, x, y):
    return list(zip(fields.pop(x), fields.pop(y), strict=True)) if x in fields else None


def put_body(world, id, pose, shape=0, parts=(), keep_shape=False, **fields):
    geometry = collide.Shape(shape) if shape else parts
    position = pose.pop("x", 0), pose.pop("y", 0)
    if id not in world:
        world.add(geometry, position, id=id, **pose, **fields)
        return
    body = world[id]
    if not keep_shape:
        body.shape = geometry
    unset = dict.fromkeys(
        ["angle", "flip_x", "flip_y", "group", "fixed", "sensor", "continuous"], 0
    )
    unset |= {"scale": 1, "layer": "default", "label": "", "one_way": None}
    for name, value in (unset | pose | fields | {"position": position}).items():
        setattr(body, name, value)


def set_poses(world, ids, x, y, angle=None, shape=(), flip_x=(), teleported=()):
    world.set_poses(ids, x, y, angle)
    for id, frame in zip(ids, shape, strict=False):
        world[id].shape = collide.Shape(frame)
    for id, flipped in zip(ids, flip_x, strict=False):
        world[id].flip_x = flipped
    for id in teleported:
        world[id].teleport(world[id].position)


def change(world, command):
    """False if it is a step, an edit or a query."""
    kind = command.WhichOneof("command")
    fields = fields_of(getattr(command, kind))
    match kind:
        case "put_shapes":
            for shape in fields["shapes"]:
                world.add_shape(shape["parts"], id=shape["id"])
        case "remove_shapes":
            world.remove_shapes(*map(collide.Shape, fields["ids"]))
        case "put_bodies":
            for body in fields["bodies"]:
                put_body(world, **body)
        case "remove_bodies":
            world.remove(*fields["ids"])
        case "set_poses":
            set_poses(world, **fields)
        case "set_layers":
            world.set_layers(*fields.pop("names", ()), **fields)
        case "configure" | "clear" | "drop":
            getattr(world, kind)(**fields)
        case "rollback":
            world.roll_back()
        case _:
            return False
    return True


def rules_of(fields):
    mode = pb.MoveMode.Name(fields.pop("mode", 1)).removeprefix("MOVE_MODE_").lower()
    return {"apply": False, **fields, "mode": mode}


def ask(batch, command):
    kind = command.WhichOneof("command")
    fields = fields_of(getattr(command, kind))
    match kind:
        case "step" if "contacts" not in fields:
            fields["contacts"] = False
        case "step" | "find_contacts" | "overlap":
            fields |= fields.pop("contacts" if kind == "step" else "options", {})
            kind += "_packed" if fields.pop("packed", False) else ""
        case "edit_mask" if "patch" in fields:
            fields["brush"] = fields.pop("patch")
        case "raycasts":
            fields["starts"] = points(fields, "start_x", "start_y")
            fields["ends"] = points(fields, "end_x", "end_y")
        case "move":
            fields = rules_of(fields)
        case "moves":
            fields |= rules_of(fields.pop("rules")) | {"bodies": fields.pop("ids")}
            fields["delta"] = points(fields, "delta_x", "delta_y")
            fields["velocity"] = points(fields, "velocity_x", "velocity_y")
        case "look":
            fields["offset"] = points(fields, "x", "y")
            fields["eyes"] = fields.pop("bodies", None) or fields.pop("offset")
        case "await_frame" if "timeout_seconds" in fields:
            fields["timeout"] = fields.pop("timeout_seconds")
    ids = fields.pop("ids", ())
    return getattr(batch, kind)(*ids, **fields)
