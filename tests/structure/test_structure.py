"""Includes point one way: the layers of the source stay layers."""

import re

from support import wire

# A folder of server/ includes only from itself and from those before it.
ENGINE = ["base", "geom", "index", "shape", "pair", "world", "query"]
LAYERS = [*ENGINE, "image", "inspector", "service", "pool", "net", "app"]
PROTO = {"codec", "collide", "protobuf-c"}
NOT_FOR_THE_ENGINE = re.compile(r"(uv|png|jansson|sys/socket|protobuf-c/.*)\.h")


def includes(folder):
    """(file, header) for each #include under a folder."""
    found = [
        (str(path.relative_to(wire.ROOT)), header)
        for path in (wire.ROOT / folder).rglob("*.[ch]")
        for header in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.M)
    ]
    assert found or folder.startswith("server/"), f"no sources in {folder}"
    return found


def reaching(folder, forbidden):
    """The includes of a folder that name a forbidden one, or that climb out of their own."""
    return [item for item in includes(folder) if item[1].split("/")[0] in {*forbidden, ".."}]


def test_every_server_folder_has_its_place_among_the_layers():
    folders = {path.name for path in (wire.ROOT / "server").iterdir() if path.is_dir()}
    assert {"base", "service"} <= folders <= set(LAYERS)


def test_no_server_folder_includes_from_a_later_one():
    for index, layer in enumerate(LAYERS):
        assert reaching(f"server/{layer}", LAYERS[index + 1 :]) == []


def test_the_engine_knows_no_protobuf_sockets_or_file_formats():
    for layer in ENGINE:
        assert reaching(f"server/{layer}", PROTO) == []
        assert [i for i in includes(f"server/{layer}") if NOT_FOR_THE_ENGINE.fullmatch(i[1])] == []


def test_the_codec_and_the_client_library_use_nothing_of_the_server():
    assert reaching("proto", LAYERS) == []
    assert reaching("client-examples/c", LAYERS) == []


def test_the_command_line_tool_borrows_only_shapes_images_and_the_table_of_limits():
    found = reaching("client-examples/cli", set(LAYERS) - {"base", "geom", "shape", "image"})
    assert [item for item in found if item[1] != "service/limits.h"] == []
