"""The library installed outside the checkout, running the examples of its README."""

import os
import re
import subprocess

import pytest
from support import wire

README = (wire.ROOT / "client-examples/c/README.md").read_text()
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)$", (wire.BUILD / "CMakeCache.txt").read_text(), re.M))
SANITIZE = f"-fsanitize={CACHE['COLLIDE_SANITIZE']}" if CACHE["COLLIDE_SANITIZE"] else ""
FLAGS = f"-Wall -Wextra -Wpedantic -Werror {SANITIZE}"
FIRST_PUSH = "push body 1 by (-5, 0)\n"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", README, re.S)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    install = ["cmake", "--install", wire.BUILD, "--component", "client", "--prefix", folder]
    subprocess.run(install, check=True)
    return folder


@pytest.fixture
def shell(prefix, server, tmp_path):
    library = next(prefix.rglob("libcollide.so")).parent
    environment = os.environ | {
        "PKG_CONFIG_PATH": f"{library}/pkgconfig",
        "LD_LIBRARY_PATH": str(library),
        "CMAKE_PREFIX_PATH": str(prefix),
        "COLLIDE_SERVER": server.address,
        "CC": CACHE["CMAKE_C_COMPILER"],
        "CFLAGS": FLAGS,
    }

    def run(script):
        return subprocess.check_output(script, shell=True, text=True, cwd=tmp_path, env=environment)

    return run


def build_and_run(shell):
    return shell(blocks("sh")[0].replace("cc ", "$CC $CFLAGS ", 1).strip() + " && ./game")


def test_the_example_builds_with_pkg_config(shell, tmp_path):
    (tmp_path / "game.c").write_text(blocks("c")[0])
    assert build_and_run(shell) == FIRST_PUSH


def test_the_example_builds_with_cmake(shell, tmp_path):
    (tmp_path / "game.c").write_text(blocks("c")[0])
    project = "cmake_minimum_required(VERSION 3.16)\nproject(game C)\n"
    (tmp_path / "CMakeLists.txt").write_text(project + blocks("cmake")[1])
    assert shell("cmake -GNinja -B out >&2 && cmake --build out >&2 && out/game") == FIRST_PUSH


def test_the_other_examples_work(shell, tmp_path):
    main = """int main(void) {
        CollideWorld *world = collide_world_new(&(CollideOptions){.world = "arena"});
        collide_put_shape(world, 1, (CollidePart[]){collide_circle(0, 0, 10)}, 1);
        collide_put_body(world, &(CollideBody){.id = 1, .shape = 1});
        collide_put_body(world, &(CollideBody){.id = 2, .shape = 1, .pose.x = 50});
        CollideError error;
        bool done = sync_with_poll(world, &error) &&
                    play_tick(world, (CollideVec2){.x = 99}, 0, &error) &&
                    walk_two(world, (uint32_t[2]){0}, &error) &&
                    collide_get_pose(world, 2)->x == 53 && print_worlds(NULL, &error);
        collide_world_free(world);
        return !done;
    }"""
    includes = "#include <collide/world.h>\n#include <poll.h>\n#include <stdio.h>\n"
    (tmp_path / "game.c").write_text("\n".join([includes, *blocks("c")[1:], main, ""]))
    assert build_and_run(shell) == "at x = 30, hit\narena\n"


def test_cpp_can_use_it(shell, tmp_path):
    (tmp_path / "game.cpp").write_text("""#include <collide/world.h>
        int main() {
            CollideWorld *world = collide_world_new(nullptr);
            CollidePart ball = collide_circle(0, 0, 1);
            CollideBody body{};
            body.id = 7, body.parts = &ball, body.part_count = 1;
            collide_put_body(world, &body);
            CollideRaycast ray{};
            CollideTicket ticket = collide_raycast(world, &ray);
            CollideError error;
            bool hit = collide_sync(world, &error) && collide_hits(world, ticket, &error)->n_hits;
            collide_world_free(world);
            return !hit;
        }\n""")
    shell("$CC $CFLAGS -std=c++11 game.cpp $(pkg-config --cflags --libs collide) -lstdc++")
    assert shell("./a.out && echo hit") == "hit\n"


def test_only_its_own_names_are_exported(shell, prefix):
    names = shell(f"nm -D --defined-only -j {next(prefix.rglob('libcollide.so'))}").split()
    assert "collide_tick" in names
    assert [name for name in names if not name.startswith("collide_")] == []


def test_programs_that_were_built_for_the_smaller_structs_do_not_load_it(shell, prefix):
    assert "[libcollide.so.0.2]" in shell(f"readelf -d {next(prefix.rglob('libcollide.so'))}")
    assert not list(prefix.rglob("libcollide.so.0.1*")), "it would overwrite their library"


def test_the_engine_is_installed_by_itself_too(shell, prefix, tmp_path):
    page = (wire.ROOT / "docs/engine.md").read_text()
    (tmp_path / "game.c").write_text(re.search(r"```c\n(.*?)```", page, re.S)[1])
    folder = next(prefix.rglob("libcollide_engine.so")).parent
    shell(f"$CC $CFLAGS game.c -I{prefix}/include -L{folder} -lcollide_engine")
    assert '"fraction":0.25' in shell("./a.out")
