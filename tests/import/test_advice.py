"""The suggested flags leave a level that can be played."""

import ldtk
import pytest
from tiled import layer, objects, properties, tag, tile, tileset, tmx


def start(x, y, **attributes):
    return tag("object", "<point/>", name="start", x=x, y=y, **attributes)


def is_buried(scene):
    return any("lies inside something solid" in line for line in scene.warnings)


def test_a_layer_that_covers_nearly_everything_is_not_suggested(imported):
    scene = imported(tmx(tileset(), layer([1] * 9 + [0]), layer([0, 1, 0], name="platforms")))
    assert scene.suggested == ["--solid", "platforms"]
    assert '"ground" covers nearly everything, so it is hardly solid.' in scene.summary


@pytest.mark.parametrize(
    ("orientation", "x", "y", "buried"),
    [
        ("orthogonal", 24, 8, True),
        ("orthogonal", 24, 0, False),
        ("orthogonal", 8, 8, False),
        ("isometric", 24, 8, True),
        ("isometric", 8, 8, False),
    ],
)
def test_a_layer_over_the_start_is_not_suggested_and_is_warned_of(
    imported, orientation, x, y, buried
):
    layers = tag("group", layer([0, 1, 0]), objects(start(x, y)), offsetx=100)
    content = tmx(tileset(), layers, orientation=orientation)
    assert ("ground" not in imported(content).suggested) == buried
    assert is_buried(imported(content, "--solid", "ground")) == buried
    assert not is_buried(imported(content, "--one-way", "ground"))


def test_the_middle_of_the_start_counts_and_its_own_body_does_not(imported):
    wall = tag("object", x=32, y=0, width=40, height=10, rotation=90)
    for x, buried in ((0, False), (20, True), (30, False)):
        hero = tag("object", name="hero", x=x, y=20, width=10, height=10)
        assert is_buried(imported(tmx(objects(wall, hero)))) == buried
    on_floor = objects(tag("object", name="hero", gid=1, x=0, y=0, width=16, height=16))
    assert imported(tmx(tileset(), layer([1, 0]), on_floor)).suggested[:2] == ["--solid", "ground"]


def test_a_start_on_the_seam_between_two_walls_is_buried(imported):
    walls = [tag("object", x=x, width=10, height=10) for x in (0, 10)]
    assert is_buried(imported(tmx(objects(*walls, start(10, 5)))))
    assert not is_buried(imported(tmx(objects(*walls, start(20, 5)))))


@pytest.mark.parametrize(
    ("rows", "things", "cells"),
    [
        (["#HH.", "####"], [], "Walls=rock"),
        (["#?..", "####"], [ldtk.entity("Player", 8, 16)], None),
        (["#...", "####"], [ldtk.entity("Player", 24, 16)], "Walls"),
        (["####", "###."], [], None),
    ],
)
def test_the_same_holds_for_the_values_of_an_int_grid(imported, rows, things, cells):
    content = ldtk.project(ldtk.level("A", ldtk.grid(*rows), ldtk.entities(*things)))
    flags = imported(content).suggested
    assert (flags[1] if "--solid" in flags else None) == cells


@pytest.mark.parametrize(
    ("layer_name", "name", "flags"),
    [
        ("things", "", ["--sensor", "things"]),
        ("walls", "cave", ["--sensor", "cave"]),
        ("walls", "", []),
    ],
)
def test_an_object_as_large_as_the_map_is_a_room(imported, layer_name, name, flags):
    room = tag("object", name=name, width=150, height=64)
    assert imported(tmx(objects(room, name=layer_name), width=10, height=4)).suggested == flags
    assert not imported(tmx(objects(room, name=layer_name), width=10, height=8)).suggested


def test_tile_objects_are_suggested_by_their_properties_and_classes(imported):
    def sticker(column, *children, **attributes):
        return tag("object", *children, gid=1, x=16 * column, y=16, **attributes)

    things = objects(
        sticker(0, properties(bodyType="static", floating=False)),
        sticker(1, properties(bodyType="static", floating=True)),
        sticker(2, properties(bodyType="dynamic")),
        sticker(3, type="coin"),
        tag("object", name="health", x=64, width=16, height=16),
    )
    content = tmx(tileset(tile(0)), things)
    scene = imported(content, *imported(content).suggested)
    assert scene.kinds_in_row(5) == ["solid", "one_way", None, "sensor", "sensor"]
