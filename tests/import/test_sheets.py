"""Sprite sheets and plain images."""

import json
import re
import subprocess

import pytest
from drawing import png
from support import wire

# A 3 x 2 sprite, and beside it the same turned a quarter clockwise.
SPRITE = ["###", "#.."]
IMAGE = png(["#####", "#...#", "....#"])


def box(x, y, w, h):
    return {"x": x, "y": y, "w": w, "h": h}


UPRIGHT = {"frame": box(0, 0, 3, 2)}
TURNED = {
    "frame": box(3, 0, 3, 2),
    "rotated": True,
    "trimmed": True,
    "spriteSourceSize": box(4, 1, 3, 2),
    "sourceSize": {"w": 10, "h": 8},
}


@pytest.fixture
def sheet(imported):
    imported.write("sheet.png", IMAGE)

    def parts(frames, warning=None, **meta):
        scene = imported({"frames": frames, "meta": meta}, name="sheet.json")
        assert [shape["id"] for shape in scene.shapes] == list(range(1, len(frames) + 1))
        assert not scene.bodies and not scene.summary
        assert [warning in line for line in scene.warnings] == ([True] if warning else [])
        return [shape["parts"] for shape in scene.shapes]

    return parts


def test_frames_keep_the_order_of_the_file_in_a_hash_or_an_array(sheet):
    frames = {"10": UPRIGHT, "2": {"frame": box(1, 1, 1, 1)}, "gone": {"frame": box(0, 0, 0, 0)}}
    rows = {"10": SPRITE, "2": ["."], "gone": ["."]}
    expected = [[{"name": name, "mask": {"text": {"rows": rows[name]}}}] for name in frames]
    assert sheet(frames) == expected
    assert sheet([{"filename": name, **frame} for name, frame in frames.items()]) == expected


def test_a_picture_of_a_sheet_shows_each_frame(imported):
    imported.write("sheet.png", IMAGE)
    path = imported.write("sheet.json", {"frames": [UPRIGHT, TURNED, UPRIGHT]})
    picture = path.with_suffix(".svg")
    command = [wire.COLLIDE, "run", path, "--json"]
    assert subprocess.check_output([*command, "--draw", picture]) == subprocess.check_output(
        command
    )
    assert {"frame 1", "frame 2", "frame 3"} <= set(re.findall(r"frame \d", picture.read_text()))


@pytest.mark.parametrize("key", ["pivot", "anchor"])
def test_rotation_and_trimming_are_undone_around_the_pivot(sheet, key):
    plain, pivoted = sheet([TURNED, {**TURNED, key: {"x": 0.5, "y": 1}}])
    assert plain == [{"mask": {"x": 4, "y": 1, "text": {"rows": SPRITE}}}]
    assert pivoted == [{"mask": {"x": -1, "y": -7, "text": {"rows": SPRITE}}}]


def test_slices_replace_the_pixels_while_their_keys_hold(sheet):
    fist = [{"frame": 1, "bounds": box(5, 6, 2, 3)}, {"frame": 3, "bounds": box(0, 0, 0, 0)}]
    feet = [{"frame": 2, "bounds": box(1, 1, 4, 4), "pivot": {"x": 1, "y": 2}}]
    slices = [{"name": "fist", "keys": fist}, {"name": "pivot", "keys": feet}]
    assert sheet([UPRIGHT] * 4, slices=slices) == [
        [{"mask": {"text": {"rows": SPRITE}}}],
        [{"name": "fist", "rect": {"x": 5, "y": 6, "width": 2, "height": 3}}],
        [{"name": "fist", "rect": {"x": 3, "y": 3, "width": 2, "height": 3}}],
        [{"mask": {"x": -2, "y": -3, "text": {"rows": SPRITE}}}],
    ]


@pytest.mark.parametrize("image", ["art/other.png", "C:\\art\\sheet.png", "/absent/sheet.png"])
def test_the_image_is_found_by_its_path_or_beside_the_sheet(imported, sheet, image):
    imported.write("art/other.png", IMAGE)
    assert sheet([UPRIGHT], image=image) == sheet([UPRIGHT])


