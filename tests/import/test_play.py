"""From a level, by the flags suggested for it, to a character that walks, jumps and lands."""

import ldtk
import pytest
from tiled import layer, objects, properties, tag, tile, tileset, tmx

ROWS = [
    "........",
    ".....--.",
    ".....--.",
    "........",
    "########",
]
HEIGHT = 20  # more than a cell, so that standing on the lower shelf its head is in the upper one


def tiled_level():
    tiles = tileset(
        tile(0, extra=properties(collides=True)), tile(1, extra=properties(oneWay=True))
    )
    gids = [".#-".index(letter) for row in ROWS for letter in row]
    cells = layer(gids).replace(f'width="{len(gids)}" height="1"', 'width="8" height="5"')
    places = {"spawn": 0, "coin": 40}
    things = (tag("object", name=n, x=x, y=48, width=16, height=16) for n, x in places.items())
    return tmx(tiles, cells, objects(*things))


def ldtk_level():
    things = ldtk.entities(ldtk.entity("Player", 8, 64), ldtk.entity("coin", 48, 64))
    return ldtk.project(ldtk.level("A", ldtk.grid(*ROWS), things))


@pytest.mark.parametrize("content", [tiled_level(), ldtk_level()], ids=["tiled", "ldtk"])
def test_a_character_walks_jumps_and_lands_on_a_shelf(imported, session, content):
    scene = imported(content, *imported(content).suggested)
    labels = {body["id"]: body["label"] for body in scene.bodies}
    shape = [{"rect": {"x": -4, "y": -HEIGHT, "width": 8, "height": HEIGHT}}]
    session.run({"put_bodies": {"bodies": [{"id": 99, "parts": shape, "pose": {"x": 8, "y": 50}}]}})
    crossed = set()

    def play(ticks, across, fall):
        for _ in range(ticks):
            delta = {"x": across, "y": fall + 1}
            move = {"probe": {"body": 99}, "delta": delta, "velocity": delta, "up": {"y": -1}}
            [result] = session.run({"move": move | {"apply": True}})
            fall = result.moved.velocity.y
            crossed.update(labels[id] for id in result.moved.sensors)
        assert result.moved.floor
        return pytest.approx((result.moved.position.x, result.moved.position.y), abs=1e-3)

    start = next(label for label in labels.values() if label in ("spawn", "Player"))
    assert play(22, 4, 0) == (96, 64) and crossed == {start, "coin"}
    assert play(20, 0, -10) == (96, 32)  # it rises 45: past one shelf, short of the next
    assert play(20, 0, -8) == (96, 16)
    assert play(30, -1.5, 0) == (51, 64)


def test_each_run_of_one_way_cells_is_a_body_and_no_other_id_moves(imported):
    tiles = tileset(tile(0, extra=properties(solid=True, one_way=True)))
    scene = imported(tmx(tiles, layer([1, 1, 0, 1]), layer([2], name="floor")), "--solid", "floor")
    masks = [(b["id"], b["layer"], b["parts"][0]["mask"]) for b in scene.bodies]
    assert [(id, name, mask.get("x", 0), mask["text"]["rows"]) for id, name, mask in masks] == [
        (1_000_001, "ground", 0, ["##"]),
        (1_000_002, "floor", 0, ["#"]),
        (1_000_003, "ground", 48, ["#"]),
    ]
