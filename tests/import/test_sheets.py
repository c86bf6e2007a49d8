"""Sprite sheets and plain images."""

import json

import pytest
from drawing import png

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

    def parts(frames, **meta):
        scene = imported({"frames": frames, "meta": meta}, name="sheet.json")
        assert [shape["id"] for shape in scene.shapes] == list(range(1, len(frames) + 1))
        assert not scene.bodies and not scene.warnings
        return [shape["parts"] for shape in scene.shapes]

    return parts


def test_frames_keep_the_order_of_the_file_in_a_hash_or_an_array(sheet):
    frames = {"10": UPRIGHT, "2": {"frame": box(1, 1, 1, 1)}, "gone": {"frame": box(0, 0, 0, 0)}}
    rows = {"10": SPRITE, "2": ["."], "gone": ["."]}
    expected = [[{"name": name, "mask": {"text": {"rows": rows[name]}}}] for name in frames]
    assert sheet(frames) == expected
    assert sheet([{"filename": name, **frame} for name, frame in frames.items()]) == expected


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
