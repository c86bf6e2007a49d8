"""A command that is added to the protocol must be added to the suite."""

import json

import catalog
from support import wire

COMMANDS = set(wire.schema().Command.DESCRIPTOR.fields_by_name)


def test_every_command_is_run_and_cut_off_before_within_and_after():
    cuts = set()
    for name, template, values in catalog.cases():
        if name.startswith("cut/"):
            steps = catalog.expand(template, values)["steps"]
            cuts |= {(step["at"], step["cut"]) for step in steps if "cut" in step}
    assert cuts >= {(kind, when) for kind in COMMANDS for when in ("before", "within", "after")}


def test_every_field_of_a_command_is_given_in_some_case():
    files = [*catalog.FOLDER.glob("*.json"), catalog.FOLDER.with_name("shared.json")]
    given = set()

    def note(fields):
        given.update(
            (kind, name) for kind in COMMANDS & fields.keys() for name in keys(fields[kind])
        )
        return fields

    def keys(value):
        return value if isinstance(value, dict) else ()

    for file in files:
        json.loads(file.read_text(), object_hook=note)
    fields = wire.schema().Command.DESCRIPTOR.fields
    wanted = {(each.name, field.name) for each in fields for field in each.message_type.fields}
    # The libraries' own business, or an option that not all of them have.
    exempt = {("open", "lease"), ("open", "with_history"), ("edit_mask", "tiles")}
    exempt |= {("savepoint", "source"), ("savepoint", "time"), ("rollback", "expect")}
    exempt |= {("share", "after"), ("save", "epoch"), ("describe", "frame_times")}
    assert wanted - given == exempt
