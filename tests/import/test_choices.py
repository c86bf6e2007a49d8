"""Flags that say what is solid, the defaults of Tiled's classes, and the summary."""

import pytest
from tiled import layer, objects, properties, tag, tile, tileset, tmx

S, N = "solid", None
# It misses the point that kinds_in_row tries, which only a whole cell holds.
CORNER = '<object x="8" y="8" width="8" height="8"/>'


def thing(column, *children, **attributes):
    return tag("object", *children, x=16 * column, width=16, height=16, **attributes)


TILES = tileset(
    tile(0, extra=properties(collides=True, kind="rock")),
    tile(1, CORNER, extra=properties(collides=True), type="slope"),
    tile(2, CORNER, extra=properties(collides=False, kind="bush")),
    tile(3, extra=properties(collides=False, jumpThrough=True), type="plank"),
)
GROUND = tmx(TILES, layer([1, 2, 3, 4, 5]))
KEPT, W = "kept", "one_way"


@pytest.mark.parametrize(
    ("flags", "kinds"),
    [
        ("", [N, KEPT, KEPT, N, N]),
        ("--solid ground", [S, S, S, S, S]),
        ("--solid ground --keep-shapes", [S, KEPT, KEPT, S, S]),
        ("--solid-property collides", [S, KEPT, N, N, N]),
        ("--solid-property kind=rock", [S, KEPT, N, N, N]),
        ("--solid-property kind=rock,bush", [S, KEPT, KEPT, N, N]),
        ("--solid-property collides --one-way-property jumpThrough", [S, KEPT, N, W, N]),
        ("--solid-property collides --sensor plank", [S, KEPT, N, "sensor", N]),
        ("--solid-property collides --skip ground", [N, N, N, N, N]),
        ("--solid ground --one-way plank --skip slope", [S, N, S, W, S]),
        ("--solid ground=plank,slope", [N, S, KEPT, S, N]),
        ("--solid ground --solid-property collides", [S, KEPT, S, S, S]),
        ("--solid ground --sensor-property kind=bush", [S, S, KEPT, S, S]),
        ("--solid ground --one-way-property kind", [W, S, KEPT, S, S]),
        ("--one-way ground", [W, KEPT, KEPT, W, W]),
    ],
)
def test_flags_choose_among_tiles(imported, flags, kinds):
    scene = imported(GROUND, *flags.split())
    corners = scene.kinds_at(*((16 * i + 12, 12) for i in range(5)))
    pairs = zip(scene.kinds_in_row(5), corners, strict=True)
    assert [whole or (corner and KEPT) for whole, corner in pairs] == kinds


@pytest.mark.parametrize(
    ("flags", "kinds"),
    [
        ("--skip things", [N, N, N]),
        ("--skip all --sensor coin", ["sensor", N, N]),
        ("--sensor marks --skip start", ["sensor", N, "sensor"]),
        ("--one-way things=coin --skip start", [W, N, S]),
    ],
)
def test_the_nearest_flag_wins_and_outranks_the_file(imported, flags, kinds):
    things = objects(
        thing(0, type="coin"),
        thing(1, name="start"),
        thing(2, properties(solid=True, sensor=False)),
        class_="marks",
    )
    scene = imported(tmx(tag("group", things, name="all")), *flags.split())
    assert scene.kinds_in_row(3) == kinds


def test_solid_does_not_spread_from_a_layer_to_a_class_of_its_name(imported):
    content = tmx(TILES, layer([1], name="plank"), layer([0, 4]))
    assert imported(content, "--solid", "plank").kinds_in_row(2) == [S, N]


def test_a_wrong_name_lists_the_right_ones(imported):
    assert 'it has "ground", and the classes "slope", "plank"' in imported.refusal(
        GROUND, "--skip", "slopes"
    )
    assert '"collide"; it has "collides", "kind"' in imported.refusal(
        GROUND, "--solid-property", "collide"
    )


def labels(scene):
    return sorted(body.get("label", "") for body in scene.bodies)


def test_what_a_property_chooses_is_labelled_with_it(imported):
    tiles = tileset(
        tile(0, extra=properties(door=True, pickup=False)),
        tile(1, extra=properties(door=False, pickup=True)),
        tile(2, CORNER, extra=properties(hurts="fire")),
        tile(3, extra=properties(cloud=True)),
    )
    things = objects(thing(7, properties(door=True)), thing(8, properties(door=True), name="gate"))
    flags = "--solid ground --sensor-property door --sensor-property pickup"
    flags += " --sensor-property hurts=fire --one-way-property cloud"
    scene = imported(tmx(tiles, layer([1, 2, 3, 4, 5]), things), *flags.split())
    assert labels(scene) == ["cloud", "door", "door", "gate", "ground", "hurts=fire", "pickup"]


def test_a_point_is_a_body_only_if_a_flag_makes_it_a_sensor(imported):
    things = objects(
        tag("object", "<point/>", id=4, name="Spawn Point", type="Place", x=5, y=7),
        tag("object", properties(respawn=True), id=5, x=20, y=7),
        tag("object", "<point/>", properties(sensor=True), id=6, name="note", x=40, y=7),
    )
    content = tmx(things)
    assert not imported(content).bodies and not imported(content, "--solid", "things").bodies
    assert imported(content).suggested == ["--sensor", "Spawn Point"]
    scene = imported(content, "--sensor", "Spawn Point", "--sensor-property", "respawn")
    assert [(b["id"], b["label"], b["pose"]) for b in scene.bodies] == [
        (4, "Spawn Point", {"x": 5, "y": 7}),
        (5, "respawn", {"x": 20, "y": 7}),
    ]
    assert scene.kinds_at((5, 7), (6, 7), (20, 7)) == ["sensor", N, "sensor"]


