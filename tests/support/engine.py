"""Runs requests through a program that was built from the engine's public header alone."""

import os
import re
import struct
import subprocess

from support import wire

# COLLIDE_ENGINE_PIPE names one that was built for another machine, after its emulator.
PIPE = os.environ.get("COLLIDE_ENGINE_PIPE", "").split() or [wire.BUILD / "tests/bin/engine_pipe"]

HEADER = (wire.ROOT / "server/engine/include/collide/engine.h").read_text()
PUBLIC_FUNCTIONS = set(re.findall(r"^\w.*?(collide_engine_\w+)\(", HEADER, re.M))


def replies(requests, *limits, pipe=PIPE):
    """The bytes that answer each request's bytes."""
    data = b"".join(struct.pack("<I", len(each)) + each for each in requests)
    out = subprocess.run([*pipe, *limits], input=data, capture_output=True, check=True).stdout
    found = []
    while out:
        end = 4 + struct.unpack_from("<I", out)[0]
        found.append(out[4:end])
        out = out[end:]
    assert len(found) == len(requests)
    return found


def results(*commands, limits=()):
    [reply] = replies([wire.request(*commands).SerializeToString()], *limits)
    return wire.schema().Response.FromString(reply).results
