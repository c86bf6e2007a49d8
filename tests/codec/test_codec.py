"""The codec against Google's protobuf runtime."""

import json
import math
import random
import struct
import subprocess

import pytest
from google.protobuf import json_format
from google.protobuf.message import DecodeError
from support import wire

pb = wire.schema()


def transcode(mode, inputs):
    stream = b"".join(wire.frame(i.encode() if type(i) is str else i) for i in inputs)
    program = wire.BUILD / "tests" / "bin" / "codec_transcode"
    output = subprocess.run([program, mode], input=stream, stdout=subprocess.PIPE, check=True)
    texts = output.stdout.decode().split("\0")[:-1]
    assert len(texts) == len(inputs)
    return texts


def decode(mode, data):
    return json.loads(transcode(mode, [data])[0])


def as_dict(message):
    return json_format.MessageToDict(
        message, including_default_value_fields=True, preserving_proto_field_name=True
    )


def random_double(rng):
    any_bits = struct.unpack("d", rng.randbytes(8))[0]
    return rng.choice(
        [0.0, 3.0, -0.1, 1e15, 1e21, 5e-324, math.inf, -math.inf, rng.uniform(-9, 9)]
        + [any_bits if math.isfinite(any_bits) else 1.0]
    )


def random_scalar(field, rng):
    if field.enum_type:
        return rng.choice(field.enum_type.values).number
    return {
        field.TYPE_DOUBLE: lambda: random_double(rng),
        field.TYPE_BOOL: lambda: rng.random() < 0.5,
        field.TYPE_UINT32: lambda: rng.getrandbits(rng.choice([1, 8, 32])),
        field.TYPE_FIXED32: lambda: rng.getrandbits(32),
        field.TYPE_UINT64: lambda: rng.getrandbits(64),
        field.TYPE_BYTES: lambda: rng.randbytes(rng.randrange(9)),
        field.TYPE_STRING: lambda: "".join(rng.choices('a"\\\n\x7f/é€😀', k=rng.randrange(5))),
    }[field.type]()


def fill(message, rng):
    message.SetInParent()
    fields = [field for field in message.DESCRIPTOR.fields if not field.containing_oneof]
    fields += [rng.choice(oneof.fields) for oneof in message.DESCRIPTOR.oneofs]
    for field in (field for field in fields if rng.random() < 0.8):
        slot = getattr(message, field.name)
        if field.label != field.LABEL_REPEATED and field.message_type:
            fill(slot, rng)
        elif field.label != field.LABEL_REPEATED:
            setattr(message, field.name, random_scalar(field, rng))
        elif field.message_type:
            for _ in range(rng.randrange(4)):
                fill(slot.add(), rng)
        else:
            slot.extend(random_scalar(field, rng) for _ in range(rng.choice([0, 1, 2, 30])))
    return message


@pytest.fixture(scope="module")
def requests():
    rng = random.Random(1)
    return [request for _ in range(400) if (request := fill(pb.Request(), rng)).commands]


def test_binary_is_printed_as_google_prints_it(requests):
    texts = transcode("full", [request.SerializeToString() for request in requests])
    assert [json.loads(text, parse_int=float) for text in texts] == list(map(as_dict, requests))


@pytest.mark.parametrize("snake_case", [False, True])
def test_googles_json_survives_being_read_and_printed_as_a_scene(requests, snake_case):
    given = [json_format.MessageToJson(r, preserving_proto_field_name=snake_case) for r in requests]
    texts = transcode("scene", given)
    assert [json_format.Parse(text, pb.Request()) for text in texts] == requests


def test_responses_survive_being_read_and_printed():
    rng = random.Random(2)
    responses = [fill(pb.Response(), rng) for _ in range(300)]
    texts = transcode("response", list(map(json_format.MessageToJson, responses)))
    assert [json_format.Parse(text, pb.Response()) for text in texts] == responses


def test_doubles_have_the_fewest_digits():
    rng = random.Random(3)
    numbers = [number for _ in range(3000) if math.isfinite(number := random_double(rng))]
    text = transcode("full", [json.dumps({"commands": [{"set_poses": {"x": numbers}}]})])[0]
    printed = json.loads(text, parse_float=str, parse_int=str)["commands"][0]["set_poses"]["x"]

    def digits(number):
        return number.split("e")[0].replace(".", "").strip("-0")

    assert list(map(float, printed)) == numbers
    assert list(map(digits, printed)) == [digits(repr(number)) for number in numbers]


