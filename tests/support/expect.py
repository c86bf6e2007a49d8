"""Compares a message with the fields that a case or a guide lists for it."""

import base64

import pytest


def check_value(want, got, field, path):
    if field.message_type:
        check_message(want, got, path)
    elif field.enum_type:
        assert field.enum_type.values_by_number[got].name == want, path
    elif isinstance(got, bytes):
        assert base64.b64encode(got).decode() == want, path
    elif isinstance(want, dict):
        assert want["from"] <= got <= want["to"], path
    elif isinstance(got, float):
        assert got == pytest.approx(want, rel=1e-12, abs=1e-8), path
    else:
        assert got == want, path


def check_message(expected, message, path):
    for name, want in expected.items():
        field, got = message.DESCRIPTOR.fields_by_name[name], getattr(message, name)
        where = f"{path}.{name}"
        if want is None or field.containing_oneof:
            assert message.HasField(name) == (want is not None), f"{where} of {message}"
        if isinstance(want, list):
            assert len(got) == len(want), f"{where} of {message}"
            for index, entry in enumerate(want):
                check_value(entry, got[index], field, f"{where}[{index}]")
        elif want is not None:
            check_value(want, got, field, where)
