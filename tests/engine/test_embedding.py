"""The program of docs/engine.md builds as the page says, and prints what it shows."""

import json
import re
import subprocess

from support import wire

PAGE = (wire.ROOT / "docs/engine.md").read_text()


def block(language):
    [text] = re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)
    return text


def test_the_example_is_built_by_a_project_of_its_own(tmp_path):
    (tmp_path / "collide").symlink_to(wire.ROOT)
    (tmp_path / "game.c").write_text(block("c"))
    (tmp_path / "CMakeLists.txt").write_text(block("cmake"))
    build = tmp_path / "build"
    configure = ["cmake", "-S", tmp_path, "-B", build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Debug"]
    subprocess.run(configure, check=True)
    subprocess.run(["cmake", "--build", build], check=True)

    cache = (build / "CMakeCache.txt").read_text()
    assert "libprotobuf-c" in cache
    assert not re.search("libuv|wslay|expat", cache), "the engine needs none of these"
    assert json.loads(subprocess.check_output([build / "game"])) == json.loads(block("json"))
