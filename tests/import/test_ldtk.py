"""LDtk projects."""

import json
import re

import pytest
from ldtk import entities, entity, grid, layer, level, project

ROW = project(level("A", grid("#-H~?.")))
S, N = "solid", None


@pytest.mark.parametrize(
    ("flags", "kinds"),
    [
        ("", [N, N, N, N, N, N]),
        ("--solid Walls", [S, S, S, S, S, N]),
        ("--solid Walls=rock,3", [S, N, S, N, N, N]),
        ("--solid rock --solid Walls=water", [S, N, N, S, N, N]),
        ("--solid Walls --skip soft --sensor water", [S, S, N, "sensor", S, N]),
        (
            "--solid Walls=1 --one-way shelf --sensor Walls=soft",
            [S, "one_way", *["sensor"] * 2, N, N],
        ),
    ],
)
def test_values_are_chosen_by_name_number_or_group(imported, flags, kinds):
    assert imported(ROW, *flags.split()).kinds_in_row(6) == kinds


def test_solid_values_share_a_mask_and_sensors_are_told_apart(imported):
    scene = imported(ROW, "--solid", "Walls=rock,shelf", "--sensor", "soft")
    found = [(b["layer"], b["label"], b["parts"][0]["mask"]["text"]["rows"]) for b in scene.bodies]
    assert found == [
        ("Walls", "Walls", ["##"]),
        ("Walls", "ladder", ["#"]),
        ("Walls", "water", ["#"]),
    ]


def places(scene):
    return [(body["pose"].get("x", 0), body["pose"].get("y", 0)) for body in scene.bodies]


@pytest.mark.parametrize("in_worlds", [False, True])
@pytest.mark.parametrize(
    ("layout", "corners"),
    [
        ("Free", [(-100, 7), (300, -64)]),
        ("GridVania", [(-100, 7), (300, -64)]),
        ("LinearHorizontal", [(0, 0), (48, 0)]),
        ("LinearVertical", [(0, 0), (0, 32)]),
    ],
)
def test_levels_lie_where_their_layout_puts_them(imported, layout, corners, in_worlds):
    cells = grid("#", __pxTotalOffsetX=3, __pxTotalOffsetY=-5)
    levels = [level("A", cells, x=-100, y=7), level("B", cells, x=300, y=-64)]
    content = project(*levels, layout=layout)
    if in_worlds:
        content = project(layout=None, worlds=[{"worldLayout": layout, "levels": levels}])
    assert places(imported(content, "--solid", "Walls")) == [(x + 3, y - 5) for x, y in corners]


def test_a_level_may_have_a_file_of_its_own_which_is_read_only_if_chosen(imported):
    imported.write("game/B.ldtkl", level("B", grid(".#")))
    stubs = [level(n, layerInstances=None, externalRelPath=f"game/{n}.ldtkl") for n in "AB"]
    assert imported(project(*stubs), "--solid", "Walls", "--level", "B").kinds_in_row(2) == [N, S]
    assert "levels[0]: cannot read the level game/A.ldtkl" in imported.refusal(project(*stubs))


def test_levels_that_share_a_place_are_not_merged(imported):
    attic = level("Attic", grid(".#"), x=0, y=0, worldDepth=1)
    tower = level("Tower", grid("#"), x=48, y=0, worldDepth=1)
    content = project(attic, level("Hall", grid("#."), x=0, y=0), tower, layout="Free")
    scene = imported(content, "--solid", "Walls")
    assert scene.kinds_in_row(4) == [S, N, N, S] and '"Attic" is left out' in scene.warnings[0]
    assert imported(content, "--solid", "Walls", "--level", "Attic").kinds_in_row(2) == [N, S]
    scene = imported(content, "--solid", "Walls", "--level", "Attic", "--level", "Hall")
    assert scene.kinds_in_row(4) == [S, S, N, N]
    assert '"Hall" and "Attic" overlap' in scene.warnings[0]


def test_choosing_a_level_still_gives_advice(imported):
    assert imported(ROW, "--level", "A").suggested[:2] == ["--solid", "Walls=rock"]