def test_a_sheet_in_utf_16_with_capital_extensions_is_the_same(imported):
    imported.write("HERO.PNG", IMAGE)
    text = json.dumps({"frames": {"é": TURNED}}, ensure_ascii=False)
    saved = imported(text.encode("utf-16"), name="HERO.JSON")
    assert saved.text == imported(text, name="HERO.json").text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"textures": []}, '"textures"'),
        ({"textures": [{"image": "input.png"}]}, "textures[0]: frames must be"),
        ({"frames": [{**UPRIGHT, "triangles": [[0, 1, 2]]}]}, "verticesUV has no vertex 0"),
        (
            {"frames": [{**UPRIGHT, "triangles": [[0, 1]]}]},
            "triangles[0]: this must be a list of 3",
        ),
        ({"frames": [UPRIGHT], "meta": {"image": "lost.png"}}, "cannot read the image lost.png"),
        ({"frames": [{"frame": box(3, 0, 3, 2)}]}, "frames[0].frame: the frame lies outside"),
        ({"frames": {"a": {}}}, 'frames.a: a frame needs "frame"'),
        ({"frames": [{**TURNED, "pivot": {"x": None, "y": 1}}]}, "pivot.x: x is null"),
        ({"frames": [{**TURNED, "spriteSourceSize": {"x": 1}}]}, "y is missing"),
        ('{"frames": {"a": {}, "a": {}}}', "duplicate"),
    ],
)
def test_a_bad_sheet_is_refused(imported, content, cause):
    imported.write("input.png", IMAGE)
    assert cause in imported.refusal(content)


@pytest.mark.parametrize(("trimmed", "corner"), [(False, {}), (True, {"x": 4, "y": 1})])
def test_inner_padding_is_no_part_of_a_frame(imported, sheet, trimmed, corner):
    imported.write(
        "padded.png", png([".......", ".......", "..###..", "..#....", *["......."] * 2])
    )
    frame = {"frame": box(0, 0, 7, 6), "trimmed": trimmed}
    frame["spriteSourceSize"] = box(0, 0, 3, 2) | corner
    [[part]] = sheet([frame], image="padded.png", app="https://www.aseprite.org/")
    assert part["mask"] == corner | {"text": {"rows": SPRITE}}


@pytest.mark.parametrize("quote", [int, str])
@pytest.mark.parametrize(
    ("rotated", "rows"), [(False, ["####", "##..", "#..."]), (True, ["#...", "##..", "####"])]
)
def test_a_polygon_packed_frame_has_only_its_own_pixels(imported, sheet, rotated, rows, quote):
    imported.write("full.png", png([".#####"] + ["######"] * 5))
    # An L of two triangles: a long arm along the top or the left, and a corner.
    corners = [(0, 0), (9, 0), (0, 1), (3, 0), (0, 3)]
    corners = [(y, x) if rotated else (x, y) for x, y in corners]
    frame = {"frame": box(1, 2, 4, 3), "rotated": rotated, "triangles": [[0, 1, 2], [0, 4, 3]]}
    frame["verticesUV"] = [[quote(x + 1), quote(y + 2)] for x, y in corners]
    assert sheet([frame], image="full.png") == [[{"mask": {"text": {"rows": rows}}}]]


def growing(name="body", base=0):
    """A slice that is base + n + 1 wide in the sprite's frame n, of 6."""
    keys = [{"frame": n, "bounds": box(0, 0, base + n + 1, 1)} for n in range(6)]
    return {"name": name, "keys": keys}


TAGS = [{"name": "walk", "from": 0, "to": 3}, {"name": "hit 2", "from": 4, "to": 5}]


