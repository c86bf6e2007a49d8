"""Tiled maps. Every expected place is worked out from the rules, not from the importer."""

import base64
import gzip
import math
import re
import struct
import subprocess
import zlib

import pytest
from drawing import png
from support import wire
from tiled import layer, objects, properties, tag, tile, tileset, tmx

H, V, D, HEXAGONAL = 1 << 31, 1 << 30, 1 << 29, 1 << 28
# A mark that no flip of a 16 x 32 tile maps onto itself.
MARK = '<object x="1" y="2" width="3" height="5"/>'
FILL = '<object width="16" height="16"/>'


def rects(scene):
    """Every rect part, where its unturned body puts it."""
    shapes = {shape["id"]: shape["parts"] for shape in scene.shapes}
    return [
        (
            body["pose"].get("x", 0) + part["rect"].get("x", 0),
            body["pose"].get("y", 0) + part["rect"].get("y", 0),
            part["rect"]["width"],
            part["rect"]["height"],
        )
        for body in scene.bodies
        for part in body.get("parts") or shapes[body["shape"]]
    ]


def zstd(data):
    """One raw block, in a frame that does not tell its size."""
    return b"\x28\xb5\x2f\xfd\x00\x50" + (len(data) << 3 | 1).to_bytes(3, "little") + data


PACKERS = {"": bytes, "gzip": gzip.compress, "zlib": zlib.compress, "zstd": zstd}
GIDS = [1, 0, 2 | H, 0, 1 | HEXAGONAL, 1]


def packed(gids, compression):
    return base64.b64encode(PACKERS[compression](struct.pack(f"<{len(gids)}I", *gids))).decode()


def encodings(gids):
    """One 3 x 2 layer in every form."""

    def xml(*children, **attributes):
        data = tag("data", *children, **attributes)
        return tmx(tileset(), tag("layer", data, name="ground", width=3, height=2))

    def json(data, **fields):
        cells = {"type": "tilelayer", "name": "ground", "width": 3, "height": 2, "data": data}
        tiles = {"firstgid": 1, "image": "absent.png", "tilewidth": 16, "tileheight": "16"}
        return {"tilewidth": 16, "tileheight": 16, "tilesets": [tiles], "layers": [cells | fields]}

    yield xml("\n" + ",\n".join(map(str, gids)) + "\n", encoding="csv")
    yield xml(*(tag("tile", gid=gid) if gid else "<tile/>" for gid in gids))
    yield json(gids)
    yield json(list(map(str, gids)))
    for name in PACKERS:
        yield xml(f"\n  {packed(gids, name)}\n", encoding="base64", compression=name)
        yield json(packed(gids, name), encoding="base64", compression=name)


@pytest.mark.parametrize("content", encodings(GIDS))
def test_every_encoding_gives_one_mask(imported, content):
    [body] = imported(content, "--solid", "ground").bodies
    mask = {"cell_width": 16, "cell_height": 16, "text": {"rows": ["#.#", ".##"]}}
    assert body["parts"] == [{"mask": mask}]
    assert (body["id"], body["layer"], body["label"]) == (1_000_001, "ground", "ground")


@pytest.mark.parametrize("gids", [GIDS[:5], GIDS + [1], GIDS * 100])
def test_a_wrong_count_is_refused_in_every_encoding(imported, gids):
    for content in encodings(gids):
        assert re.search(r'layer "ground": .* 3 x 2 needs 6', imported.refusal(content))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: ("\n" + text).replace("\n", "\r\n").encode(),
        lambda text: text.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    ],
)
def test_a_map_is_the_same_however_it_was_saved(imported, save):
    text = tmx(objects(tag("object", id=1, name="café", width=3, height=4)))
    assert imported(save(text), name="NIVEAU É.TMX").text == imported(text).text


