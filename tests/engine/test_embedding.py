"""The program of docs/engine.md builds as the page says, and prints what it shows."""

import json
import re
import subprocess

import pytest
from support import wire

PAGE = (wire.ROOT / "docs/engine.md").read_text()
# The engine has functions of its own by these names.
CLASHES = "".join(f"int {name} = 1;\n" for name in ("sort", "slide", "world_new", "frame_find"))


def block(language):
    [text] = re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)
    return text


def configure(folder, *options):
    (folder / "collide").symlink_to(wire.ROOT)
    (folder / "game.c").write_text(block("c") + CLASHES)
    (folder / "CMakeLists.txt").write_text(block("cmake"))
    build = folder / "build"
    subprocess.run(["cmake", "-S", folder, "-B", build, "-G", "Ninja", *options], check=True)
    return build


def test_the_example_is_built_by_a_project_of_its_own(tmp_path):
    build = configure(tmp_path)
    subprocess.run(["cmake", "--build", build], check=True)
    assert json.loads(subprocess.check_output([build / "game"])) == json.loads(block("json"))

    cache = (build / "CMakeCache.txt").read_text()
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache, "the choice is the game's"
    assert "libprotobuf-c" in cache
    assert not re.search("libuv|wslay|expat", cache), "the engine needs none of these"


@pytest.mark.parametrize("kind", ["Release", "RelWithDebInfo", "MinSizeRel"])
def test_the_engine_keeps_its_assertions_where_the_game_drops_its_own(tmp_path, kind):
    build = configure(tmp_path, f"-DCMAKE_BUILD_TYPE={kind}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    units = json.loads((build / "compile_commands.json").read_text())
    assert len(units) > 1
    last = {each["file"]: re.findall("-[DU]NDEBUG", each["command"])[-1] for each in units}
    dropped = [file for file, flag in last.items() if flag == "-DNDEBUG"]
    assert dropped == [str(tmp_path / "game.c")]