def test_one_world_is_taken_at_a_time(imported):
    worlds = [
        {"identifier": name, "worldLayout": "LinearVertical", "levels": [level("A", grid(row))]}
        for name, row in (("Day", "#."), ("Night", ".#"))
    ]
    content = project(layout=None, worlds=worlds)
    scene = imported(content, "--solid", "Walls")
    assert scene.kinds_in_row(2) == [S, N] and "another world" in scene.warnings[0]
    assert imported(content, "--solid", "Walls", "--level", "Night").kinds_in_row(2) == [N, S]
    scene = imported(content, "--solid", "Walls", "--level", "Night", "--level", "Day")
    assert scene.kinds_in_row(2) == [S, S] and "overlap" in scene.warnings[0]


def test_entities_are_bodies_on_request_and_stand_on_their_pivots(imported):
    locked = [{"__identifier": "locked", "__value": True}]
    things = entities(
        entity("Coin", 20, 30, __tags=["loot"]),
        entity("Door", 40, 30, fieldInstances=locked, __pivot=[0, 0]),
        entity("Player", 60, 30),
    )
    content = project(level("A", things, x=100, y=200), layout="Free")
    assert not imported(content).bodies
    assert [b.get("sensor") for b in imported(content, "--sensor", "Things").bodies] == [True] * 3
    scene = imported(content, "--sensor", "loot", "--solid-property", "locked")
    assert [(b["label"], b["parts"][0]["name"]) for b in scene.bodies] == [
        ("Coin", "Coin-20"),
        ("Door", "Door-40"),
    ]
    points = [(116.5, 218.5), (123.5, 229.5), (120, 231), (147, 241), (139, 235)]
    assert scene.kinds_at(*points) == ["sensor", "sensor", N, S, N]


def test_a_layer_of_tiles_can_be_solid_and_an_auto_layer_says_why_not(imported):
    tiles = layer("Art", "Tiles", ["..."], gridTiles=[{"px": [32, 0]}, {"px": [48, 0]}])
    content = project(level("A", tiles, layer("Moss", "AutoLayer")))
    scene = imported(content, "--solid", "Art", "--solid", "Moss")
    assert scene.kinds_in_row(4) == [N, N, S, N] and "only drawn" in scene.warnings[0]


def test_old_files_list_their_cells_and_count_values_from_0(imported):
    cells = layer(
        "Walls", "IntGrid", ["..."], intGrid=[{"coordId": 1, "v": 0}, {"coordId": 2, "v": 3}]
    )
    assert imported(project(level("A", cells)), "--solid", "rock").kinds_in_row(3) == [N, S, N]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: re.sub(r"(?<= )(-?[\d.]+)(?=,?\n)", r'"\1"', text),
    ],
)
def test_a_project_is_the_same_however_it_was_saved(imported, save):
    content = project(
        level("A", grid("#H"), entities(entity("Coin", 4, 5)), x=9, y=-9), layout="Free"
    )
    flags = ("--solid", "Walls=1", "--sensor", "Coin")
    assert (
        imported(save(json.dumps(content, indent=1)), *flags).text == imported(content, *flags).text
    )


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (
            ROW,
            "--solid Walls=rock,mud",
            '"Walls" has no "mud"; it has "water", "4", "soft", "rock"',
        ),
        (ROW, "--solid Things=rock", '"Things" has no "rock"; it has none'),
        (ROW, "--solid walls=rock", 'named "walls"; it has "Walls", "Things"'),
        (ROW, "--level B", 'no level is named "B"; it has "A"'),
        (project(level("A", grid("#", name=None))), "", "__identifier is missing"),
        (project(layout="Spiral"), "", 'the worldLayout "Spiral" is not supported'),
        (project(level("A", grid("##", __cHei=2))), "", 'layer "Walls": the data has 2 cells'),
        (project(level("A", layer("Walls", "IntGrid"))), "", "intGridCsv is missing"),
        (project(level("A", layerInstances=None)), "", "has no layerInstances"),
        (project(level("A", entities(entity("Coin", 1, 2, px=[1])))), "", "a list of 2 numbers"),
    ],
)
def test_a_refusal_gives_the_cause(imported, content, flags, cause):
    assert cause in imported.refusal(content, *flags.split())
