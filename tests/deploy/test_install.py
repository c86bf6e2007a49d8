"""`cmake --install` gives programs that work where they land, and manual pages that are true."""

import re
import subprocess

import pytest
from support import wire


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output("cmake", "--install", wire.BUILD, "--prefix", folder, "--component", "server")
    return folder


def manual(prefix, program):
    """The page as a reader sees it, without bold and underlining."""
    page = prefix / f"share/man/man1/{program}.1"
    return re.sub(".\b", "", output("mandoc", "-Tascii", "-Wwarning", "-Owidth=500", page))


def words(text):
    return " ".join(text.split())


def test_the_manual_s_example_plays_an_installed_scene(prefix):
    [example] = re.findall(r"collide run /usr/.*", manual(prefix, "collide"))
    command = example.replace("/usr", str(prefix)).split()
    subprocess.run(command, env={"PATH": f"{prefix}/bin"}, cwd=prefix, check=True)
    assert (prefix / "demo.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "command", ["collided", "collide", "collide run", "collide import", "collide bench"]
)
def test_the_manual_says_all_that_the_help_does(prefix, command):
    program, *arguments = command.split()
    lines = output(prefix / "bin" / program, *arguments, "--help").splitlines()
    assert len(lines) > 3
    page = words(manual(prefix, program))
    for line in lines:
        assert words(line.removeprefix("Usage:").removesuffix(":")) in page