def test_a_scene_is_laid_out_for_people():
    bodies = [
        {"id": 1, "shape": 2, "fixed": False, "pose": {"x": 0, "y": 1.5}},
        {"id": 2, "parts": [{"polygon": {"points": list(range(1000, 1020))}}]},
    ]
    given = {"commands": [{"put_bodies": {"bodies": bodies}}, {"step": {"time": 0}}]}
    assert transcode("scene", [json.dumps(given)])[0].splitlines() == [
        '{"commands": [',
        '  {"put_bodies": {"bodies": [',
        '    {"id": 1, "shape": 2, "pose": {"y": 1.5}},',
        "    {",
        '      "id": 2,',
        '      "parts": [',
        '        {"polygon": {"points": [',
        "          " + ", ".join(map(str, range(1000, 1014))) + ",",
        "          " + ", ".join(map(str, range(1014, 1020))),
        "        ]}}",
        "      ]",
        "    }",
        "  ]}},",
        '  {"step": {"time": 0}}',
        "]}",
    ]


def png(data):
    return {"test_pair": {"a": {"parts": [{"mask": {"png": {"data": data}}}]}}}


@pytest.mark.parametrize(
    "command",
    [
        {"set_poses": {"ids": ["7", 1e3, 4294967295], "x": ["-1.5e2", "NaN", "-Infinity", 10**30]}},
        {"move": {"mode": 2, "probe": None, "maxPush": "3"}},
        *map(png, ["+/+/", "-_-_", "/w==", "_w", "//8=", "__8", ""]),
    ],
)
def test_every_spelling_of_the_mapping_is_read(command):
    assert decode("full", json.dumps({"commands": [command]})) == as_dict(wire.request(command))


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_every_unicode_encoding_reads_alike(encoding, mark):
    text = mark + '\r\n{"commands":\r[{"open": {"world": "é€😀"}}]}\r\n'
    assert decode("full", text.encode(encoding))["commands"][0]["open"]["world"] == "é€😀"


@pytest.mark.parametrize(
    ("command", "code", "field", "words"),
    [
        ({"raycast": {"strat": {}}}, "UNSUPPORTED", "raycast.strat", 'did you mean "start"?'),
        ({"PutBodies": {}}, "UNSUPPORTED", "PutBodies", 'did you mean "put_bodies"?'),
        ({"draw": {"view": {"w": 1}}}, "UNSUPPORTED", "draw.view.w", 'did you mean "width"?'),
        ({"move": {"up": {"z": 1}}}, "UNSUPPORTED", "move.up.z", "it has x, y"),
        ({"move": {"mode": "slide"}}, "UNSUPPORTED", "move.mode", '"MOVE_MODE_SLIDE"?'),
        ({"move": {"mode": 9}}, "UNSUPPORTED", "move.mode", "no value 9"),
        ({"move": {"up": [0, 1]}}, "INVALID", "move.up", "(Vec2), not an array"),
        ({"move": {"snap": "1,5"}}, "INVALID", "move.snap", 'not "1,5"'),
        ({"move": {"snap": "0x10"}}, "INVALID", "move.snap", "a number"),
        ({"move": {"apply": "true"}}, "INVALID", "move.apply", "without quotes"),
        ({"move": {"max_push": 1, "maxPush": 2}}, "INVALID", "move.max_push", "twice"),
        ({"step": {}, "clear": {}}, "INVALID", "clear", "only one of step and clear"),
        ({"set_poses": {"ids": 1}}, "INVALID", "set_poses.ids", "an array"),
        ({"set_poses": {"ids": [1, -1]}}, "INVALID", "set_poses.ids[1]", "whole number"),
        ({"set_poses": {"ids": [1.5]}}, "INVALID", "set_poses.ids[0]", "whole number"),
        ({"set_poses": {"ids": [2**32]}}, "INVALID", "set_poses.ids[0]", "4294967296"),
        ({"set_poses": {"x": [None]}}, "INVALID", "set_poses.x[0]", "not null"),
        ({"open": {"world": "a\0b"}}, "INVALID", "open.world", "NUL"),
        (png("A"), "INVALID", "test_pair.a.parts[0].mask.png.data", "base64"),
        (png("AA=A"), "INVALID", "test_pair.a.parts[0].mask.png.data", "base64"),
        (png("@hero.png"), "INVALID", "test_pair.a.parts[0].mask.png.data", "never opens"),
    ],
)
def test_wrong_json_is_refused_with_its_path(command, code, field, words):
    error = decode("full", json.dumps({"commands": [{"clear": {}}, command]}))["error"]
    assert (error["code"], error["field"]) == (f"CODE_{code}", f"commands[1].{field}")
    assert words in error["message"]


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ('{\r\n"commands": [{},\r\n]}', "line 3, column 1", "no comma after the last"),
        ('{\r// note\r"id": 1}', "line 2, column 1", "no comments"),
        ("{'id': 1}", "line 1, column 2", "double quotes"),
        ('{"id": 1, "id": 2}', "line 1, column 14", "duplicate"),
        ('{"id": NaN}', "line 1, column 10", "no such number"),
        ('{"id": 1e999}', "line 1, column 12", "overflow"),
        ('{"id": 1} {}', "line 1, column 11", "end of file"),
        (b'{"\xe9": 1}', "line 1, column 2", "UTF-8"),
        ("[" * 9999, "line 1", "depth"),
        (" \n", "", "empty"),
        (b"\xff\xfe{\0\x00\xd8}\0", "", "UTF-16"),
    ],
    ids=range(11),
)
def test_bad_syntax_is_refused_with_its_place(text, place, words):
    error = decode("full", text)["error"]
    assert error["code"] == "CODE_INVALID"
    assert error["message"].startswith(place)
    assert words in error["message"]


