"""Includes point one way: the layers of the source stay layers."""

import re

import pytest
from support import wire

# A folder includes only from itself and from those before it.
GEOMETRY = ["base", "geom", "index", "shape", "pair", "world", "query", "move", "sight"]
ENGINE = [*GEOMETRY, "image", "message", "command"]
DAEMON = ["telemetry", "inspector", "record", "service", "pool", "net", "app"]
PROTO = {"codec", "collide", "protobuf-c"}


def sources(folder):
    found = [
        path
        for pattern in ("*.[ch]", "*.cpp")
        for path in (wire.ROOT / folder).rglob(pattern)
        if "node_modules" not in path.parts
    ]
    assert found, f"no sources in {folder}"
    return found


def matches(folder, pattern):
    """(file, match) for each match under a folder."""
    return [
        (path.relative_to(wire.ROOT), found)
        for path in sources(folder)
        for found in re.findall(pattern, path.read_text(), re.M)
    ]


def includes(folder):
    return matches(folder, r'^\s*#\s*include\s*["<](.+?)[">]')


def reaching(folder, forbidden):
    """The includes of a folder that name a forbidden one, or that climb out of their own."""
    return [item for item in includes(folder) if item[1].split("/")[0] in {*forbidden, ".."}]


def folders(parent):
    return {path.name for path in (wire.ROOT / parent).iterdir() if path.is_dir()}


def test_every_server_folder_has_its_place_among_the_layers():
    assert folders("server") == {"engine", "token", "recording", "daemon", "tool", "wasm"}
    assert folders("server/engine") == {*ENGINE, "include"}
    assert folders("server/daemon") == set(DAEMON)


@pytest.mark.parametrize("layer", ENGINE + DAEMON)
def test_no_folder_includes_from_a_later_one(layer):
    later = (ENGINE + DAEMON)[(ENGINE + DAEMON).index(layer) + 1 :]
    assert reaching(f"server/{'engine' if layer in ENGINE else 'daemon'}/{layer}", later) == []


def test_the_geometry_knows_no_protobuf_or_file_format():
    for layer in GEOMETRY:
        assert reaching(f"server/engine/{layer}", {*PROTO, "png.h", "jansson.h"}) == []


def test_the_engine_knows_no_session_socket_clock_thread_or_flag():
    assert reaching("server/engine", {*DAEMON, "uv.h", "unistd.h", "time.h"}) == []
    assert (
        matches("server/engine", r"\b(?:Session|socket|pthread_create|getenv|fopen)\b|--max-") == []
    )


def test_the_public_header_stands_alone_and_all_its_names_have_the_prefix():
    folder = "server/engine/include"
    assert {header for _, header in includes(folder)} == {"stdbool.h", "stddef.h", "stdint.h"}
    names = [name for _, name in matches(folder, r"^(?!/|#|extern)\S.*?(\w+)(?:\(|;| \{)")]
    assert names
    assert [name for name in names if not re.match("collide_engine_|CollideEngine", name)] == []


def test_the_daemon_has_no_geometry_of_its_own():
    found = reaching("server/daemon", {*ENGINE} - {"base", "message", "command"})
    assert found == []


def test_the_tool_borrows_only_shapes_images_and_the_table_of_limits():
    found = reaching("server/tool", {*ENGINE, *DAEMON} - {"base", "geom", "shape", "image"})
    assert [item for item in found if item[1] != "message/limits.h"] == []


def test_only_the_two_programs_need_cryptography():
    for folder in ("server/engine", "server/wasm", "proto", "client-examples"):
        assert reaching(folder, {"token", "nettle"}) == []
    assert reaching("server/token", DAEMON) == []


def test_the_reader_of_recordings_knows_a_world_only_by_its_messages():
    assert reaching("server/recording", {*ENGINE, *DAEMON} - {"base", "message"}) == []


def test_the_codec_and_the_client_examples_use_nothing_of_the_server():
    assert reaching("proto", ENGINE + DAEMON) == []
    assert reaching("client-examples", ENGINE + DAEMON) == []


def type_names(text):
    """The types that C source defines. `typedef struct A A;` only declares one."""
    text = re.sub(r"//.*|^#define(?:.*\\\n)*.*", "", text, flags=re.M)
    names = set(re.findall(r"\b(?:struct|enum|union) (\w+) \{", text))
    while (flat := re.sub(r"\{[^{}]*\}", " @ ", text)) != text:
        text = flat
    for body in re.findall(r"\btypedef ([^;]+);", text):
        if not re.fullmatch(r"(?:struct|enum|union) (\w+) \1", body):
            body = re.sub(r"\b[A-Z]+_[A-Z]+\(.*?\)", "macro", body)
            names.add(re.search(r"(\w+)(?:\)?\((?!\*)|\[|$)", body)[1])
    return names


def test_every_form_of_type_definition_is_seen():
    text = """typedef struct A { union { int i; }; } A; struct B { int i; }; typedef struct C C;
    typedef LIST_OF(A *) D; typedef A *E(int i); typedef void (*F)(void); typedef int G[2];"""
    assert type_names(text) == set("ABDEFG")


def test_no_type_name_is_defined_twice():
    places = {}
    for folder in ("server", "proto", "client-examples", "tests"):
        for path in sources(folder):
            if path.suffix != ".cpp" and "build" not in path.relative_to(wire.ROOT).parts:
                for name in type_names(path.read_text()):
                    places.setdefault(name, []).append(str(path.relative_to(wire.ROOT)))
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}