@pytest.mark.parametrize(
    ("flips", "place"),
    [
        (0, (1, -14, 3, 5)),
        (H, (12, -14, 3, 5)),
        (V, (1, 9, 3, 5)),
        (H | V, (12, 9, 3, 5)),
        (D, (2, 1, 5, 3)),
        (D | H, (25, 1, 5, 3)),
        (D | V, (2, 12, 5, 3)),
        (D | H | V, (25, 12, 5, 3)),
    ],
)
def test_a_tall_tile_stands_on_its_cell_and_its_offset_never_flips(imported, flips, place):
    tiles = tileset(tag("tileoffset", x=100, y=200), tile(0, MARK), tileheight=32)
    x, y, *size = place
    assert rects(imported(tmx(tiles, layer([1 | flips])))) == [(x + 100, y + 200, *size)]


@pytest.mark.parametrize(
    ("fillmode", "place"),
    [("stretch", (1, 1, 3, 2.5)), ("preserve-aspect-fit", (4.5, 1, 1.5, 2.5))],
)
def test_a_tile_may_be_fitted_to_its_cell(imported, fillmode, place):
    tiles = tileset(tile(0, MARK), tileheight=32, tilerendersize="grid", fillmode=fillmode)
    assert rects(imported(tmx(tiles, layer([1])))) == [place]


def test_filled_cells_join_the_mask_and_equal_cells_share_a_shape(imported):
    tiles = tileset(tile(0, FILL), tile(1, MARK), tile(2, extra=properties(solid=True)))
    scene = imported(tmx(tiles, layer([1, 2, 3, 2, 4, 4]), layer([2], name="more")))
    assert [body.get("shape") for body in scene.bodies] == [1_000_001, 1_000_001, None, 1_000_001]
    assert scene.bodies[2]["parts"][0]["mask"]["text"]["rows"] == ["#.#"]
    [warning] = scene.warnings
    assert "no collision object" in warning and "(and 1 more)" in warning


@pytest.mark.parametrize(
    ("alignment", "corner"),
    [("unspecified", (100, 152)), ("topleft", (100, 200)), ("center", (84, 176))],
)
def test_a_tile_object_is_aligned_stretched_and_flipped_in_place(imported, alignment, corner):
    tiles = tileset(tag("tileoffset", x=1, y=1), tile(0, MARK), objectalignment=alignment)
    place = {"gid": 1 | H, "x": 100, "y": 200, "width": 32, "height": 48}
    things = objects(tag("object", **place), tag("object", properties(solid=True), **place))
    x, y = corner[0] + 2, corner[1] + 3
    assert rects(imported(tmx(tiles, things))) == [(x + 24, y + 6, 6, 15), (x, y, 32, 48)]


def test_rotation_is_clockwise_and_offsets_add_up(imported):
    beam = tag("object", x=10, y=20, width=30, height=2, rotation=90, visible=0)
    group = tag("group", objects(beam, offsetx=1, parallaxx=2), offsetx=100, offsety=-20)
    assert imported(tmx(group)).solid_at((110, 29), (112, 29), (110, -1)) == [True, False, False]


@pytest.mark.parametrize(
    ("figure", "size", "kind", "fields"),
    [
        ("<ellipse/>", (8, 8), "circle", {"x": 4, "y": 4, "radius": 4}),
        ("<capsule/>", (8, 20), "capsule", {"x1": 4, "y1": 4, "x2": 4, "y2": 16, "radius": 4}),
        ("<ellipse/>", (0, 8), "segment", {"y2": 8}),
        ("<capsule/>", (8, 0), "segment", {"x2": 8}),
        ("", (8, 0), "segment", {"x2": 8}),
        ('<polygon points="0,0 4,0"/>', (0, 0), "polyline", {"points": [0, 0, 4, 0, 0, 0]}),
        (
            '<polygon points="0,0 4,4 4,0 0,4"/>',
            (0, 0),
            "polyline",
            {"points": [0, 0, 4, 4, 4, 0, 0, 4, 0, 0]},
        ),
    ],
)
def test_a_figure_becomes_the_simplest_part(imported, figure, size, kind, fields):
    scene = imported(tmx(objects(tag("object", figure, width=size[0], height=size[1]))))
    assert scene.bodies[0]["parts"] == [{kind: fields}]
    assert bool(scene.warnings) == ("polygon" in figure)