def record(number, value):
    if type(value) is int:
        return wire.varint(number << 3) + wire.varint(value)
    return wire.varint(number << 3 | 2) + wire.frame(value)


def layers(*names):
    return record(24, record(5, b"".join(record(1, name) for name in names)))


CLEAR = record(2, record(9, b""))


@pytest.mark.parametrize(
    ("command", "kind", "code", "field"),
    [
        (record(99, b""), 0, "UNSUPPORTED", ""),
        (record(99, 1) + record(7, b""), 7, "UNSUPPORTED", ""),
        (record(24, record(5, record(77, 1))), 24, "UNSUPPORTED", "raycast.filter"),
        (record(27, record(3, 5)), 27, "UNSUPPORTED", "move.mode"),
        (record(27, record(3, 2**32 + 1)), 27, "UNSUPPORTED", "move.mode"),
        (layers(b"ok", b"a\0"), 24, "INVALID", "raycast.filter.layers[1]"),
        (layers(b"\xc0\x80"), 24, "INVALID", "raycast.filter.layers[0]"),
        (layers(b"\xed\xa0\x80"), 24, "INVALID", "raycast.filter.layers[0]"),
        (layers(b"\xf4\x90\x80\x80"), 24, "INVALID", "raycast.filter.layers[0]"),
        (layers(b"\xe2\x82"), 24, "INVALID", "raycast.filter.layers[0]"),
        (record(24, record(5, b"") * 50_000), 24, "INVALID", "raycast.filter"),
        (record(7, b"") + record(9, b""), 7, "INVALID", "clear"),
        (record(24, record(1, 5)), 24, "INVALID", "raycast.start"),
        (record(4, record(1, wire.varint(2**32 + 1))), 4, "INVALID", "remove_bodies.ids"),
    ],
    ids=range(14),
)
def test_a_flawed_command_is_refused_alone(command, kind, code, field):
    before, flawed, after = decode("commands", CLEAR + record(2, command) + CLEAR)
    assert before == after == {"kind": 9, "got": {"clear": {}}}
    error = flawed["got"]["error"]
    assert (flawed["kind"], error["code"], error["field"]) == (kind, f"CODE_{code}", field)


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"GET / HTTP/1.1\r\n", "INVALID"),
        (CLEAR[:-1], "INVALID"),
        (CLEAR + b"\0\0", "INVALID"),
        (CLEAR + record(2, 1), "INVALID"),
        (record(2, record(99, 1)) + record(2, record(5, record(2, b"1234567"))), "INVALID"),
        (CLEAR + record(3, 1), "UNSUPPORTED"),
    ],
)
def test_what_is_no_request_is_refused_whole(data, code):
    assert decode("commands", data)["error"]["code"] == f"CODE_{code}"


def test_numbers_may_come_unpacked_or_in_several_runs():
    ids = record(1, 5) + record(1, b"\6\7") + record(1, 8)
    got = decode("commands", record(2, record(4, ids)))[0]["got"]
    assert got == {"remove_bodies": {"ids": [5, 6, 7, 8]}}


def test_damaged_bytes_are_refused_or_read_as_google_reads_them(requests):
    rng = random.Random(4)
    damaged = []
    for request in requests * 12:
        data = bytearray(request.SerializeToString())
        data[rng.randrange(len(data))] = rng.getrandbits(rng.choice([4, 8]))
        damaged.append(bytes(data))
    accepted = 0
    for data, text in zip(damaged, transcode("commands", damaged), strict=True):
        assert "CODE_LIMIT" not in text, "protobuf-c refused what the scan let through"
        if '"error"' not in text:
            try:
                expected = as_dict(pb.Request.FromString(data))["commands"]
            except DecodeError:
                pytest.fail(f"accepted {data.hex()}")
            assert [item["got"] for item in json.loads(text, parse_int=float)] == expected
            accepted += 1
    assert 100 < accepted < len(damaged) - 100
