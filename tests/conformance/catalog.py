"""Reads the cases, and expands their templates."""

import itertools
import json
from pathlib import Path

FOLDER = Path(__file__).with_name("cases")
SHARED = json.loads(Path(__file__).with_name("shared.json").read_text())


def lookup(path, names):
    first, *keys = path.split(".")
    value = names[first] if first in names else expand(SHARED[first], names)
    for key in keys:
        value = value[key]
    return value


def entries_of(item, names):
    """What one entry of a list stands for."""
    if isinstance(item, str) and item.startswith("*"):
        return lookup(item[1:], names)
    if isinstance(item, dict) and "times" in item:
        return [
            entry
            for i in range(item["times"])
            for entry in expand(item["of"], names | {item.get("counter", "i"): i})
        ]
    return [expand(item, names)]


def expand(value, names):
    if isinstance(value, list):
        return [entry for item in value for entry in entries_of(item, names)]
    if isinstance(value, dict):
        return {key: expand(item, names) for key, item in value.items()}
    if isinstance(value, str) and value.startswith("$"):
        return lookup(value[1:], names)
    if isinstance(value, str) and value.startswith("="):
        return eval(value[1:], {}, names)
    return value


def cases():
    """Each case's name, its template, and the values to expand that with."""
    for file in sorted(FOLDER.glob("*.json")):
        for template in json.loads(file.read_text()):
            choices = expand(template.pop("each", {}), {})
            for values in itertools.product(*choices.values()):
                labels = [each["name"] if isinstance(each, dict) else str(each) for each in values]
                name = "/".join([file.stem, template["name"], *labels])
                yield name, template, dict(zip(choices, values, strict=True))