@pytest.mark.parametrize(("a", "b"), [(3, 1), (40, 25), (30, 2000)])
def test_an_ellipse_is_followed_within_a_tenth_of_a_pixel(imported, session, a, b):
    imported(tmx(objects(tag("object", "<ellipse/>", width=2 * a, height=2 * b))))
    rim = ({"x": a + a * math.cos(i / 50), "y": b + b * math.sin(i / 50)} for i in range(315))
    results = session.run(*({"nearest": {"probe": {"pose": pose}}} for pose in rim))
    assert (
        max(r.contacts.contacts[0].distance + r.contacts.contacts[0].depth for r in results) < 0.1
    )


def test_a_stretched_capsule_keeps_its_straight_sides(imported):
    tiles = tileset(tile(0, tag("object", "<capsule/>", width=16, height=8)))
    scene = imported(tmx(tiles, objects(tag("object", gid=1, y=16, width=160, height=16))))
    assert scene.solid_at((41, 0.2), (119, 7.8), (159, 4), (10, 1)) == [True, True, True, False]


def test_what_is_skipped_is_named_once(imported):
    things = objects(*[tag("object", mark) for mark in ("<point/>", "<point/>", "<text/>", "")])
    scene = imported(tmx(things, tag("imagelayer", name="sky")))
    causes = ["a point", "a text", "no area", "an image layer", "is empty"]
    assert all(cause in line for cause, line in zip(causes, scene.warnings, strict=True))


def test_the_nearest_property_wins_and_differing_flags_split_a_body(imported):
    spikes = tile(
        0,
        tag("object", properties(sensor=False), name="base", width=4, height=4),
        tag("object", class_="tips", width=2, height=2),
        tag("object", properties(solid=False), width=9, height=9),
        extra=properties(fixed=False, one_way=True),
        type="spikes",
    )
    things = objects(tag("object", properties(one_way=False), id=7, gid=1), properties(fixed=True))
    scene = imported(tmx(tileset(spikes), tag("group", properties(sensor=True), things)))
    found = [
        (
            b["id"],
            b["label"],
            [p["name"] for p in b["parts"]],
            b.keys() & {"fixed", "sensor", "one_way"},
        )
        for b in scene.bodies
    ]
    assert found == [(7, "spikes", ["tips"], {"sensor"}), (1_000_001, "spikes", ["base"], set())]


def test_solid_on_a_group_reaches_all_that_does_not_say_otherwise(imported):
    tiles = tileset(tile(0, MARK), tile(1, extra=properties(solid=False)))
    group = tag("group", layer([1, 2]), layer([0, 0, 1], properties(solid=False)), name="all")
    scene = imported(tmx(tiles, group), "--solid", "all")
    assert scene.solid_at((15, 15), (18, 4), (34, 4)) == [True, False, False]


def test_ids_never_clash(imported):
    ids = [1_000_001, 0, 5, 5, 1_000_003]
    scene = imported(tmx(objects(*(tag("object", id=id, width=1, height=1) for id in ids))))
    assert [body["id"] for body in scene.bodies] == [1_000_001, 1_000_002, 5, 1_000_004, 1_000_003]
    assert "id 5" in scene.warnings[0]


def test_a_template_has_its_own_tileset_and_is_overridden_field_by_field(imported):
    imported.write(
        "sets/own.tsx", tileset(tile(1, '<object template="../t/mark.tx" x="1" y="2"/>'))
    )
    imported.write("t/mark.tx", tag("template", tag("object", name="mark", width=3, height=5)))
    crate = {"name": "crate", "gid": 6, "width": 32, "height": 16}
    own = {"firstgid": 5, "source": "..\\sets\\own.tsx"}
    imported.write("t/crate.tj", {"type": "template", "tileset": own, "object": crate})
    things = objects(
        tag("object", template="t/crate.tj", y=32, height=32),
        tag("object", template="t/crate.tj", y=16, name="other", gid=6),
    )
    scene = imported(tmx(tileset(tile(5, FILL)), things))
    assert rects(scene) == [(2, 4, 6, 10), (0, 0, 32, 16)]
    assert [body["label"] for body in scene.bodies] == ["crate", "other"]
    assert scene.bodies[0]["parts"][0]["name"] == "mark"


