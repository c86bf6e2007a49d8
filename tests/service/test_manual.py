"""The manual's tables and examples are those of the running server."""

import json
import re

from google.protobuf import json_format
from support import wire

UNITS = {"": 1, "MiB": 1 << 20, "GiB": 1 << 30}


def page(name):
    return (wire.ROOT / "docs" / name).read_text()


def examples(name):
    return [json.loads(block) for block in re.findall(r"```json\n(.*?)```", page(name), re.S)]


def test_the_table_of_limits_is_what_describe_lists(session):
    listed = {limit.name: limit.value for limit in session.run({"describe": {}})[0].info.limits}
    rows = dict(re.findall(r"^\| `--(max-[a-z-]+)` \| (.+?) \|", page("limits.md"), re.M))
    assert list(rows) == list(listed)
    assert rows.pop("max-memory-bytes") == "by the machine"
    assert listed["max-connections"] <= int(rows.pop("max-connections").replace(",", ""))
    for name, default in rows.items():
        number, _, unit = default.partition(" ")
        assert listed[name] == int(number.replace(",", "")) * UNITS[unit], name


def test_every_command_and_code_has_its_row():
    text, schema = page("protocol.md"), wire.schema()
    commands = re.findall(r"^\| `(\w+)` \| `(\w+)` \|", text, re.M)
    assert [name for name, _ in commands] == [f.name for f in schema.Command.DESCRIPTOR.fields]
    assert {kind for _, kind in commands} | {"error"} == set(
        schema.Result.DESCRIPTOR.fields_by_name
    )
    assert re.findall(r"^\| `([A-Z_]+)` \|", text, re.M) == [c[5:] for c in schema.Code.keys()[1:]]


def test_the_example_request_gets_the_example_response(session):
    request, response = examples("protocol.md")
    sent = json_format.ParseDict(request, wire.schema().Request())
    session.socket.sendall(wire.frame(sent.SerializeToString()))
    assert session.receive() == json_format.ParseDict(response, wire.schema().Response())


def test_the_example_reader_sees_the_frame_and_can_save_it(server):
    tick, look, save = (example["commands"] for example in examples("worlds.md"))
    with server.session() as game, server.session() as bot:
        game.run(*tick)
        assert bot.run(*look)[-1].bodies.bodies[0].pose.x == 10
        assert bot.run(*save)[0].scene.commands[-1].HasField("step")
