"""The guide to settling a dispute is run as it is written, and prints what it shows."""

import os
import re
import shlex
import subprocess

from support import wire
from support.load import wait_until

PAGE = (wire.ROOT / "docs/recordings.md").read_text()
ENVIRONMENT = os.environ | {"PATH": f"{wire.COLLIDE.parent}:{os.environ['PATH']}"}


def undated(text):
    return re.sub(r"\d{4}-?\d\d-?\d\dT[\d:.]+Z|collided [\d.]+", "", text)


def test_every_command_of_the_guide(tmp_path):
    (tmp_path / "client-examples").symlink_to(wire.ROOT / "client-examples")
    here = {"cwd": tmp_path, "env": ENVIRONMENT, "text": True}
    serve, play, inspect = "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.S)).splitlines()
    with subprocess.Popen(shlex.split(serve), stderr=subprocess.PIPE, **here) as server:
        try:
            wait_until(lambda: "listening" in server.stderr.readline())
            subprocess.run(play, shell=True, check=True, **here)
        finally:
            server.terminate()
    steps = "".join(re.findall(r"```console\n(.*?)```", PAGE, re.S)).split("$ ")[1:]
    assert len(steps) > 5
    for command, _, shown in (step.partition("\n") for step in steps):
        assert undated(subprocess.check_output(command, shell=True, **here)) == undated(shown)
    assert (tmp_path / "shot.png").read_bytes().startswith(b"\x89PNG")
    with subprocess.Popen(f"exec {inspect}", shell=True, stdout=subprocess.PIPE, **here) as tool:
        link = tool.stdout.readline()
        tool.terminate()
    assert link.endswith("/#shot=1\n")