def test_a_collection_opens_an_image_only_for_a_size_that_is_not_written(imported):
    imported.write("post.png", png(["#"] * 40))
    collection = tag(
        "tileset",
        tile(90, MARK, extra='<image source="post.png"/>'),
        tile(4, MARK, extra='<image source="absent.png" width="9" height="99"/>', height=20),
        tile(7, extra='<image source="absent.png"/>'),
        firstgid=10,
        tilecount=3,
    )
    scene = imported(tmx(collection, tileset(), layer([100, 14, 17])))
    assert rects(scene) == [(1, -22, 3, 5), (17, -2, 3, 5)]


def test_old_json_keeps_properties_in_hashes(imported):
    tiles = {"firstgid": 1, "image": "a.png", "tilewidth": 16, "tileheight": 16}
    tiles |= {"tiles": {"1": {"type": "wall"}}, "tileproperties": {"1": {"solid": "true"}}}
    things = {"type": "objectgroup", "objects": [{"gid": 2}], "properties": {"sensor": True}}
    content = {"tilewidth": 16, "tileheight": 16, "tilesets": [tiles], "layers": [things]}
    [body] = imported(content).bodies
    assert body["label"] == "wall" and body["sensor"]


@pytest.mark.parametrize(("far", "parts"), [(32, 1), (1_000_000, 2)])
def test_chunks_are_placed_in_cells(imported, far, parts):
    chunks = (tag("chunk", "0,1,1,0", x=at, y=at, width=2, height=2) for at in (-16, far))
    cells = tag("layer", tag("data", *chunks, encoding="csv"), name="ground")
    blank = tag("layer", tag("data", encoding="csv"), width=9, height=9)
    scene = imported(tmx(tileset(), cells, blank, infinite=1), "--solid", "ground")
    assert len(scene.bodies[0]["parts"]) == parts
    for at in (-16 * 16, far * 16):
        assert scene.solid_at((at + 24, at + 8), (at + 8, at + 8)) == [True, False]


def test_a_large_mask_is_packed(imported):
    scene = imported(tmx(tileset(), layer([1, 0, 0] * 1000)), "--solid", "ground")
    assert scene.bodies[0]["parts"][0]["mask"]["bits"]["width"] == 2998
    assert scene.solid_at(*((16 * i + 8, 8) for i in range(30))) == [True, False, False] * 10


def test_an_isometric_map_comes_out_as_drawn(imported):
    grid = tag("grid", orientation="isometric", width=32, height=16)
    pillar = tileset(grid, tile(0, tag("object", width=16, height=8)), tilewidth=32, tileheight=40)
    things = objects(
        tag("object", x=160, y=32, width=16, height=8),
        tag("object", properties(solid=True), gid=2, x=320, y=320),
    )
    layers = layer([0, 2], name="floor"), layer([0, 0, 0, 1]), things
    content = tmx(pillar, *layers, orientation="isometric", height=5, tilewidth=32)
    scene = imported(content, "--solid", "floor")
    assert scene.shapes[0]["parts"][0]["polygon"]["points"] == [16, 0, 32, 8, 16, 16, 0, 8]
    assert scene.shapes[1]["parts"][0]["polygon"]["points"] == [16, 0, 32, 8, 24, 12, 8, 4]
    poses = [(body["pose"]["x"], body["pose"]["y"]) for body in scene.bodies]
    assert poses == [(80, 8), (112, 24), (208, 96), (80, 320)]
    assert scene.bodies[2]["parts"][0]["polygon"]["points"] == [0, 0, 16, 8, 8, 12, -8, 4]
    assert scene.bodies[3]["parts"] == [{"rect": {"x": -16, "y": -40, "width": 32, "height": 40}}]


def raw_layer(text, width=1, height=1, **attributes):
    return tmx(tag("layer", tag("data", text, **attributes), width=width, height=height))