def test_a_one_way_sensor_is_called_that(imported):
    scene = imported(GROUND, "--one-way", "plank", "--sensor", "plank", "--summary")
    assert "one-way sensor: 1 tile (plank)" in scene.summary[1]
    assert any('"plank" is both a sensor and one-way' in line for line in scene.warnings)


def a_class(name, *uses, **members):
    listed = [{"name": key, "type": "bool", "value": value} for key, value in members.items()]
    return {"name": name, "type": "class", "useAs": list(uses), "members": listed}


PROJECT = {
    "propertyTypes": [
        {"name": "Trigger", "type": "enum", "values": ["on"]},
        a_class("Trigger", "object", sensor=True),
        a_class("plank", "tile", "object", solid=True, one_way=True),
        a_class("Marks", "layer", solid=False),
        a_class("Loot", "property", sensor=True),
    ]
}
CLASSED = tmx(
    TILES,
    objects(
        thing(0, type="Trigger"),
        thing(1, properties(sensor=False), class_="Trigger"),
        thing(2, type="Loot"),
        thing(3, gid=4, y=16),
    ),
    objects(thing(4), class_="Marks"),
    layer([0, 0, 0, 0, 0, 4]),
)


def test_classes_have_the_defaults_of_the_nearest_project(imported):
    name = "game/maps/deep/room.tmx"
    assert imported(CLASSED, name=name).kinds_in_row(6) == [S, S, S, N, S, N]
    other = imported.write(
        "other.tiled-project", {"propertyTypes": [a_class("Loot", "object", sensor=True)]}
    )
    imported.write("game/game.tiled-project", PROJECT)
    assert imported(CLASSED, name=name).kinds_in_row(6) == ["sensor", S, S, W, N, W]
    assert imported(CLASSED, "--project", other, name=name).kinds_in_row(3) == [S, S, "sensor"]


@pytest.mark.parametrize(
    "types",
    [
        '<objecttypes><objecttype name="Trigger"><property name="sensor" default="true"/>'
        "</objecttype></objecttypes>",
        '[{"name": "Trigger", "properties": [{"name": "sensor", "value": true}]}]',
    ],
)
def test_an_old_project_names_a_file_of_object_types(imported, types):
    imported.write("types", types)
    imported.write("game.tiled-project", {"objectTypesFile": "types"})
    assert imported(CLASSED).kinds_in_row(2) == ["sensor", S]


def test_a_broken_project_stops_only_a_map_that_has_classes(imported):
    imported.write("game.tiled-project", "{")
    assert "game.tiled-project: " in imported.refusal(CLASSED)
    assert imported(tmx(objects(thing(0)))).kinds_in_row(1) == [S]


def test_the_summary_tells_each_layer_and_its_flags_work(imported):
    things = objects(
        thing(5, type="Coin"),
        thing(6, name="Player's start"),
        thing(7),
        thing(8, type="patrolRoute"),
    )
    content = tmx(TILES, layer([1, 2, 0, 4, 5]), things, tag("imagelayer", name="sky"))
    scene = imported(content)
    assert scene.summary[1:5] == [
        "  ground  solid: 1 tile (slope); not solid: 3 tiles (plank)",
        "  things  solid: 4 objects (Coin, Player's start, patrolRoute)",
        "  sky     only drawn",
        '"Player\'s start" is at (96, 0).',
    ]
    chosen = imported(content, *scene.suggested)
    assert (
        chosen.kinds_in_row(9) == [S, N, N, W, N, "sensor", "sensor", S, N] and not chosen.summary
    )
    told = imported(content, *scene.suggested, "--summary").summary
    assert "solid: 1 object; sensor: 2 objects (Coin, Player's start); skipped: 1 object" in told[2]


@pytest.mark.parametrize(
    ("names", "flags"),
    [
        (["Background", "Ground", "Foreground"], ["--solid", "Ground"]),
        (["Ground", "Inner Walls", "wall_shadows"], ["--solid", "Inner Walls"]),
        (["terrain", "OneWayPlatforms"], ["--solid", "terrain", "--one-way", "OneWayPlatforms"]),
        (["Tile Layer 1"], []),
    ],
)
def test_the_names_of_layers_suggest_flags(imported, names, flags):
    assert (
        imported(tmx(tileset(), *(layer([1, 0], name=name) for name in names))).suggested == flags
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "the file is empty"),
        (b"\xef\xbb\xbf \r\n", "the file is empty"),
        ("[gd_scene load_steps=2 format=3]\n", "a Godot scene; draw"),
        ("[gd_scene format=3]\r\n".encode("utf-16"), "a Godot scene; draw"),
        (b"RSRC\0\0\0\0\x04", "Godot scene"),
        ("\nhero.png\r\nsize: 64, 64\r\nformat: RGBA8888\r\n", "libGDX or Spine atlas; export"),
        ("hero.png\n\tsize:64,64\n", "libGDX or Spine atlas; export"),
        (b"\x08\0\0\0\xe0\xa5\x01\0", "Aseprite sprite; use Export Sprite Sheet"),
        ('<TextureAtlas imagePath="a.png"/>', "XML atlas; export"),
        ({"identifier": "A", "layerInstances": []}, "import the .ldtk file"),
        (PROJECT, "a Tiled project; import"),
    ],
)
def test_a_file_of_another_kind_is_refused_by_name(imported, content, words):
    assert words in imported.refusal(content)
