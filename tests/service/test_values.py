"""Every number of every command is checked, and its error has the number's own path."""

import math

import pytest
from support import wire

TIMES = {"since", "time", "first", "last", "after", "linger_seconds"}
SIGNED = {"x", "y", "x1", "y1", "x2", "y2", "angle", "turn", "facing", "points"}
SIGNED |= {"start_x", "start_y", "end_x", "end_y"}
SIGNED |= {"delta_x", "delta_y", "velocity_x", "velocity_y"}

POINT = {"x": 1, "y": 1}
POSE = {**POINT, "angle": 1, "scale": 1}
LINE = {"x1": 0, "y1": 0, "x2": 1, "y2": 1}
RECT = {**POINT, "width": 1, "height": 1}
PARTS = [
    {"rect": RECT},
    {"circle": {**POINT, "radius": 1}},
    {"capsule": {**LINE, "radius": 1}},
    {"segment": LINE},
    {"polygon": {"points": [0, 0, 1, 0, 0, 1]}},
    {"polyline": {"points": [0, 0, 1, 0]}},
    {"mask": {**POINT, "cell_width": 1, "cell_height": 1, "text": {"rows": ["#"]}}},
]
PROBE = {"probe": {"parts": PARTS, "pose": POSE}}
AT = {"at": {"time": 0, "between": {"first": 0, "last": 0}}}
RAY = {"start": POINT, "end": POINT, **AT}
RAYS = dict.fromkeys(["start_x", "start_y", "end_x", "end_y"], [0, 1])
RULES = ["restitution", "max_slope", "step_height", "step_width", "max_push", "one_way_margin"]
MOVE = {**dict.fromkeys(RULES, 1), "friction": 1, "grip": 0, "rest_speed": 1, "up": POINT, **AT}
MOVES = dict.fromkeys(["delta_x", "delta_y", "velocity_x", "velocity_y"], [0, 1])

# Each is valid, and sets every number that it has.
COMMANDS = {
    "put_shapes": {"shapes": [{"id": 1, "parts": PARTS}]},
    "put_bodies": {"bodies": [{"id": 1, "parts": PARTS, "pose": POSE, "one_way": POINT}]},
    "set_poses": {"ids": [1, 1], "x": [0, 1], "y": [0, 1], "angle": [0, 1]},
    "step": {"time": 1, "contacts": {"within": 1}},
    "configure": {"tolerance": 0.1, "linger_seconds": 1},
    "edit_mask": {"body": 1, "part": len(PARTS) - 1, "brush": PROBE["probe"]},
    "find_contacts": {"options": {"within": 1}, **AT},
    "test_pair": {"a": PROBE["probe"], "b": PROBE["probe"], **AT},
    "overlap": {"options": {"within": 1}, **PROBE, **AT},
    "nearest": {"max_distance": 1, **PROBE, **AT},
    "raycast": RAY,
    "raycasts": {"radius": 1, **RAYS, **AT},
    "look": {"x": [1], "y": [1], "facing": [1], "half_angle": 1, "range": 1, "margin": 1, **AT},
    "visible_area": {"eye": POINT, "facing": 1, "half_angle": 1, "range": 1, "max_error": 1, **AT},
    "sweep": {"delta": POINT, "turn": 1, **PROBE, **AT},
    "move": {"delta": POINT, "velocity": POINT, "snap": 1, **MOVE, **PROBE},
    "moves": {"rules": MOVE, "ids": [1, 1], "snap": [0, 1], **MOVES},
    "check_shot": {"shooter": 1, "radius": 1, "forgiveness": 1, "reach": 1, **RAY},
    "get_bodies": AT,
    "get_shapes": AT,
    "save": {"since": 0},
    "share": {"after": {"time": 0}},
    "savepoint": {"time": 0},
    "rollback": {"expect": {"time": 0}},
    "await_frame": {"after": -1, "timeout_seconds": 1},
    "draw": {"view": RECT, "width": 16, **AT},
}
FLIGHT = {"at": {"time": 0}, "until": {"time": 0}}  # which allows no `between`
EXAMPLES = [{kind: fields} for kind, fields in COMMANDS.items()]
EXAMPLES += [{kind: {**COMMANDS[kind], **FLIGHT}} for kind in ("sweep", "check_shot")]


def numbers_of(descriptor):
    """The path of each double that a message can hold, without indices."""
    for field in descriptor.fields:
        if field.message_type:
            yield from ((field.name, *path) for path in numbers_of(field.message_type))
        elif field.type == field.TYPE_DOUBLE:
            yield (field.name,)


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(entry, (*path, key))
    else:
        yield path


def names(path):
    return tuple(key for key in path if isinstance(key, str))


def replaced(value, path, number):
    if not path:
        return number
    changed = value.copy()
    changed[path[0]] = replaced(value[path[0]], path[1:], number)
    return changed


# These are refused whatever they hold.
REFUSED = {("moves", "rules", field) for field in ("probe", "delta", "velocity", "snap")}
REFUSED |= {(kind, "until", "between") for kind in ("sweep", "check_shot")}
NUMBERS = {path for path in numbers_of(wire.schema().Command.DESCRIPTOR) if path[:3] not in REFUSED}


def test_the_commands_here_set_every_number_of_the_protocol():
    assert NUMBERS - {names(path) for each in EXAMPLES for path in leaves(each)} == set()


@pytest.mark.parametrize("command", EXAMPLES, ids=lambda command: next(iter(command)))
def test_a_bad_number_is_invalid_at_its_own_path(session, command):
    session.run({"put_bodies": COMMANDS["put_bodies"]}, {"step": {}}, {"savepoint": {}})
    for path in (path for path in leaves(command) if names(path) in NUMBERS):
        name = names(path)[-1]
        wrong = ["NaN", "Infinity", "-Infinity"]
        if name not in TIMES:
            beyond = math.nextafter(1e9, math.inf)
            wrong += [beyond, -beyond if name in SIGNED else -5e-324]
        field = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)[1:]
        for value in wrong:
            error = session.call(replaced(command, path, value)).results[0].error
            assert (error.code, error.field) == (wire.schema().CODE_INVALID, field), value
    session.run(command)


def test_a_bad_entry_is_found_anywhere_in_a_long_array(session):
    for index in (0, 4095, 4096, 9999):
        for field, value in (("ids", 0), ("y", "NaN")):
            poses = replaced({"ids": [1] * 10000, "y": [1e9] * 10000}, (field, index), value)
            error = session.call({"set_poses": poses}).results[0].error
            assert error.field == f"set_poses.{field}[{index}]"