REFUSALS = {
    "input:2:1: the map is staggered": tmx(orientation="staggered"),
    'tilewidth is "0"': tmx(tilewidth=0),
    "cannot read the tileset lost.tsx": tmx(tag("tileset", firstgid=1, source="lost.tsx")),
    "it is a folder": tmx(tag("tileset", firstgid=1, source=".")),
    "input is a map, not a template": tmx(objects(tag("object", template="input"))),
    "refers to itself": tmx(objects(tag("object", template="loop.tx"))),
    'layer "ground": GID 1 belongs to no tileset': tmx(layer([1])),
    'cell 0 is "-1"': tmx(layer([-1])),
    'x is "1,5"': tmx(objects(tag("object", x="1,5"))),
    'width is "nan"': tmx(objects(tag("object", width="nan"))),
    "not pairs of x,y": tmx(objects(tag("object", '<polygon points="1,2 3"/>'))),
    "beyond 1e9": tmx(objects(tag("object", x=1e9, width=1), offsetx=1e9)),
    "too large": tmx(objects(tag("object", "<ellipse/>", width=1e9, height=1e8))),
    "room for 63 layers": tmx(*(objects(FILL, name=i) for i in range(64))),
    "is not base64": raw_layer("a!b", encoding="base64"),
    "zlib data is corrupt": raw_layer(
        packed([0], "zlib")[:-4], encoding="base64", compression="zlib"
    ),
    "zstd data is corrupt": raw_layer("AAAAAAAA", encoding="base64", compression="zstd"),
    'compression "lzma"': raw_layer("", encoding="base64", compression="lzma"),
    "has too many": raw_layer("", 100_000, 100_000, encoding="base64", compression="zlib"),
    "XML: it is nested too deeply": tmx("<group>" * 5000 + "</group>" * 5000),
    "JSON: it is nested too deeply": '{"layers":' + "[" * 1000 + "]" * 1000 + "}",
    "entities": '<!DOCTYPE map [<!ENTITY a "b">]><map/>',
    "input:2:8: cannot read this XML": "<map>\n<a></b></map>".replace("<a>", "  <a>"),
    "line 2, column 3": '{"type": "map",\n  }',
    "input: layers[1].offsetx": {"tilewidth": 1, "tileheight": 1, "layers": [{}, {"offsetx": "a"}]},
    "it is a Tiled tileset": tileset(),
    "is empty": "",
    "no comments": "// a map\n{}",
    'layer "a?[2J"': {"tilewidth": 1, "tileheight": 1, "layers": [{"name": "a\x1b[2J"}]},
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_gives_the_place_and_the_cause(imported, cause):
    imported.write("loop.tx", tag("template", tag("object", template="./loop.tx")))
    assert cause in imported.refusal(REFUSALS[cause])


def test_a_wrong_solid_name_lists_the_right_ones(imported):
    content = tmx(tag("group", objects(), name="all"))
    assert '"thing"; it has "all", "things"' in imported.refusal(content, "--solid", "thing")


def test_the_commands_of_the_manual_run_and_print_what_it_shows(tmp_path):
    manual = (wire.ROOT / "docs/import.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", manual, re.DOTALL))
    (tmp_path / "client-examples").symlink_to(wire.ROOT / "client-examples")
    where = {"cwd": tmp_path, "env": {"PATH": str(wire.COLLIDE.parent)}}
    run = subprocess.run(["/bin/sh", "-ec", script], check=True, capture_output=True, **where)
    assert re.search(r"```text\n(.*?)```", manual, re.DOTALL)[1] in run.stderr.decode()
    assert "#...####.......#" in (tmp_path / "level.json").read_text()
    assert (tmp_path / "level.png").read_bytes().startswith(b"\x89PNG")


def test_a_tile_that_was_deleted_is_named_and_spoils_no_other(imported):
    level = tmx(tileset(tile(0, FILL)), layer([1, 9]))
    scene = imported(level)
    assert scene.solid_at((8, 8), (24, 8)) == [True, False]
    assert "GID 9 is tile 8" in scene.warnings[0]
    assert imported(level, "--solid", "ground").solid_at((24, 8)) == [True]


@pytest.mark.parametrize("value", ["camera", 1, {"range": 5}])
def test_a_property_with_another_meaning_is_named_and_ignored(imported, value):
    thing = {"width": 1, "height": 1, "properties": [{"name": "sensor", "value": value}]}
    layers = [{"type": "objectgroup", "objects": [thing]}]
    scene = imported({"tilewidth": 16, "tileheight": 16, "layers": layers})
    assert "sensor" not in scene.bodies[0] and "sensor is ignored" in scene.warnings[0]
