"""Several maps in one world: .world files, several files in one run, and --first-id."""

import json
import subprocess

import pytest
from drawing import png
from support import wire
from tiled import layer, objects, tag, tile, tileset, tmx

MARK = '<object width="3" height="5"/>'


def room(name, **attributes):
    """A whole cell, a cell with a shape, and objects 1 and 4."""
    things = objects(*(tag("object", id=id, name=name, x=40, width=1, height=1) for id in (1, 4)))
    tiles = tileset(tile(0, '<object width="16" height="16"/>'), tile(1, MARK))
    return tmx(tiles, layer([1, 2]), things, **attributes)


def test_each_map_of_a_world_has_its_place_and_its_range_of_ids(imported):
    imported.write("maps/a.tmx", room("a"))
    imported.write("maps/b.tmx", room("b"))
    maps = [{"fileName": "maps/a.tmx"}, {"fileName": "maps/b.tmx", "x": "-80", "y": 48}]
    world = {"type": "world", "maps": maps}
    scene = imported(world)
    named = [(b["id"], b["label"]) for b in scene.bodies if b["layer"] == "things"]
    assert named == [(1, "a"), (4, "a"), (10_001, "b"), (10_004, "b")] and not scene.warnings
    points = [(8, 8), (-72, 56), (-63, 49), (-39.5, 48.5), (-72, 8)]
    assert scene.solid_at(*points) == [True, True, True, True, False]
    only = imported(world, "--level", "b.tmx")
    assert only.solid_at(*points[:2]) == [False, True] and only.bodies[-1]["id"] == 10_004


def test_maps_with_other_grids_may_share_a_tileset(imported):
    imported.write("set.tsx", tileset(tile(0, MARK)))
    for name, side in (("a", 16), ("b", 32)):
        shared = tag("tileset", firstgid=1, source="set.tsx")
        imported.write(name, tmx(shared, layer([1]), tilewidth=side, tileheight=side))
    scene = imported({"maps": [{"fileName": "a"}, {"fileName": "b", "x": 100}]})
    assert scene.solid_at((1, 1), (101, 17), (101, 1)) == [True, True, False]


@pytest.mark.parametrize(
    "regexp", [r"at_0*(-?\d+)_(\d{2})\.tmx", r"^\w+_([-\d]+)_([0-9]+).tmx$", r"(-?\d)_(\d+)\.t"]
)
def test_a_pattern_places_the_maps_that_it_matches(imported, regexp):
    for name in ("at_002_10.tmx", "at_-1_00.tmx", "notes.txt"):
        imported.write(name, tmx(tileset(), layer([1])))
    pattern = {"regexp": regexp, "multiplierX": 100, "multiplierY": 20, "offsetX": 5, "offsetY": -7}
    scene = imported({"patterns": [pattern]}, "--solid", "ground")
    assert [body["pose"] for body in scene.bodies] == [{"x": -95, "y": -7}, {"x": 205, "y": 193}]


@pytest.mark.parametrize(
    ("world", "cause"),
    [
        ({"maps": [{"fileName": "lost.tmx"}]}, "maps[0]: cannot read the map lost.tmx"),
        ({"maps": [{"fileName": "input"}]}, "input is not a Tiled map"),
        ({"maps": [{"x": 1}]}, "fileName is missing"),
        ({"patterns": [{"regexp": r"(\d+)"}]}, "needs two captures"),
        ({"patterns": [{"regexp": r"(?:a)(\d)(\d)"}]}, "is not supported"),
        ({"patterns": [{"regexp": r"(\d+?)(\d)"}]}, "is not supported"),
        ({"patterns": [{"regexp": r"(\d)(\d)\1"}]}, "is not supported"),
    ],
)
def test_a_bad_world_is_refused(imported, world, cause):
    assert cause in imported.refusal(world)


def test_first_id_numbers_a_map_from_there(imported):
    scene = imported(room("a"), "--first-id", "500")
    assert [(b["id"], b.get("shape")) for b in scene.bodies] == [
        (504, 500),
        (505, None),
        (500, None),
        (503, None),
    ]
    assert "lower --first-id" in imported.refusal(room("a"), "--first-id", str(2**32 - 2))


def run(*arguments):
    return subprocess.run(
        [wire.COLLIDE, "run", "--json", *arguments], capture_output=True, text=True
    )


def test_files_of_one_run_keep_clear_of_each_others_ids(imported):
    other = room("b").replace(MARK, MARK.replace("3", "9")).replace('id="4"', 'id="5"')
    files = [imported.write("a", room("a")), imported.write("b", other)]
    files.append(imported.write("c.png", png(["#."])))
    probe = {"probe": {"pose": {"x": 23, "y": 1}}}
    asking = imported.write("ask", {"commands": [{"get_bodies": {}}, {"overlap": probe}]})
    done = run(*files, asking)
    listed, met = json.loads(done.stdout.splitlines()[-1])["results"]
    labels = {body["id"]: body["label"] for body in listed["bodies"]["bodies"]}
    assert len(labels) == 9 and [labels[id] for id in (1, 4, 5)] == ["a", "a", "b"]
    assert len(met["contacts"]["contacts"]) == 1
    assert "an earlier file has a body 1" in done.stderr


def test_a_flag_need_fit_only_one_file_of_a_run(imported):
    files = [imported.write("a", room("a")), imported.write("b", room("b"))]
    assert run(*files, "--skip", "a").returncode == 0
    refused = run(*files, "--skip", "c")
    assert refused.returncode == 2 and 'the classes "b", "a"' in refused.stderr