@pytest.mark.parametrize(
    ("names", "tags", "frames", "warning"),
    [
        (["a #hit 2 0.aseprite", "a #hit 2 1.aseprite"], TAGS, [4, 5], None),
        (["a #hit 2 1.ase", "a #walk 1.ase", "a #walk 3.ase"], TAGS, [5, 1, 3], None),
        (["a 1.aseprite", "a 2.aseprite", "a 5.aseprite"], TAGS, [1, 2, 5], None),
        (["a (arm) 0.ase", "a (arm) 5.ase", "a (leg) 0.ase"], [], [0, 5, 0], None),
        (["Sprite-0001 0.", "Sprite-0001 5."], [], [0, 5], None),
        (["0", "2", "5"], [], [0, 2, 5], None),
        ([f"run{n}.png" for n in range(1, 7)], [], range(6), None),
        ([*(f"walk_{n}" for n in range(4)), "hit 2_0", "hit 2_1"], TAGS, range(6), None),
        (["a #hit 0.aseprite", "a #hit 1.aseprite"], [], [0, 1], "where their tag starts"),
        (["a 0.aseprite", "a 1.aseprite"], [], [0, 1], "more frames than the sheet"),
        ([f"run{n}" for n in (1, 2, 3, 4, 5, 9)], [], range(6), "have gaps"),
        ([f"{who}{n}" for who in "ab" for n in range(3)], [], range(6), "several sprites"),
    ],
)
def test_slices_go_by_the_sprites_frames(sheet, names, tags, frames, warning):
    shapes = sheet(dict.fromkeys(names, UPRIGHT), warning, slices=[growing()], frameTags=tags)
    assert [part["rect"]["width"] - 1 for [part] in shapes] == list(frames)


def test_each_sprite_of_a_sheet_has_its_own_slices_and_tags(sheet):
    frames = dict.fromkeys(["elf #hit 0.ase", "elf #hit 1.ase", "orc #hit 0.ase"], UPRIGHT)
    tags = [{"name": "hit", "from": 4, "to": 5}, {"name": "hit", "from": 2, "to": 2}]
    shapes = sheet(frames, slices=[growing(), growing(base=10)], frameTags=tags)
    assert [part["rect"]["width"] for [part] in shapes] == [5, 6, 13]


def test_slices_of_no_known_sprite_give_way_to_the_pixels(sheet):
    frames = dict.fromkeys(["elf 0.ase", "orc 0.ase"], UPRIGHT)
    shapes = sheet(frames, "which of its 2 sprites", slices=[growing(), growing("club")])
    assert [part["mask"]["text"]["rows"] for [part] in shapes] == [SPRITE, SPRITE]


def test_a_phaser_atlas_counts_on_through_its_images(imported):
    imported.write("one.png", IMAGE)
    imported.write("two.png", png([".#.", "#.#"]))
    textures = [
        {"image": "one.png", "frames": [{"filename": "a", **UPRIGHT}, {"filename": "b", **TURNED}]},
        {"image": "two.png", "frames": [{"filename": "c", **UPRIGHT}]},
    ]
    found = [
        (shape["id"], part["name"], part["mask"]["text"]["rows"])
        for shape in imported({"textures": textures}).shapes
        for part in shape["parts"]
    ]
    assert found == [(1, "a", SPRITE), (2, "b", SPRITE), (3, "c", [".#.", "#.#"])]


def test_smooth_and_first_id_reach_images_and_sheets(imported):
    flags = ("--smooth", "--first-id", "70")
    [body] = imported(IMAGE, *flags, name="input.png").bodies
    [shape] = imported({"frames": [UPRIGHT]}, *flags).shapes
    assert [(x["id"], x["parts"][0]["mask"]["smooth"]) for x in (body, shape)] == [(70, True)] * 2


def test_a_png_is_one_fixed_body(imported):
    scene = imported(png(SPRITE), name="cave")
    [body] = scene.bodies
    assert (body["id"], body["fixed"], body["label"]) == (1, True, "cave")
    assert scene.solid_at((0.5, 1.5), (1.5, 1.5)) == [True, False] and not scene.warnings


def test_an_image_that_makes_a_poor_mask_says_so(imported):
    assert "no transparency" in imported(png(["@@"])).warnings[0]
    assert "empty" in imported(png([".."])).warnings[0]
    assert "JPEG" in imported.refusal(b"\xff\xd8\xff\xe0" + bytes(40), name="photo.png")
    assert imported.refusal(IMAGE[:-20], name="cut.png").startswith("collide: cut.png: ")
