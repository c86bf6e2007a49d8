"""Calls point one way: no source files call each other in a circle."""

import graphlib
import json
import re
import subprocess
from pathlib import Path

import pytest
from support import wire

# What is linked together. The layers' test shows that no library calls a program above it.
PROGRAMS = {
    "daemon": ("proto/", "server/engine/", "server/recording/", "server/daemon/"),
    "tool": ("server/tool/",),
    "c client": ("client-examples/c/src/",),
}


def sources(folders):
    """{object file: source file}, as this build compiles them."""
    found = {}
    for entry in json.loads((wire.BUILD / "compile_commands.json").read_text()):
        source = entry["file"].removeprefix(f"{wire.ROOT}/")
        if source.startswith(folders):
            words = entry["command"].split()
            found[str(Path(entry["directory"], words[words.index("-o") + 1]))] = source
    return found


def calls_between(files):
    """{source file: the others whose symbols it uses}."""
    command = ["nm", "--extern-only", "--portability", "--print-file-name", *files]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    symbols = re.findall(r"^(.+): (\S+) (\w)", listing, re.M)
    home = {name: files[path] for path, name, kind in symbols if kind in "BDRT"}
    calls = {source: set() for source in files.values()}
    for path, name, kind in symbols:
        if kind == "U" and name in home:
            calls[files[path]].add(home[name])
    return calls


@pytest.mark.parametrize("program", PROGRAMS)
def test_calls_between_files_form_no_cycle(program):
    calls = calls_between(sources(PROGRAMS[program]))
    assert any(calls.values())
    try:
        graphlib.TopologicalSorter(calls).prepare()
    except graphlib.CycleError as cycle:
        pytest.fail(" calls ".join(reversed(cycle.args[1])), pytrace=False)
